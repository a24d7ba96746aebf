"""Reading paths out of the scratch arrays of searches on hexes."""

import bisect
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from arenalos._hex.model import grid
from arenalos._hex.model.arena import (
    HexArena,
    label_of,
    layout_of,
    plan_of,
)
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel import longer
from arenalos._hex.moves.kernel import window as w
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.steps import RUNNING
from arenalos._hex.moves.units import position_label
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.results import Route


class Paths(NamedTuple):
    """What one search left, for the places from `first` on.

    A search for longer paths has `labels`, and a place for each of the labels in `ends`.
    """

    first: int
    table: MoveTable
    work: Array
    stance: int
    labels: Array | None = None
    ends: Array | None = None


class HexSearch:
    """One unit's searches. `row` is its row of a mover, and it can end on `places`.

    `paths` holds the fields of each search's `Paths`: a plain tuple is quicker to make.
    """

    __slots__ = ("_count", "_paths", "_places", "_row", "arena")

    def __init__(
        self, arena: HexArena, row: Array, enemies: int, places: Array, paths: Sequence[Any]
    ) -> None:
        self.arena, self._row, self._count = arena, row, enemies
        self._places, self._paths = places, paths

    @property
    def start(self) -> str:
        return position_label(self.arena, self._row.item(a.START))

    @property
    def enemies(self) -> tuple[str, ...]:
        return self._labels(self._row[a.OTHERS :][: self._count])

    @property
    def friends(self) -> tuple[str, ...]:
        return self._labels(self._row[a.OTHERS :][self._count :])

    def label(self, place: int) -> str:
        return position_label(self.arena, self._places.item(place))

    def positions(self, places: Array) -> Array:
        return self._places[places] % len(layout_of(self.arena).positions)

    def ranges(self, places: Array) -> Array:
        enemies = self._row[a.OTHERS :][: self._count] % len(layout_of(self.arena).positions)
        return self.arena.ranges(self.positions(places), enemies)

    def route(self, place: int, facing: int, mode: int) -> Route:
        paths = Paths(*self._paths[bisect.bisect(self._paths, place, key=lambda p: p[0]) - 1])
        first, table, work, _, labels, ends = paths
        if labels is not None and ends is not None:
            trail = _trail(labels[:, longer.BEFORE], ends.item(place - first))
            return self._walked(paths, labels[trail, longer.STATE].tolist(), facing - 1)
        window = work[w.NODES, : work[w.SIZES, w.SLOTS]]
        end = int((table.nodes[window, h.POSITION] == self._places[place]).argmax())
        if mode == a.JUMP:
            nodes = window[_trail(work[w.JUMP_BEFORE], end)].tolist()
            return Route(tuple(self._under(table, node) for node in nodes), ("jump",))
        state = 8 * end + (facing - 1) * (table.about.item(h.UNIT_KIND) != h.INFANTRY)
        searches = range(RUNNING * (mode == a.RUN), work[w.SIZES, w.SEARCHES], 2)
        best = min(searches, key=lambda number: work.item(w.KEYS + number, state))
        return self._walked(paths, _trail(work[w.BEFORE + best], state), facing - 1)

    def _walked(self, paths: Paths, states: list[int], last_facing: int) -> Route:
        table, facing = paths.table, self._row.item(a.FACING)
        on_foot = table.about[h.UNIT_KIND] == h.INFANTRY
        path, lifts, orders = [self.start], [], ["stand up"] * bool(paths.stance & h.RISES)
        nodes = [(paths.work.item(w.NODES, state // 8), state % 8) for state in states]
        for (here, way), (there, _) in pairwise(nodes):
            if here == there:
                continue
            ways = sorted(range(6), key=lambda to: len(_turns(facing, to))) if on_foot else [way]
            taken, kind = next(
                (way, step[h.KIND])
                for way in ways
                for step in _open_steps(table, here, way, there)
                if not (on_foot and step[h.KIND] & h.BACKWARD)
            )
            orders += [*_turns(facing, taken), _order(kind, rising=there > here)]
            facing = taken
            path.append(self._under(table, there))
            if kind & h.RIDE:
                node = table.nodes[there].tolist()
                lifts.append((plan_of(self.arena).lifts[node[h.LIFT]].name, node[h.LEVEL]))
        orders += _turns(facing, last_facing) + ["go prone"] * bool(paths.stance & h.DROPS)
        return Route(tuple(path), tuple(orders), tuple(lifts))

    def _labels(self, numbers: Array) -> tuple[str, ...]:
        return tuple(position_label(self.arena, at) for at in numbers.tolist())

    def _under(self, table: MoveTable, node: int) -> str:
        """The label of a node's foot. A roof that no unit can stand on is named without a half."""
        column, row, _, level, at, *_ = table.nodes[node].tolist()
        if at == a.NONE:
            return label_of(self.arena, (column, row, grid.WHOLE, level))
        return position_label(self.arena, at)


def _open_steps(table: MoveTable, here: int, way: int, there: int) -> list[list[int]]:
    """The steps between two nodes, with one facing, that no woods bar."""
    shut = ((table.tolls.item(here) | table.tolls.item(there)) & h.SHUT) << h.TOLL_SHIFT
    steps = table.steps[slice(*table.first_step[6 * here + way :][:2])].tolist()
    return [step for step in steps if step[h.TO] == there and not step[h.KIND] & shut]


def _turns(facing: int, to: int) -> list[str]:
    sides = (to - facing) % 6
    return ["right"] * sides if sides <= 3 else ["left"] * (6 - sides)


def _order(kind: int, rising: bool) -> str:
    if kind & h.VERTICAL:
        return "up" if rising else "down"
    return "back" if kind & h.BACKWARD else "drop" if kind & h.DROP else "forward"


def _trail(before: Array, end: int) -> list[int]:
    trail = [end]
    while (last := before.item(trail[-1])) != a.NONE:
        trail.append(last)
    return trail[::-1]
