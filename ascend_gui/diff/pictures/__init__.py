"""Heatmaps and histograms of a comparison."""
