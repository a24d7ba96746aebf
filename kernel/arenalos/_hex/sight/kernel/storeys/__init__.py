"""The storey kernel: lines among floors and walls, from one sight point to 32 others at a time."""
