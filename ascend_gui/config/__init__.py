"""An operator's JSON config: its text, its typed model and its problems."""
