"""Calls and meetings: references in turns, and models that give one transcript a recording."""
