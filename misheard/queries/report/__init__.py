"""What the report and its charts ask of the marts."""
