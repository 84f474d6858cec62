"""Cohorts of clips that sound alike. Nothing here sees the errors, so they are tested like any group."""
