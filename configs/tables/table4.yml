# The systems of Table 5 and the log-linear model, on ACE 2005's candidates.
preset: paper-bidirect
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
  candidates.max_between: 3
  candidates.count_by: start
runs:
  CNN: &plain-cnn
    model.voters.voter.networks: {net: &cnn {"@architectures": spacy-relvote.CNN.v1}}
  BIDIRECT: &plain-bidirect
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.GRU.v1, direction: bidirectional}
  FORWARD:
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
  hybrid BACKWARD:
    <<: *plain-backward
    model.voters.voter.log_linear: *log-linear
  hybrid STACK-FORWARD:
    <<: *plain-stack-forward
    model.voters.voter.log_linear: *log-linear
  log-linear:
    model.voters.voter: {"@architectures": spacy-relvote.Voter.v1, log_linear: *log-linear}
votes:
  hybrid-voting VOTE-BIDIRECT: [CNN, hybrid CNN, BIDIRECT, hybrid BIDIRECT]
  hybrid-voting STACK-FORWARD: [STACK-FORWARD, hybrid STACK-FORWARD]
  hybrid-voting VOTE-BACKWARD: [CNN, hybrid CNN, BACKWARD, hybrid BACKWARD]
