"""Running a config, and judging its results."""
