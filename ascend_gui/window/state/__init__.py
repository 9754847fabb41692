"""What the panes share: the session, settings, commands and the job runner."""
