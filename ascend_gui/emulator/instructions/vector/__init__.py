"""Instructions of the vector unit."""
