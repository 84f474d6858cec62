"""Sums of many subgroups at once, for the miner and for the tests."""
