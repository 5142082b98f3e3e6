"""Everything that `mark` writes for people to read."""
