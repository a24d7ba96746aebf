"""Moves and charges on a table.

`obstacles` says what stops a model, `corners` where a shortest walk can turn, and `routes` searches
among those. `standing` says where a move may end.
"""
