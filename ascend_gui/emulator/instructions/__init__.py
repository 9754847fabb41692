"""The instructions. `asc` finds each module here by itself."""
