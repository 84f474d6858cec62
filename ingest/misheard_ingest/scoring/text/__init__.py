"""Turns a transcript into words, by the rules of a normaliser and a language."""
