"""Trains, applies and probes the estimators of a study. Importing these does not import torch."""
