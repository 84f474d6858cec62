"""Shapley values of divergence and gain."""
