"""From a study to a published warehouse."""
