"""Opening, saving, watching and recovering a config."""
