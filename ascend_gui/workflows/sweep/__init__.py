"""Running one config at many shapes, dtypes and attr values."""
