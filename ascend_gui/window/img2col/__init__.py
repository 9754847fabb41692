"""The img2col preview."""
