"""The study file: its keys, its metrics, and reading it from YAML."""
