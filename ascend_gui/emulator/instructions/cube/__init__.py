"""Instructions of the cube unit."""
