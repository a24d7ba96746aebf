"""Reading paths out of the scratch array of a search on hexes."""

from itertools import pairwise

from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel import search as s
from arenalos._hex.moves.network import network
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.results import Route


class HexSearch:
    """One unit's search. `units` are it, its `enemies` and its friends; it can end on `places`."""

    __slots__ = ("_count", "_places", "_units", "_work", "arena")

    def __init__(
        self, arena: HexArena, units: list[int], enemies: int, places: Array, work: Array
    ) -> None:
        self.arena, self._units, self._count = arena, units, enemies
        self._places, self._work = places, work

    @property
    def start(self) -> str:
        return self.arena.labels[self._units[0]]

    @property
    def enemies(self) -> tuple[str, ...]:
        return tuple(self.arena.labels[at] for at in self._units[1 : self._count + 1])

    @property
    def friends(self) -> tuple[str, ...]:
        return tuple(self.arena.labels[at] for at in self._units[self._count + 1 :])

    def label(self, place: int) -> str:
        return self.arena.labels[self._places.item(place)]

    def positions(self, places: Array) -> Array:
        return self._places[places]

    def ranges(self, places: Array) -> Array:
        return self.arena.ranges(self._places[places], self._units[1 : self._count + 1])

    def route(self, place: int, facing: int, mode: int) -> Route:
        work, node = self._work, network(self.arena).node_of[self._places[place]]
        end = int((work[s.NODES] == node).argmax())  # what follows the window is never reached
        if mode == a.JUMP:
            nodes = work[s.NODES, _trail(work[s.JUMP_BEFORE], end)]
            return Route(tuple(map(self._under, nodes.tolist())), ("jump",))
        costs = s.RUN_COST if mode == a.RUN else s.WALK_COST
        trail = _trail(work[costs + 1], 8 * end + facing - 1)
        return self._walked([6 * work.item(s.NODES, state // 8) + state % 8 for state in trail])

    def _walked(self, states: list[int]) -> Route:
        net = network(self.arena)
        path, orders, lifts = [self.start], [], []
        for here, there in pairwise(states):
            if here // 6 == there // 6:
                orders.append("right" if (there - here) % 6 == 1 else "left")
                continue
            steps = net.steps[net.first_step[here] : net.first_step[here + 1]].tolist()
            kind = next(step[h.KIND] for step in steps if step[h.TO] == there // 6)
            path.append(self._under(there // 6))
            if kind & h.RIDE:
                node = net.nodes[there // 6].tolist()
                lifts.append((self.arena._plan.lifts[node[h.LIFT]].name, node[h.LEVEL]))
                orders.append("up" if there > here else "down")
            else:
                orders.append(
                    "back" if kind & h.BACKWARD else "drop" if kind & h.DROP else "forward"
                )
        return Route(tuple(path), tuple(orders), tuple(lifts))

    def _under(self, node: int) -> str:
        """The label of a node's foot. A roof that no unit can stand on is named without a half."""
        column, row, level, at, *_ = network(self.arena).nodes[node].tolist()
        if at == a.NONE:
            return self.arena._label((column, row, grid.WHOLE, level))
        return self.arena.labels[at]


def _trail(before: Array, end: int) -> list[int]:
    trail = [end]
    while (last := before.item(trail[-1])) != a.NONE:
        trail.append(last)
    return trail[::-1]
