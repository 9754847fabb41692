"""Folders with their own main(): how they are built, run and checked."""
