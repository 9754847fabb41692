"""The start page and the lessons."""
