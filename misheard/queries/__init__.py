"""Reads the marts for the command line, the API and the report."""
