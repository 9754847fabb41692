"""Built-in operators of the cube unit."""
