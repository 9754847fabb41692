"""Data that ships with the program: schema, samples and icons."""
