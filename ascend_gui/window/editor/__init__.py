"""Editing the config: the tree, its problems, and the file commands."""
