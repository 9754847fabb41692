"""What the img2col preview shows of a config, without Qt."""
