"""Cohorts of clips that sound alike. Nothing here sees a model's output, so they can be tested like any group."""
