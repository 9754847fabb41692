"""aclnn calls: the interface that CANN generates for an operator, and one that is written by hand."""
