"""Takes out of the report what should not be mailed."""
