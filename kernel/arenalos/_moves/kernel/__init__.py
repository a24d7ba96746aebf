"""Jitted scoring and sorting of moves, and the lookups for users' own jitted code."""
