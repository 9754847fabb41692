"""The source of the user's kernel, and its output."""
