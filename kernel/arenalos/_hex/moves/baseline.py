"""One state's matrices, which serve all the states that differ from it only in a few hexes.

Those are the states of one structure: they differ in woods, smoke and the like. A shot depends only
on the hexes of its line, so it is traced again only if one of those has changed.
"""

from typing import NamedTuple

import numpy as np

from arenalos._hex.model.arena import HexArena, changed, layout_of, plan_of
from arenalos._hex.model.layout import Plane
from arenalos._hex.sight.kernel.live.destinations import mark_stale
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.ranker import GameQuery

_HINDRANCES = "woods", "foliage", "industry", "fields", "geyser", "screen"

Matrices = tuple[Array, Array, Array, Array]  # cells and modifiers, out and then back


class Baseline(NamedTuple):
    """The matrices of a state with no smoke, and its planes of what else hinders sight."""

    matrices: Matrices
    planes: dict[str, Plane]

    def mark_stale(self, query: GameQuery, *wanted: Array) -> int:
        """`mark_stale`, for answers from this baseline in the query's state."""
        layout, kept = layout_of(query.arena), query.arena._shared.ground

        def compare() -> tuple[Baseline, Array]:
            differs = np.zeros(layout.size, np.bool_)
            for name, plane in self.planes.items():
                if (now := getattr(layout.terrain, name)) is not plane:
                    differs |= now != plane
            return self, np.array(differs.nonzero(), np.int32).T.copy()

        # It is kept beside the hexes, so that no other baseline can take its id.
        _, changed = kept.get("changed hexes", id(self), compare)
        return mark_stale(changed, layout.smoke, query.rules.smoke == "replaces", *wanted)


def hindrances(arena: HexArena) -> dict[str, Plane]:
    """The planes for a baseline."""
    return {name: getattr(plan_of(arena).terrain, name) for name in _HINDRANCES}


def smokeless(arena: HexArena, planes: dict[str, Plane]) -> HexArena:
    """The state of a baseline with these planes, from any other of its structure."""
    land = plan_of(arena).terrain._replace(**planes)
    return changed(
        arena, plan_of(arena)._replace(terrain=land, smoke=frozenset(), fires=frozenset())
    )
