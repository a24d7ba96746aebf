"""What a report needs from a hex arena: see `Deployment`."""

import numpy as np

from arenalos._core.deployment import Deployment, Mask
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.graph import movement_graph
from arenalos._hex.moves.surfaces import can_stand
from arenalos._hex.moves.units import DEFAULT_WALK, checked_number


class HexDeployment(Deployment):
    zone = "start"
    whole = "map"
    move_unit = "movement points"
    no_room = "Choose another kind of unit, or other starts"
    no_zones = "It has no start positions: give the file `starts`, or name some with --start."

    def __init__(self, arena: HexArena, rules: Rules) -> None:
        self._arena, self._rules = arena, rules

    def checked_move(self, move: object) -> float:
        return DEFAULT_WALK if move is None else checked_number("walk", move)

    def stands(self, unit: Unit) -> Mask:
        return can_stand(self._arena, unit, self._rules)

    def zones(self, unit: Unit) -> dict[str, Mask]:
        arena = self._arena
        indices = np.arange(len(arena.coordinates))
        return {label: indices == arena.index(label) for label in arena.describe()["starts"]}

    def objectives(self, unit: Unit) -> dict[str, Mask]:
        return {}

    def after_move(self, unit: Unit, starts: Mask, move: float) -> Mask:
        """A walk, from whichever facing suits it."""
        from scipy.sparse.csgraph import dijkstra

        graph = movement_graph(self._arena, unit=unit, rules=self._rules)
        nodes = np.flatnonzero(starts.repeat(6))
        costs = dijkstra(graph, indices=nodes, limit=move, min_only=True)
        return np.asarray(np.isfinite(costs).reshape(-1, len(starts), 6).any(axis=(0, 2)))
