"""Hex arenas from NumPy arrays."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.layers import checked_array, checked_layers, checked_plane
from arenalos._hex.model.layout import Terrain
from arenalos._hex.model.plan import Place, Plan, Size
from arenalos._hex.readers import values
from arenalos._hex.readers.limits import MAX_FLOORS


def from_arrays(
    level: ArrayLike,
    *,
    floors: Mapping[int, ArrayLike] | None = None,
    roofs: Mapping[int, ArrayLike] | None = None,
    rules: str | Rules = "two-segment",
    interiors: bool = False,
    name: str = "arrays",
    **features: ArrayLike,
) -> HexArena:
    """Build a hex arena from arrays of whole numbers, all indexed `[column, row]`.

    The arrays are copied. Transpose an image, which is indexed `[row, column]`.

    Args:
        level: The level of the ground, or of the water's surface.
        floors: For each level that has a floor, a mask of its hexes.
        roofs: The same, for floors that no unit can stand on.
        rules: The arena's own rules.
        interiors: Whether each level inside a building is a position.
        name: What messages call the arena.
        **features: `woods` and `jungle` (0 to 3), `smoke` (0 to 2), `water` (its depth); the
            heights of `foliage`, `building`, `tank` and `industry`; masks such as `road`,
            `pavement`, `mud` and `ice`; and every other key of an arena file's `[[terrain]]`.
            Directions are bits, from 1 for north, doubling clockwise.

    >>> from_arrays([[0, 2], [0, 0]], water=[[0, 0], [1, 0]], floors={4: [[1, 0], [0, 0]]}).labels
    ('0101@0', '0101@4', '0102@2', '0201@-1', '0202@0')
    """
    size = terrain.checked_size(checked_array("level", level).shape)
    raw = terrain.clear(size)
    planes = checked_layers({"level": level} | features, size, ("floors", "roofs"))
    smoke = planes.pop("smoke", np.zeros(size, np.int16))
    for key, plane in planes.items():
        raw[terrain.INDEX[terrain.KEYS[key]]] = plane
    woods = raw[terrain.INDEX["woods"]]
    np.maximum(woods, raw[terrain.INDEX["jungle"]], out=woods)
    land = terrain.finish(raw)
    decks = terrain.decks(land, "ice") | terrain.decks(land, "bridge")
    standable = _plates("floors", floors, land, size) | decks
    plan = Plan(
        land,
        rules if isinstance(rules, Rules) else Rules.named(rules),
        interiors=flag("interiors", interiors),
        floors=standable,
        roofs=_plates("roofs", roofs, land, size) - standable,
        smoke=frozenset(
            (column, row, grid.WHOLE, int(land.level[column, row]), int(smoke[column, row]))
            for column, row in np.argwhere(smoke).tolist()
        ),
    )
    return HexArena(values.text("name", name), plan)


def _plates(what: str, masks: object, land: Terrain, size: Size) -> frozenset[Place]:
    """The places of the `floors` or `roofs` argument. Those on the ground itself are dropped."""
    if masks is None:
        return frozenset()
    if not isinstance(masks, Mapping):
        raise ArenaError(f"{what} must map each level to a mask, as in {{4: mask}}")
    bed = land.level - land.depth
    found: list[Place] = []
    for key, given in masks.items():
        level = values.level(f"each key of {what}", key)
        mask = checked_plane(f"{what}[{level}]", given, size, 0, 1) > 0
        for column, row in np.argwhere(mask & (bed > level))[:1].tolist():
            raise ArenaError(
                f"{what}[{level}] is under the ground in hex {grid.hex_label(size, column, row)}, "
                f"which is at level {bed[column, row]}"
            )
        if len(found) + mask.sum() > MAX_FLOORS:
            raise ArenaError(f"the {what} are over the limit of {MAX_FLOORS:,} hexes in all")
        found += [(c, r, grid.WHOLE, level) for c, r in np.argwhere(mask & (bed < level)).tolist()]
    return frozenset(found)
