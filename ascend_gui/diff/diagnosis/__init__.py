"""Why an output is wrong."""
