"""Jitted traversal of hex arenas. It sees only arrays and numbers, and checks nothing.

There are four kernels, and each folder's `__init__.py` gives its method.

- `exact/`, the tracer, applies every rule to one pair at a time. Read it first.
- `sweep/` takes 32 pairs at a time, on lines that meet only the ground and what rests on it.
- `view/` takes the same lines from one source, for a few rows.
- `storeys/` takes 32 pairs at a time, on lines among floors and walls.

The files here are what they share. `arrays.py` describes the map as all four read it, and
`shadows.py` adds scattered walls to the answers of the two kernels for open ground.
"""
