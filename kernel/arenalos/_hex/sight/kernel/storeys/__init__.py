"""The storey kernel: lines among floors and walls, from one sight point to 32 others at a time.

A *sight point* is a hex, or a half of one, with a unit on each of its storeys: its *layers*. All
the lines between two sight points cross the same hexes and walls, whatever their levels. So that
work is done once, from one *source* to a *batch* of 32 targets, each in one *lane* of a vector.

Levels are bits. A *band* is a run of levels in which nothing on the map changes, and eight bands,
lowest first, make one byte: a *chunk*. For each hex, one byte holds the bands from which a line can
rise, and others the bands that block or have points. A walk keeps a byte of the bands that its line
can reach. Rising through open air is then the carry of one addition:

    band                     7 6 5 4 3 2 1 0
    reached                  0 0 0 0 0 0 1 0     the line enters the hex in band 1
    open                     1 1 1 1 0 1 1 1     a floor lies over band 3
    reached + open           1 1 1 1 1 0 0 1     the carry stops under the floor
    (reached + open) ^ open  0 0 0 0 1 1 1 0     it can leave in bands 1 to 3

A line never descends, so one walk from a lower unit answers for every higher unit at the far end.

The set-up is in `bands.py`, which makes those bytes and lists the sight points, and in `panels.py`,
which cuts the walls into *panels* that are the same all along. `judge.py` then takes each source:

1. `choice.py` drops the targets that one panel hides at every level. `targets.py` batches the rest.
2. `lines.py` draws the batch's lines and gathers the bytes of their hexes. `halves.py` finds which
   halves of split hexes they pass.
3. `meetings.py` finds where each line meets panels, and `slots.py` in which hexes that is.
4. `walk.py` walks from each layer. Under the diagram and the geometric ray, `slope.py` follows a
   straight line for each pair of layers in its place.
5. `rows.py` writes the cells into the matrix.

A few lines are too tangled for this, and are left UNRESOLVED for the tracer.
"""
