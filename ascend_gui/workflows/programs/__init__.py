"""Running a folder that has its own main(), and judging what it wrote and printed."""
