"""Text as people have it: its lists and paragraphs, and a clean copy for models to read."""
