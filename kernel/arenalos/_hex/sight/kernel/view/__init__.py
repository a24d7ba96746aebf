r"""The view kernel: lines on open ground, from one source to 32 targets that stand together.

The hexes at one range from a source make a *ring*, with six straight *sides*. Number the hexes of
the side at range r from 0 to r. The line to hex i of that side stays in the same sixth of the map,
and meets the side at range k near its hex i * k / r:

    range   4     0   1   2   3   4        the line to hex 3 of range 4
            3       0   1  (2)  3
            2         0  (1) (2)           a line has one or two hexes in each ring
            1           0  (1)
            0           source

So the lines to 16 neighbours on a side pass at most 16 neighbours on any nearer side. One load and
one shuffle fetch the tops of those hexes, where a gather would take a load for each.

That needs each side to be consecutive in memory. Sides run along three *axes*, so `planes.py` lays
out the sweep's planes of tops three times, with the targets. Nothing there depends on the source,
so it is kept. `look.py` takes the rings two at a time. `fans.py` plans 32 lines to them, once for
all six *sectors*, and `rings.py` follows them outwards in each.

Like the sweep, it leaves walls to `shadows.py`, and to the tracer a line that passes a floor or
smoke aloft. It knows only the standard test, without dead zones.
"""
