"""Hex arenas, from above and from the side."""
