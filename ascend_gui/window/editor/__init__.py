"""Editing the config: the tree, the text and the problems."""
