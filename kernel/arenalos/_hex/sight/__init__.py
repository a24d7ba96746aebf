"""Sight on hexes: from a layout to arrays, and from the kernels' cells to results.

- `api.py` gives matrices, for which `fill.py` chooses among the kernels in `kernel/`.
- `fog.py` gives what a team sees, from its units' views or its rows of a matrix.
- `among.py` and `destinations.py` give the few shots of a live game, by the tracer alone.
- `explain.py` gives one shot with its reasons, by running that same tracer as plain Python.
"""
