"""Firing arcs, and the side of a unit that a shot hits."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.checks import checked_index, plain
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import located
from arenalos._core.moves import Array
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.graph import require_hexes
from arenalos._hex.moves.kernel.leans import arcs_of, one_arc, one_side, sides_of
from arenalos._hex.moves.matrices import Pairing
from arenalos._hex.moves.units import count_numbers, number_of, places_of
from arenalos._hex.sight.kernel.live.shots import Tracer

SIDES = ("front", "right", "rear", "left")
"""The firing arcs, and the sides of a unit. `firing_arc` and `side_hit` give indices into this."""

Places: TypeAlias = int | str | Sequence[Any] | NDArray[Any] | np.integer[Any]
Facings: TypeAlias = int | Sequence[Any] | NDArray[Any] | np.integer[Any]

_ANYWHERE = Unit(kind="vtol")  # whose label may name any level


def firing_arc(
    arena: HexArena | Tracer, at: Places, facing: Facings, to: Places
) -> NDArray[np.int8]:
    """The arc in which a unit `at` a position, with that `facing`, has the position `to`.

    Positions are labels or indices. All three are broadcast together, as NumPy does. The result
    holds indices into `SIDES`. The unit's own hex is in front.

    In your own `@njit` code, give a `tracer` for the arena, and single numbers.

    >>> import arenalos
    >>> arcs = firing_arc(arenalos.load("depot"), "0303", [1, 2, 4, 6], "0504")
    >>> [SIDES[arc] for arc in arcs]
    ['right', 'front', 'front', 'rear']
    """
    if isinstance(arena, Tracer):
        start, end, heading = _single(arena, at, to, facing)
        return np.asarray(one_arc(arena, start, heading, end), np.int8)
    require_hexes("a firing arc", arena)
    ends = _numbers(arena, "at", at, _ANYWHERE), _numbers(arena, "to", to, _ANYWHERE)
    pairs, facings, shape = _broadcast(*ends, facing)
    return np.asarray(arcs_of(layout_of(arena).positions, pairs, facings).reshape(shape))


def side_hit(
    arena: HexArena | Tracer,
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

    In your own `@njit` code, give a `tracer`, which holds the units and the rules, for the arena.

    >>> import arenalos
    >>> depot, tank = arenalos.load("depot"), arenalos.Unit(kind="tracked")
    >>> [SIDES[side_hit(depot, "0502", "0303", 1, target=unit)] for unit in (None, tank)]
    ['front', 'right']
    """
    if isinstance(arena, Tracer):
        if any(each is not None for each in (attacker, target, rules)):
            raise ArenaError("a tracer holds its own attacker, target and rules: give them to it")
        return np.asarray(one_side(arena, *_single(arena, origin, to, facing)), np.int8)
    require_hexes("the side hit", arena)
    shooter, struck = (
        checked_unit(HEXES, *each) for each in (("the attacker", attacker), ("the target", target))
    )
    pairing = Pairing(arena, checked_rules(HEXES, arena, rules), shooter, struck, threads=1)
    ends = _numbers(arena, "origin", origin, shooter), _numbers(arena, "to", to, struck)
    pairs, facings, shape = _broadcast(*ends, facing)
    lens = pairing.lens(*(places_of(arena, numbers.ravel()) for numbers in ends))
    return np.asarray(sides_of(lens, pairs, facings).reshape(shape))


@overload(firing_arc, strict=False)  # type: ignore[untyped-decorator]
def _arc_from_jitted_code(arena: Any, at: Any, facing: Any, to: Any) -> Any:
    return lambda arena, at, facing, to: one_arc(arena, at, facing, to)


@overload(side_hit, strict=False)  # type: ignore[untyped-decorator]
def _side_from_jitted_code(arena: Any, origin: Any, to: Any, facing: Any) -> Any:
    return lambda arena, origin, to, facing: one_side(arena, origin, to, facing)


def _single(tracer: Tracer, one: Any, other: Any, facing: Any) -> tuple[int, int, int]:
    """Two indices and a facing that go with a tracer, checked."""
    last, what = len(tracer.positions) - 1, "with a tracer, a position"
    ends = whole_number(what, one, 0, last), whole_number(what, other, 0, last)
    return *ends, whole_number("facing", facing, 1, 6)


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


def _broadcast(one: Array, other: Array, facing: Any) -> tuple[Array, Array, tuple[int, ...]]:
    """int64 [pair, 2] and [pair] for the kernels, and the shape that the three broadcast to."""
    arrays = one, other, _whole("facing", facing, 1, 6)
    try:
        shape = np.broadcast(*arrays).shape
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise ArenaError(f"the positions and facings do not broadcast together: {shapes}") from None
    memory.require(64 * math.prod(shape), f"a result of the shape {shape}", "Ask for less")
    pairs, facings = np.empty((*shape, 2), np.int64), np.empty(shape, np.int64)
    pairs[..., 0], pairs[..., 1], facings[...] = arrays
    return pairs.reshape(-1, 2), facings.reshape(-1), shape
