"""What an arena has in common with the one that it was changed from."""

import dataclasses
from collections.abc import Iterable
from itertools import compress
from operator import is_not
from typing import Any, NamedTuple

import numpy as np

from arenalos._base.cache import Cache
from arenalos._base.derived import Basis
from arenalos._hex.model.layout import Layout
from arenalos._hex.model.plan import Plan
from arenalos._hex.model.resolve import resolve, with_smoke

BASES = POSITIONS, STRUCTURE, CLEARED, GROUND = tuple(
    map(Basis, ("positions", "structure", "cleared", "ground"))
)


class Shared(NamedTuple):
    """Caches that a changed arena takes over, each for as long as what it is named for is the same.

    So all the states that descend from one arena fill them together, whichever asks first. Keep a
    value in the first cache that covers all that it depends on, or else in the arena's own
    `_cache`. It must not refer to an arena or a layout. A plane of terrain that a change leaves
    alone stays the same object, so `is` tells which planes differ between two states.
    """

    positions: Cache  # the list of positions
    structure: Cache  # and levels, water, buildings, tanks, floors, walls and where lifts are
    cleared: Cache  # and rubble, ramps, lifts' loads and all terrain but woods and rough ground
    ground: Cache  # and those two: all but smoke, fire and wind


# How much of `Shared` a change to each field of a plan, or plane of its terrain, leaves valid.
_NOTHING, _STRUCTURE, _CLEARED, _GROUND = range(4)
_KEEPS = {
    **dict.fromkeys(("smoke", "fires", "wind", "starts", "pipes"), _GROUND),
    **dict.fromkeys(("rubble", "ramps", "unpriced"), _STRUCTURE),
}
_PLANE_KEEPS = {
    **dict.fromkeys(("level", "depth", "building", "exits", "tank"), _NOTHING),
    **dict.fromkeys(("woods", "foliage", "jungle", "rough"), _CLEARED),
    "fire": _GROUND,
}
# The same for the fields of a wall or a fixture.
_FIXTURE_KEEPS = {"damage": _GROUND, "full": _GROUND, "called": _GROUND, "load": _STRUCTURE}


def fresh() -> Shared:
    """Empty caches."""
    return Shared(Cache(), Cache(), Cache(), Cache())


def inherit(old: Plan, layout: Layout, shared: Shared, new: Plan) -> tuple[Layout, Shared]:
    """The layout and the caches for `new`, with all that still holds of those for `old`."""
    keeps = _keeps(old, new)
    if keeps == _NOTHING:
        after = resolve(new)
        if not np.array_equal(after.positions, layout.positions):
            return after, fresh()
        after = dataclasses.replace(after, positions=layout.positions)
        return after, fresh()._replace(positions=shared.positions)
    if new.terrain is not old.terrain:
        land, tanks = new.terrain, layout.terrain.tank
        land = land if land.tank is tanks else land._replace(tank=tanks)
        layout = Layout(
            land, layout.split, layout.floors, layout.smoke, layout.walls, layout.positions
        )
    if (new.smoke, new.fires, new.wind) != (old.smoke, old.fires, old.wind):
        layout = with_smoke(layout, new, shared.structure.get("drifts", None, dict))
    if keeps == _GROUND:
        return layout, shared
    cleared = shared.cleared if keeps == _CLEARED else Cache()
    return layout, Shared(shared.positions, shared.structure, cleared, Cache())


def _keeps(old: Plan, new: Plan) -> int:
    found = [_GROUND]
    for key in _changed(old, new):
        was, now = getattr(old, key), getattr(new, key)
        if key == "terrain":
            found += [_PLANE_KEEPS.get(plane, _STRUCTURE) for plane in _changed(was, now)]
        elif key in ("walls", "lifts", "bridges", "tanks") and len(was) == len(now):
            found += [
                _FIXTURE_KEEPS.get(field, _NOTHING)
                for one, other in zip(was, now, strict=True)
                for field in _changed(one, other)
                if getattr(one, field) != getattr(other, field)
            ]
        elif was != now:
            found.append(_KEEPS.get(key, _NOTHING))
    return min(found)


def _changed(old: Any, new: Any) -> Iterable[str]:
    """The fields of two named tuples that are not one object."""
    return () if old is new else compress(old._fields, map(is_not, old, new))
