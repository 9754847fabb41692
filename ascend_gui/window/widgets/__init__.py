"""Small widgets and drawing helpers that any pane may use."""
