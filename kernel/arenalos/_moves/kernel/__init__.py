"""Jitted scoring of moves, and the lookups for users' own jitted code."""
