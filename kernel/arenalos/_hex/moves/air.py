"""The open air of a hex arena, as spans from one surface up to the next, and the gaps between them.

Both ways of moving come from it. A jump passes any gap that is low enough, and a step needs one
that is open at the higher of its two surfaces.
"""

import bisect
from collections.abc import Iterable

import numpy as np

from arenalos._base.arrays import runs_from
from arenalos._base.derived import derived
from arenalos._core.moves import NONE, Array
from arenalos._hex.model import grid, resolve, walls
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.plan import Place
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.moves.near_walls import Block, NearWalls, runs

ACROSS = 6
"""The way from one half of a hex to the other. The directions count from 0."""

# A packed place (see `resolve.pack`) has its level in its lowest bits, with level 0 as _SKY + 1.
_LEVEL_BITS, _SKY = 11, 1023
_STEPS = np.array([grid.CLOCK[2 * way or 12] for way in range(6)])


def packed(places: Iterable[Place]) -> Array:
    """Places as sorted keys."""
    return np.sort(resolve.pack(np.array(list(places), np.int64).reshape(-1, 4)))


def other_half(half: Array) -> Array:
    """East for west, south for north, and back."""
    return half + np.where(half % 2, 1, -1)


def opposite(way: Array) -> Array:
    """The direction that leads back, for each of some directions or ACROSS."""
    return np.where(way == ACROSS, ACROSS, (way + 3) % 6)


def _within(block: Block, places: Array) -> Array:
    """The indices of those sorted places that are in the block."""
    columns, rows = block
    first, last = (bisect.bisect_left(places[:, 0], end) for end in (columns.start, columns.stop))
    row = places[first:last, 1]
    return first + np.flatnonzero((row >= rows.start) & (row < rows.stop))


