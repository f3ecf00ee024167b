# The networks, their hybrids and hybrid voting; and the three-way votes.
preset: paper-bidirect
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
runs:
  CNN: &plain-cnn
    model.voters.voter.networks: {net: &cnn {"@architectures": spacy-relvote.CNN.v1}}
  BIDIRECT: &plain-bidirect
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.GRU.v1, direction: bidirectional}
  FORWARD: &plain-forward
    model.voters.voter.networks:
      net: &forward {"@architectures": spacy-relvote.GRU.v1, direction: forward}
  BACKWARD: &plain-backward
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.GRU.v1, direction: backward}
  STACK-FORWARD: &plain-stack-forward
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *cnn, upper: *forward}
  hybrid CNN:
    <<: *plain-cnn
    model.voters.voter.log_linear: &log-linear {"@architectures": spacy-relvote.LogLinear.v1}
  hybrid BIDIRECT:
    <<: *plain-bidirect
    model.voters.voter.log_linear: *log-linear
  hybrid FORWARD:
    <<: *plain-forward
    model.voters.voter.log_linear: *log-linear
  hybrid BACKWARD:
    <<: *plain-backward
    model.voters.voter.log_linear: *log-linear
  hybrid STACK-FORWARD:
    <<: *plain-stack-forward
    model.voters.voter.log_linear: *log-linear
  log-linear:
    model.voters.voter: {"@architectures": spacy-relvote.Voter.v1, log_linear: *log-linear}
votes:
  VOTE-BIDIRECT: [CNN, BIDIRECT]
  hybrid VOTE-BIDIRECT: [hybrid CNN, hybrid BIDIRECT]
  VOTE-BACKWARD: [CNN, BACKWARD]
  hybrid VOTE-BACKWARD: [hybrid CNN, hybrid BACKWARD]
  hybrid-voting CNN: [CNN, hybrid CNN]
  hybrid-voting BIDIRECT: [BIDIRECT, hybrid BIDIRECT]
  hybrid-voting FORWARD: [FORWARD, hybrid FORWARD]
  hybrid-voting BACKWARD: [BACKWARD, hybrid BACKWARD]
  hybrid-voting VOTE-BIDIRECT: [CNN, hybrid CNN, BIDIRECT, hybrid BIDIRECT]
  hybrid-voting STACK-FORWARD: [STACK-FORWARD, hybrid STACK-FORWARD]
  hybrid-voting VOTE-BACKWARD: [CNN, hybrid CNN, BACKWARD, hybrid BACKWARD]
  three-way BIDIRECT: [log-linear, CNN, BIDIRECT]
  three-way FORWARD: [log-linear, CNN, FORWARD]
  three-way BACKWARD: [log-linear, CNN, BACKWARD]
