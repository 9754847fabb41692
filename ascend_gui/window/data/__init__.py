"""Looking at tensors: the heatmap and the verdict."""
