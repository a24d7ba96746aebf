"""What a caller says of the enemies and of its weights, checked."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._core.positions import Position
from arenalos._core.rules.hexes import Unit
from arenalos._core.rules.tables import Model

MODES = ("stand", "walk", "run", "jump")
"""The ways of moving. Arrays of modes hold indices into this."""

WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        "seen": 3.0,
        "seen_by": -3.0,
        "range": -0.25,
        "modifier": -1.0,
        "cover": -0.5,
        "modifier_against": 1.0,
        "cover_against": 0.5,
        "height": 0.125,
        "threats": -0.5,
        "exposure": -1.0,
        "ahead": 3.0,
        "behind": -2.0,
        "cost": -0.015625,
        "run": -0.25,
        "jump": -0.5,
        "hexes": 0.0,
        "attacker_modifier": 0.0,
        "target_modifier": 0.0,
        "hazard": -8.0,
        "prone": -1.0,
        "altitude": 0.0,
    }
)
"""The default weight of each feature. docs/moves.md says what they count."""

FEATURES = tuple(WEIGHTS)
"""The columns of an array of features."""

Weights = Mapping[str, float] | Sequence[float] | NDArray[Any] | None

_FIRST_FEATURES = 15  # those of the first release. A list of so many gives the rest no weight
_MAX_WEIGHT = 1e15  # so that no score overflows a float32
_DEFAULTS = np.array(list(WEIGHTS.values()))


@dataclass(frozen=True)
class Enemy:
    """An enemy of which more is known than its position.

    Attributes:
        at: Its position.
        unit: A `Unit`, or on a table a `Model`. By default a Mech, or a `Model()`.
        facing, walk, jump, tons, move: For `anticipate`. By default it may face any way, and
            moves and weighs the same as the unit whose moves are ranked. Its `tons` count in a
            lift too, as do a friend's.

    >>> Enemy("0512@4", Unit(height=1), walk=6).unit.height
    1
    """

    at: Position
    unit: Unit | Model | None = None
    _: KW_ONLY
    facing: int | None = None
    walk: int | None = None
    jump: int | None = None
    tons: int | None = None
    move: float | None = None


_Unit = TypeVar("_Unit")
Others: TypeAlias = (
    Iterable[Position | tuple[Position, _Unit] | Enemy] | NDArray[Any] | slice | Enemy | None
)
"""Enemies or friends, for a game whose units are of one type."""


def as_enemy(given: Any) -> Enemy:
    """An `Enemy`, from one, from a position, or from a position and a unit."""
    if isinstance(given, Enemy):
        return given
    if isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[1], Unit | Model):
        return Enemy(*given)
    return Enemy(given)


def checked_weights(weights: Weights) -> NDArray[np.float64]:
    """One weight for each feature. A mapping changes the defaults that it names."""
    if weights is None:
        return _DEFAULTS
    given: Any = weights
    if isinstance(weights, Mapping):
        for name in weights:
            if name not in WEIGHTS:
                raise unknown("feature", name, FEATURES)
        given = list({**WEIGHTS, **weights}.values())
    elif isinstance(weights, np.ndarray):
        given = weights.tolist()
    if isinstance(given, list | tuple) and len(given) == _FIRST_FEATURES:
        given = [*given, *[0.0] * (len(FEATURES) - _FIRST_FEATURES)]
    if not isinstance(given, list | tuple) or len(given) != len(FEATURES):
        raise ArenaError(
            f"weights must be a dict such as {{'range': 1}}, or {len(FEATURES)} numbers in the "
            f"order of arenalos.moves.FEATURES, not {reprlib.repr(weights)}"
        )
    for name, weight in zip(FEATURES, given, strict=True):
        is_number = type(weight) is float or isinstance(weight, numbers.Real)
        if not (is_number and -_MAX_WEIGHT <= weight <= _MAX_WEIGHT):
            raise ArenaError(
                f"the weight of {name} must be a number within {_MAX_WEIGHT:g} of 0, "
                f"not {reprlib.repr(weight)}"
            )
    return np.array(given, np.float64)


def whole_numbers(what: str, given: NDArray[Any], least: int, most: int) -> NDArray[np.int64]:
    """A plain array of [state, ...] as a fresh int64 one, if all of it is whole and in range."""
    suspect = np.ones(given.shape, np.bool_)
    if given.dtype.kind in "iu":
        suspect = (given < least) | (given > most)
    for index in np.argwhere(suspect).tolist():
        whole_number(f"state {index[0]}: {what}", given.item(*index), least, most)
    return np.array(given, np.int64, order="C")


def role(number: int, enemies: int) -> str:
    """What messages call a unit, by its place among the mover, the enemies and the friends."""
    if number <= enemies:
        return f"enemy {number}" if number else "the moving unit"
    return f"friend {number - enemies}"