class Air:
    """The air over a block of the map. Each array has an entry for each span, in matrix order.

    Attributes:
        places, keys: The place of its foot, as a row and packed.
        level, top: It fills the voxels from `level` up to, but not including, `top`.
        position: The position at its foot, or NONE over a roof or a wall.
        lift: The number of the lift that stops there, or NONE.
        away: Whether it is a stop at which the car is not.
        gaps: Four arrays, with an entry for each way from one span to another. See `_gaps`.
    """

    def __init__(self, arena: HexArena, block: Block) -> None:
        plan, layout = plan_of(arena), layout_of(arena)
        self._block, self._split = block, layout.split
        self._walls = NearWalls(layout.size, block, layout.walls)
        indices = _within(block, layout.positions)
        standing = resolve.pack(layout.positions[indices])
        floors = resolve.pack(layout.floors[_within(block, layout.floors)])
        lids = packed(
            (column, row, grid.WHOLE, lift.top)
            for lift in plan.lifts
            for column, row in lift.hexes
            if column in block[0] and row in block[1]
        )
        feet = [standing, floors, lids, self._wall_ends(standing)]
        self.keys = keys = np.unique(np.concatenate(feet))
        self.column, self.row, self.half, self.level = _unpacked(keys)
        self.places = np.column_stack(_unpacked(keys))
        self.top = np.full(len(keys), _SKY)
        stacked = np.flatnonzero(keys[1:] >> _LEVEL_BITS == keys[:-1] >> _LEVEL_BITS)
        self.top[stacked] = self.level[stacked + 1]
        self.position = np.full(len(keys), NONE)
        self.position[keys.searchsorted(standing)] = indices
        self.lift, self.away = np.full(len(keys), NONE), np.zeros(len(keys), np.bool_)
        for number, lift in enumerate(plan.lifts):
            stops = self.found(
                packed((*at, grid.WHOLE, z) for at in lift.hexes for z in lift.stops)
            )
            self.lift[stops], self.away[stops] = number, self.level[stops] != lift.car
        self.gaps = self._gaps(arena)

    def find(self, keys: Array) -> Array:
        """The span with its foot at each packed place, or NONE."""
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[found] == keys, found, NONE)

    def found(self, keys: Array) -> Array:
        """As `find`, but without the places that are outside the block."""
        spans = self.find(keys)
        return np.asarray(spans[spans != NONE])

    def key(self, spans: Array, *, half: Array | None = None, level: Array | None = None) -> Array:
        """The packed places of some spans' feet, in another half or at another level."""
        keys = self.keys[spans]
        if half is not None:
            keys = keys + (half - self.half[spans] << _LEVEL_BITS)
        return keys if level is None else keys + level - self.level[spans]

    def _gaps(self, arena: HexArena) -> tuple[Array, Array, Array, Array]:
        """For each way from one span to another: the two, the direction, and the lowest open voxel.

        A lift's doors are taken as open for a unit that leaves the car, wherever it has ridden to.
        """
        found = [self._beside(way, second) for way in range(3) for second in (False, True)]
        first_halves = np.flatnonzero(self.half % 2)
        keys = self.key(first_halves, half=self.half[first_halves] + 1)
        found.append(self._overlaps(first_halves, keys, ACROSS))
        one, other, way = (np.concatenate(parts) for parts in zip(*found, strict=True))

        sill = self._sills(self._walls, one, other)
        if len(doors := np.flatnonzero(self.away[one] | self.away[other])):
            ajar = NearWalls(arena.size, self._block, _walls_with_lifts_ajar(arena))
            sill[doors] = self._sills(ajar, one[doors], other[doors])

        clear = sill < np.minimum(self.top[one], self.top[other])
        one, other, way, sill = one[clear], other[clear], way[clear], sill[clear]
        one, other, way, sill = _both_ways(one, other, way, sill)
        inside = self.away[one] & (self.lift[one] == self.lift[other])
        passable = ~self.away[other] | inside
        return one[passable], other[passable], way[passable], sill[passable]

    def above(self, spans: Array, levels: Array, among: Array) -> tuple[Array, Array, Array, Array]:
        """More `gaps`: between each of `spans` and the neighbours whose foot is at its `levels`.

        Those levels are at or over the spans' tops. `among` is a mask of the spans that count as
        neighbours.
        """
        halves = len(grid.HALF_LETTERS) if self._split.any() else 1
        each, way, half = np.indices((len(spans), 6, halves)).reshape(3, -1)
        one, (across, down) = spans[each], _STEPS[way].T
        column = self.column[one] + across // 3
        row = (2 * self.row[one] + self.column[one] % 2 + down) // 2
        other = self.find(resolve.pack(np.column_stack([column, row, half, levels[each]])))
        kept = (other != NONE) & among[other] & ~self.away[other]
        one, other, way = one[kept], other[kept], way[kept]
        return _both_ways(one, other, way, self._sills(self._walls, one, other))

    def walled(self, one: Array, other: Array) -> tuple[Array, Array, Array]:
        """Where walls part these pairs of spans, as `NearWalls.between` gives it."""
        return self._walls.between(self.places[one], self.places[other])

    def _beside(self, way: int, second: bool) -> tuple[Array, Array, Array]:
        """The spans that meet in the next hex: in the whole or first half of it, or the second."""
        columns, rows = self._split.shape
        across, down = _STEPS[way]
        column = self.column + across // 3
        row = (2 * self.row + self.column % 2 + down) // 2
        spans = np.flatnonzero((column < columns) & (row >= 0) & (row < rows))
        split = self._split[column[spans], row[spans]].astype(np.int64)
        if second:
            spans, split = spans[split > 0], split[split > 0]
        half = 2 * split if second else np.maximum(2 * split - 1, 0)
        feet = np.column_stack([column[spans], row[spans], half, self.level[spans]])
        return self._overlaps(spans, resolve.pack(feet), way)

    def _overlaps(self, spans: Array, feet: Array, way: int) -> tuple[Array, Array, Array]:
        """Pair each span with those that share a voxel with it, over the packed place in `feet`."""
        lowest = self.keys.searchsorted(feet >> _LEVEL_BITS << _LEVEL_BITS)
        first = np.maximum(self.keys.searchsorted(feet, "right") - 1, lowest)
        counts = self.keys.searchsorted(feet + self.top[spans] - self.level[spans]) - first
        run, others = runs(first, counts)
        return spans[run], others, np.full(len(others), way)

    def _sills(self, standing: NearWalls, one: Array, other: Array) -> Array:
        """The lowest voxel, from the higher foot up, in which no wall parts two spans."""
        sills = np.maximum(self.level[one], self.level[other])
        pair, bottom, top = standing.between(self.places[one], self.places[other])
        while (inside := (bottom <= sills[pair]) & (sills[pair] < top)).any():
            sills[pair[inside]] = top[inside]
        return sills

    def _wall_ends(self, standing: Array) -> Array:
        """Packed places at the bottom and the top of each wall that covers a sight point.

        They make the wall a span of its own, into which no gap leads.
        """
        feet = standing[np.diff(standing >> _LEVEL_BITS, prepend=NONE) > 0]
        places = np.column_stack(_unpacked(feet))
        cell, bottom, top = self._walls.between(places, places)
        voxels = runs_from(feet[cell] + bottom - places[cell, 3], top - bottom)
        ends = np.setxor1d(voxels, voxels + 1)
        lowest = feet[(feet >> _LEVEL_BITS).searchsorted(ends >> _LEVEL_BITS)]
        return np.asarray(ends[ends > lowest])


@derived(STRUCTURE)
def _walls_with_lifts_ajar(arena: HexArena) -> tuple[Stretch, ...]:
    """The arena's walls, with the doors of its lifts open at every stop."""
    plan = plan_of(arena)
    return walls.stretches(plan.walls, plan.windows + plan.doors, plan.lifts, ajar=True)


def _both_ways(
    one: Array, other: Array, way: Array, sill: Array
) -> tuple[Array, Array, Array, Array]:
    """Some gaps, and then the same in reverse."""
    return (
        np.append(one, other),
        np.append(other, one),
        np.append(way, opposite(way)),
        np.tile(sill, 2),
    )


def _unpacked(keys: Array) -> tuple[Array, Array, Array, Array]:
    """The column, row, half and level of packed places."""
    return keys >> 24, keys >> 14 & 1023, keys >> _LEVEL_BITS & 7, (keys & 2047) - _SKY - 1
