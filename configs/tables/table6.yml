# The CNN and the bidirectional GRU, label by label.
preset: paper-bidirect
per_label: true
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
runs:
  CNN:
    model.voters.voter.networks: {net: {"@architectures": spacy-relvote.CNN.v1}}
  BIDIRECT:
    model.voters.voter.networks:
      net: {"@architectures": spacy-relvote.GRU.v1, direction: bidirectional}
