"""Goldens from a formula or a function."""
