"""The marts as files."""
