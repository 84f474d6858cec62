"""Tells which language and script a transcript is in."""
