"""Writes files: the marts, and sealed reports and charts."""
