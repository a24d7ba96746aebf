"""Firing arcs, and the side of a unit that a shot hits."""

import dataclasses
import reprlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import checked_index, plain
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.moves import Array
from arenalos._core.positions import Positions
from arenalos._core.query import Query
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.graph import require_hexes
from arenalos._hex.moves.kernel.arcs import arc_at, bearing, off_facing, side_at
from arenalos._hex.moves.units import count_numbers, number_of, places_of
from arenalos._hex.sight.explain import trace_of

SIDES = ("front", "right", "rear", "left")
"""The firing arcs, and the sides of a unit. `firing_arc` and `side_hit` give indices into this."""

Places: TypeAlias = int | str | Sequence[Any] | NDArray[Any] | np.integer[Any]
Facings: TypeAlias = int | Sequence[Any] | NDArray[Any] | np.integer[Any]

_ANYWHERE = Unit(kind="vtol")  # whose label may name any level


def firing_arc(arena: HexArena, at: Places, facing: Facings, to: Places) -> NDArray[np.int8]:
    """The arc in which a unit `at` a position, with that `facing`, has the position `to`.

    Positions are labels or indices. All three are broadcast together, as NumPy does. The result
    holds indices into `SIDES`. The unit's own hex is in front.

    >>> import arenalos
    >>> arcs = firing_arc(arenalos.load("depot"), "0303", [1, 2, 4, 6], "0504")
    >>> [SIDES[arc] for arc in arcs]
    ['right', 'front', 'front', 'rear']
    """
    require_hexes("a firing arc", arena)
    ends = _numbers(arena, "at", at, _ANYWHERE), _numbers(arena, "to", to, _ANYWHERE)
    here, there, facings = _broadcast(*ends, facing)
    return np.asarray(arc_at(_bearings(arena, here, there), facings - 1), np.int8)


def side_hit(
    arena: HexArena,
    origin: Places,
    to: Places,
    facing: Facings,
    *,
    attacker: Unit | None = None,
    target: Unit | None = None,
    rules: str | Rules | None = None,
) -> NDArray[np.int8]:
    """The side that a shot from `origin` hits, of a target at `to` with that `facing`.

    The positions, facings and result are as in `firing_arc`, and the keywords as in `los_matrix`.
    On the boundary of two sides the line is traced, and comes from the side that hinders it more.

    >>> import arenalos
    >>> depot, tank = arenalos.load("depot"), arenalos.Unit(kind="tracked")
    >>> [SIDES[side_hit(depot, "0502", "0303", 1, target=unit)] for unit in (None, tank)]
    ['front', 'right']
    """
    require_hexes("the side hit", arena)
    query = Query.checked(HEXES, arena, attacker=attacker, target=target, rules=rules)
    shooter, struck = (
        HEXES.traits.default_unit if unit is None else unit for unit in (attacker, target)
    )
    ends = _numbers(arena, "to", to, struck), _numbers(arena, "origin", origin, shooter)
    here, there, facings = _broadcast(*ends, facing)
    front = 90 if struck.kind in ("mech", "infantry") else 30
    bearings = np.asarray(off_facing(_bearings(arena, here, there), facings - 1))
    boundary = np.isin(np.abs(bearings), (front, 150))
    pairs, which = np.unique(
        np.stack([here[boundary], there[boundary]]), axis=1, return_inverse=True
    )
    leans = [_lean(query, places_of(arena, pair)) for pair in pairs.T]
    bearings[boundary] += np.array(leans, np.int64)[which.ravel()]
    return np.asarray(side_at(bearings, front, 150), np.int8)


def _numbers(arena: HexArena, what: str, given: Any, unit: Unit) -> Array:
    """An array of labels and indices, as numbers."""
    found = plain(given if isinstance(given, np.ndarray) else _objects(given), None)
    count = len(layout_of(arena).positions) if unit is _ANYWHERE else count_numbers(arena, unit)
    if found.dtype.kind not in "UO":
        return _whole(what, found, 0, count - 1)
    flat = []
    for at in found.flat:
        if isinstance(at, str):
            with located(what):
                flat.append(number_of(arena, unit, at))
        else:
            flat.append(checked_index(what, at, count))
    return np.array(flat, np.int64).reshape(found.shape)


def _objects(given: Any) -> Array:
    try:
        return np.array(given, object)
    except ValueError:
        raise ArenaError(f"expected rows of one length, not {reprlib.repr(given)}") from None


def _whole(what: str, given: Any, least: int, most: int) -> Array:
    found = plain(given, None)
    if found.size and not (
        found.dtype.kind in "iu" and least <= found.min() <= found.max() <= most
    ):
        raise ArenaError(
            f"{what} must hold whole numbers from {least} to {most}, not {reprlib.repr(given)}"
        )
    return found.astype(np.int64)


def _broadcast(here: Array, there: Array, facing: Any) -> Sequence[Array]:
    arrays = here, there, _whole("facing", facing, 1, 6)
    try:
        return np.broadcast_arrays(*arrays)
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise ArenaError(f"the positions and facings do not broadcast together: {shapes}") from None


def _bearings(arena: HexArena, here: Array, there: Array) -> Array:
    """The `bearing` of each number in `there`, from that in `here`."""
    places = layout_of(arena).positions
    (x, y), (far_x, far_y) = (
        grid.centre(places[at % len(places), 0], places[at % len(places), 1])
        for at in (here, there)
    )
    return np.asarray(bearing((far_x - x) // 6, (far_y - y) // 2))


def _lean(query: Any, ends: Array) -> int:
    """Which side of a divided line hinders a shot more, as the target sees it.

    It is 1 for the clockwise side, -1 for the other, and 0 for neither. `ends` holds the target's
    place and then the attacker's.
    """
    readings = (dataclasses.replace(query.rules, divided=side) for side in ("defender", "attacker"))
    to, origin = Positions(ends[:1]), Positions(ends[1:])
    worse, better = (query.game.sight(query._replace(rules=own), origin, to) for own in readings)
    if (worse.visible, worse.modifier) == (better.visible, better.modifier):
        return 0
    (x, y), (far_x, far_y) = (grid.centre(*end[:2]) for end in ends.tolist())
    passed = [grid.centre(step.column, step.row) for step in trace_of(worse).steps]
    return int(np.sign(sum((far_x - x) * (b - y) - (far_y - y) * (a - x) for a, b in passed)))
