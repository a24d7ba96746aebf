"""Scoring and ranking moves. A game says where a unit can go and what it sees: `_core/moves.py`."""
