"""What `spacy train` needs around the pipe, and scoring a pipeline on a corpus."""
