"""What the Steps tab shows of a run, without Qt."""
