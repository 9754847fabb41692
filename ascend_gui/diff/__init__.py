"""Comparing an actual tensor with its golden: the verdict, its pictures and its diagnosis."""
