"""A study's sources, joined into one row for each utterance."""
