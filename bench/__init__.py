"""The speed targets, as ratios to peers timed in the same run: `pytest bench`."""
