"""What spaCy imports through entry points.

It does so for every pipeline and command in the environment. Importing `spacy_relvote` registers
`doc._.relations`, so this package is apart from it, and the name stays free until it is used.
"""
