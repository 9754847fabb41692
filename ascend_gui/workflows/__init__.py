"""Whole tasks, as the command line, the window and Python all call them."""
