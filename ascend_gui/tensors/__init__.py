"""Element types, and tensors that are read in blocks from a file or an array."""
