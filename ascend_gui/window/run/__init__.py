"""The Run command and its toolbar."""
