# The 24 recurrent networks.
preset: paper-bidirect
overrides:
  model.voters:
    voter:
      "@architectures": spacy-relvote.Voter.v1
      words: {"@architectures": spacy-relvote.Words.v1}
      networks: {net: {}}
vary:
  model.voters.voter.networks.net.@architectures: [spacy-relvote.FF.v1, spacy-relvote.GRU.v1]
  model.voters.voter.networks.net.pooling: [[head], [max]]
  model.voters.voter.networks.net.direction: [bidirectional, forward, backward]
  model.voters.voter.networks.net.input: [path, sentence]
