# SemEval-2010 Task 8, with the paper's extra token features. Convert with --names.
preset: paper-bidirect
score: rel_macro_f
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
  features.token_features:
    names: {"@misc": spacy-relvote.NameTags.v1}
    pos: {"@misc": spacy-relvote.Attribute.v1, attribute: TAG}
    wordnet: {"@misc": spacy-relvote.WordNet.v1}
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
votes:
  hybrid-voting VOTE-BIDIRECT: [CNN, hybrid CNN, BIDIRECT, hybrid BIDIRECT]
  hybrid-voting STACK-FORWARD: [STACK-FORWARD, hybrid STACK-FORWARD]
  hybrid-voting VOTE-BACKWARD: [CNN, hybrid CNN, BACKWARD, hybrid BACKWARD]
