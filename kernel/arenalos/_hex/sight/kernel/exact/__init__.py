"""The tracer: every rule of sight, for one pair of units at a time.

The same source is compiled for matrices and live games, and runs as plain Python for an explained
shot. So only `resolve.py` and `search.py`, which that never imports, may use vectors.

A pair is always traced from the lower eye to the higher, and one trace gives the cells for both
directions. A line along hexsides is *divided*, and has two *versions*, one on each side. For each
version `trace.py` takes these steps:

1. `standard.py` answers at once if the line touches no floor, wall or smoke aloft.
2. `meetings.py` finds the walls that the line meets. One that is high enough ends it here.
3. `survey.py` notes, for each hex, how high it is solid, the halves passed and the walls that act.
4. `walk.py` finds the best route up through the voxels. Under the diagram and the geometric ray,
   `slope.py` follows one straight line in its place.

The walk fills a table with the fewest points by which any route reaches each level of each hex.
Here `a` looks up at `b` through a hole in a floor (====), and the woods in hex 1 cost a point:

    level 5    .    .    .    1    1    b     a route may rise in any hex without a floor over it
             ===============     ==========
    level 1    a    1    1    1    1    1
    hex        0    1    2    3    4    5

Only the levels at which something begins need a row: `bands.py` picks them.
"""
