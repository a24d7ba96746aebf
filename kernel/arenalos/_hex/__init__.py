"""Hex arenas."""
