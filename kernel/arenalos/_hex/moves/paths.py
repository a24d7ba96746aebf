"""Reading paths out of the scratch arrays of searches on hexes."""

import bisect
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from arenalos._core.moves import JUMP, NONE, RUN, Array, Route
from arenalos._hex.model import grid
from arenalos._hex.model.arena import (
    HexArena,
    label_of,
    layout_of,
    plan_of,
)
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import longer, window
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.kernel.stepping import RUNNING
from arenalos._hex.moves.units import position_label


class Paths(NamedTuple):
    """What one search left, from which its paths are read.

    A search for longer paths has `labels`, and a place for each of the labels in `ends`.
    """

    table: MoveTable
    work: Array
    stance: int
    labels: Array | None = None
    ends: Array | None = None


class HexSearch:
    """The `Search` of the first of `movers`, which can end on `places`.

    `paths` holds, for each of its searches in turn, the count of its places and its `Paths`.
    """

    __slots__ = ("_count", "_paths", "_places", "_row", "arena")

    def __init__(
        self,
        arena: HexArena,
        movers: Array,
        enemies: int,
        places: Array,
        paths: Sequence[tuple[int, Paths]],
    ) -> None:
        self.arena, self._row, self._count = arena, movers[0], enemies
        self._places, self._paths = places, paths

    @property
    def start(self) -> str:
        return position_label(self.arena, self._row.item(net.START))

    @property
    def enemies(self) -> tuple[str, ...]:
        return self._labels(self._row[net.OTHERS :][: self._count])

    @property
    def friends(self) -> tuple[str, ...]:
        return self._labels(self._row[net.OTHERS :][self._count :])

    def label(self, place: int) -> str:
        return position_label(self.arena, self._places.item(place))

    def ranges(self, places: Array) -> Array:
        count, enemies = (
            len(layout_of(self.arena).positions),
            self._row[net.OTHERS :][: self._count],
        )
        return self.arena.ranges(self._places[places] % count, enemies % count)

    def route(self, place: int, facing: int, mode: int) -> Route:
        firsts = [0, *accumulate(count for count, _ in self._paths)]
        search = bisect.bisect(firsts, place) - 1
        first, paths = firsts[search], self._paths[search][1]
        table, work, _, labels, ends = paths
        if labels is not None and ends is not None:
            trail = _trail(labels[:, longer.BEFORE], ends.item(place - first))
            return self._walked(paths, labels[trail, longer.STATE].tolist(), facing - 1)
        node_of = work[window.NODES, : work[window.SIZES, window.SLOTS]]
        end = int((table.nodes[node_of, net.POSITION] == self._places[place]).argmax())
        if mode == JUMP:
            nodes = node_of[_trail(work[window.JUMP_BEFORE], end)].tolist()
            return Route(tuple(self._under(table, node) for node in nodes), ("jump",))
        state = 8 * end + (facing - 1) * (table.about.item(net.UNIT_KIND) != net.INFANTRY)
        searches = range(RUNNING * (mode == RUN), work[window.SIZES, window.SEARCHES], 2)
        best = min(searches, key=lambda number: work.item(window.KEYS + number, state))
        return self._walked(paths, _trail(work[window.BEFORE + best], state), facing - 1)

    def _walked(self, paths: Paths, states: list[int], last_facing: int) -> Route:
        """The route through some states of a search, with the turns that end on `last_facing`."""
        table, facing = paths.table, self._row.item(net.FACING)
        on_foot = table.about[net.UNIT_KIND] == net.INFANTRY
        path, lifts, orders = [self.start], [], ["stand up"] * bool(paths.stance & net.RISES)
        nodes = [(paths.work.item(window.NODES, state // 8), state % 8) for state in states]
        for (here, way), (there, _) in pairwise(nodes):
            if here == there:
                continue
            ways = sorted(range(6), key=lambda to: len(_turns(facing, to))) if on_foot else [way]
            taken, kind = next(
                (way, step[net.KIND])
                for way in ways
                for step in _open_steps(table, here, way, there)
                if not (on_foot and step[net.KIND] & net.BACKWARD)
            )
            orders += [*_turns(facing, taken), _order(kind, rising=there > here)]
            facing = taken
            path.append(self._under(table, there))
            if kind & net.RIDE:
                node = table.nodes[there].tolist()
                lifts.append((plan_of(self.arena).lifts[node[net.LIFT]].name, node[net.LEVEL]))
        orders += _turns(facing, last_facing) + ["go prone"] * bool(paths.stance & net.DROPS)
        return Route(tuple(path), tuple(orders), tuple(lifts))

    def _labels(self, numbers: Array) -> tuple[str, ...]:
        return tuple(position_label(self.arena, at) for at in numbers.tolist())

    def _under(self, table: MoveTable, node: int) -> str:
        """The label of a node's foot. A roof that no unit can stand on is named without a half."""
        column, row, _, level, at, *_ = table.nodes[node].tolist()
        if at == NONE:
            return label_of(self.arena, (column, row, grid.WHOLE, level))
        return position_label(self.arena, at)


def _open_steps(table: MoveTable, here: int, way: int, there: int) -> list[list[int]]:
    """The steps between two nodes, with one facing, that no woods bar."""
    shut = ((table.tolls.item(here) | table.tolls.item(there)) & net.SHUT) << net.TOLL_SHIFT
    steps = table.steps[slice(*table.first_step[6 * here + way :][:2])].tolist()
    return [step for step in steps if step[net.TO] == there and not step[net.KIND] & shut]


def _turns(facing: int, to: int) -> list[str]:
    sides = (to - facing) % 6
    return ["right"] * sides if sides <= 3 else ["left"] * (6 - sides)


def _order(kind: int, rising: bool) -> str:
    if kind & net.VERTICAL:
        return "up" if rising else "down"
    return "back" if kind & net.BACKWARD else "drop" if kind & net.DROP else "forward"


def _trail(before: Array, end: int) -> list[int]:
    """The entries from the start to `end`, given the one `before` each."""
    trail = [end]
    while (last := before.item(trail[-1])) != NONE:
        trail.append(last)
    return trail[::-1]
