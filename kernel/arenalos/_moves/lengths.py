"""How long games are, and how many may be played. The command's help reads these without Numba."""

TURNS = 30
"""A game ends after so many turns, unless told otherwise."""
MOST_GAMES = 10_000_000
