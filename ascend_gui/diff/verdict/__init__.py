"""Whether two tensors match, by a rule."""
