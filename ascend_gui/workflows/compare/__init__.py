"""Comparing tensor files, and the report."""
