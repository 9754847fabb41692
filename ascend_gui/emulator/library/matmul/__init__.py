"""The Matmul API, and its tiling classes."""
