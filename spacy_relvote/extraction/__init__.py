"""Running a pipeline over a stream of documents, for `extract` and for Spark."""
