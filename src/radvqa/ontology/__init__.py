"""What words mean: the concepts, and the one grammar that reads and writes questions about them."""
