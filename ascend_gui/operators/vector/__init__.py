"""Built-in operators of the vector unit."""
