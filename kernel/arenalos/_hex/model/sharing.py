"""What a changed arena takes over from the one before it: parts of its layout, and derived values.

A derived value (see `_base/derived.py`) may name one of four bases. Each covers all that the one
before it does, so the earlier a value's basis, the more changes it outlives. It must read nothing
that its basis does not cover, which `tests/events/test_bases.py` checks.

No basis covers smoke, fire, wind, starts, pipes, damage short of destruction, whether a tank is
full, or where a lift has been called to. A value that reads any of those takes the default basis,
the whole arena.

The tables here list what is known to be harmless. A change to any other field or plane keeps only
POSITIONS, and that only if the new positions prove to be the same.
"""

from collections.abc import Iterable, Iterator
from itertools import compress
from operator import is_not
from typing import Any

from arenalos._base.derived import Basis
from arenalos._hex.model.plan import Plan

POSITIONS = Basis("positions")
"""The size of the map and the list of positions."""

STRUCTURE = Basis("structure")
"""All that is solid, and the arena's rules.

That is the planes `level`, `depth`, `building`, `exits`, `tank`, `ice`, `bridge` and
`bridge_height`; floors, roofs and holes; what stands of walls, bridges and tanks; windows and
doors; and the lifts, with where their cars are.
"""

CLEARED = Basis("cleared")
"""The map as it would be with its woods and rough ground cleared away.

Besides the structure, that is every plane but `woods`, `foliage`, `jungle`, `rough` and `fire`;
the plan's rubble, ramps and unpriced terrain; and the loads of lifts.
"""

GROUND = Basis("ground")
"""The map without its smoke and fire: CLEARED, and `woods`, `foliage`, `jungle` and `rough`."""

Bases = tuple[Basis, ...]
_ALL: Bases = POSITIONS, STRUCTURE, CLEARED, GROUND
_UP_TO_CLEARED, _UP_TO_STRUCTURE = _ALL[:3], _ALL[:2]

# The bases that outlive a change to each field of a plan, ...
_FIELD_KEEPS = {
    **dict.fromkeys(("smoke", "fires", "wind", "starts", "pipes"), _ALL),
    **dict.fromkeys(("rubble", "ramps", "unpriced"), _UP_TO_STRUCTURE),
}
# ... to each plane of its terrain, ...
_PLANE_KEEPS = {
    "fire": _ALL,
    **dict.fromkeys(("woods", "foliage", "jungle", "rough"), _UP_TO_CLEARED),
    **dict.fromkeys(
        (
            *("industry", "fields", "geyser", "screen", "rubble", "impassable", "pavement", "road"),
            *("road_exits", "bridge_exits", "cliff", "swamp", "mud", "sand", "snow", "magma"),
            *("rapids", "tundra", "fortified", "vent", "hazardous_liquid", "pit", "building_type"),
            *("building_class", "armoured", "cf", "bridge_cf", "road_surface", "black_ice"),
            *("basement", "abuts"),
        ),
        _UP_TO_STRUCTURE,
    ),
}
# ... and to each field of one of its walls, lifts, bridges or tanks.
_PART_KEEPS = {
    "walls": {"damage": _ALL},
    "lifts": {"called": _ALL, "load": _UP_TO_STRUCTURE},
    "bridges": {"damage": _ALL},
    "tanks": {"damage": _ALL, "full": _ALL},
}


def unchanged_bases(old: Plan, new: Plan) -> Bases:
    """The bases that are known to be the same in two plans, without resolving either."""
    return min(_kept_by_each_change(old, new), key=len, default=_ALL)


def _kept_by_each_change(old: Plan, new: Plan) -> Iterator[Bases]:
    for field in _replaced(old, new):
        was, now = getattr(old, field), getattr(new, field)
        if field == "terrain":  # A plane that a change leaves alone stays the same object.
            yield from (_PLANE_KEEPS.get(plane, ()) for plane in _replaced(was, now))
        elif field in _PART_KEEPS and len(was) == len(now):
            yield from (
                _PART_KEEPS[field].get(name, ())
                for one, other in zip(was, now, strict=True)
                for name in _replaced(one, other)
                if getattr(one, name) != getattr(other, name)
            )
        elif was != now:
            yield _FIELD_KEEPS.get(field, ())


def _replaced(old: Any, new: Any) -> Iterable[str]:
    """The fields in which two named tuples of one class do not hold the very same object."""
    return () if old is new else compress(old._fields, map(is_not, old, new))
