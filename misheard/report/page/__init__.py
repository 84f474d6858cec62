"""The HTML page: its templates, styles and scripts."""
