"""Moves on hexes: the movement rules, the search, and its ranking."""
