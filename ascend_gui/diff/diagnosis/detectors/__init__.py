"""One module for each pattern of mismatch."""
