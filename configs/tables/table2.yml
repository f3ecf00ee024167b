# The ways to combine a CNN and a GRU.
preset: paper-bidirect
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
runs:
  CNN:
    model.voters.voter.networks: {net: &cnn {"@architectures": spacy-relvote.CNN.v1}}
  BIDIRECT:
    model.voters.voter.networks:
      net: &bidirect {"@architectures": spacy-relvote.GRU.v1, direction: bidirectional}
  FORWARD:
    model.voters.voter.networks:
      net: &forward {"@architectures": spacy-relvote.GRU.v1, direction: forward}
  BACKWARD:
    model.voters.voter.networks:
      net: &backward {"@architectures": spacy-relvote.GRU.v1, direction: backward}
  ensemble CNN-BIDIRECT:
    model.voters.voter.networks: {cnn: *cnn, gru: *bidirect}
  ensemble CNN-FORWARD:
    model.voters.voter.networks: {cnn: *cnn, gru: *forward}
  ensemble CNN-BACKWARD:
    model.voters.voter.networks: {cnn: *cnn, gru: *backward}
  stack CNN-BIDIRECT:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *cnn, upper: *bidirect}
  stack CNN-FORWARD:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *cnn, upper: *forward}
  stack CNN-BACKWARD:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *cnn, upper: *backward}
  stack BIDIRECT-CNN:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *bidirect, upper: *cnn}
  stack FORWARD-CNN:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *forward, upper: *cnn}
  stack BACKWARD-CNN:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.Stack.v1, lower: *backward, upper: *cnn}
votes:
  vote CNN-BIDIRECT: [CNN, BIDIRECT]
  vote CNN-FORWARD: [CNN, FORWARD]
  vote CNN-BACKWARD: [CNN, BACKWARD]
