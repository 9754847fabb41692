"""The Golden field of the toolbar, and the Cases tab."""
