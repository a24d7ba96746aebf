"""The sweep: the kernel for open ground, which judges 32 pairs with the same offset at a time.

The hexes on a line depend only on its *offset*, the step from one end to the other. The map is laid
out so that an offset is one constant step in memory (see `arrays.py`). So if 32 *near* units stand
at consecutive addresses, then the hexes on their 32 lines, and the 32 *far* units, are consecutive
too. Each is one vector load from a *plane*, an array with one item for each address:

    address              100 101 102 ... 131
    near eyes              1   1   3 ...   1     loaded at 100
    tops of hex 1          0   2   0 ...   0     loaded at 100 + the step to the line's hex 1
    tops of hex 2          0   0   2 ...   4     loaded at 100 + the step to hex 2
    far eyes               1   2   1 ...   2     loaded at 100 + the offset
    blocked               no yes  no ... yes     each column is one pair, in one *lane*

The set-up, `scene.prepare`, makes three kinds of planes:

- `planes.py`: for each hex, the top of what blocks and the tops of what adds points.
- `segments.py`: the same for each *segment*, a run of up to four hexes, so that one load does the
  work of four. `shapes.py` lists the ways in which a segment can bend.
- `layers.py`: the units. A hex may hold several, so its lowest is in *layer* 0, the next in layer
  1, and so on. A *stack* is the layers of one kind of unit.

`sweep.py` then loops over the offsets, for one *tile* of a few columns at a time, so that the work
stays in the cache. `plans.py` works out each offset's steps. `tiles.py` and `upper.py` list a
*batch* of vectors for a few offsets, `judge.py` applies the rules to them, and `settle.py` keeps
the cells. Those come out by offset, and the matrix wants them by target, so `emit.py` transposes
and shears each tile's buffer:

    buffer     attacker 0   1   2        matrix      target 5   6   7   8
    offset 5            a   b   c        attacker 0         a   d
    offset 6            d   e   f        attacker 1             b   e
                                         attacker 2                 c   f

A line that meets a floor or smoke aloft is left UNRESOLVED, by `structure.py`. Walls are ignored
here: `shadows.py` amends the matrix for them afterwards.
"""
