"""Aligns a whole recording's output with its reference once, and shares the errors out to its turns."""
