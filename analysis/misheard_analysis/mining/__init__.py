"""What the miner, a recursive CTE, asks of NumPy."""
