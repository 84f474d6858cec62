"""What the references hold, as attributes. Nothing here sees a model's output."""
