"""Comparing an actual tensor with its golden: rules, the scan, and pictures."""
