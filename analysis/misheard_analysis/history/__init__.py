"""Follows the whole set, each watched group and each weakness across the releases of a study."""
