"""What is stored on a Doc: relations, their arguments and the sentences around them."""
