"""Finds what the emulator, which runs in order, computes rightly and a chip may not."""
