"""Moves on a table."""
