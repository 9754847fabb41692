"""What a folder holds: operators, cases and data. All of it is read as text; nothing is built or run."""
