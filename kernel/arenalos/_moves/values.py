"""The names of the modes and the features, and a caller's weights, checked."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError, unknown
from arenalos._core.moves import Enemy
from arenalos._core.positions import Position
from arenalos._core.rules.hexes import Unit
from arenalos._core.rules.tables import Model

MODES = ("stand", "walk", "run", "jump")
"""The ways of moving. Arrays of modes hold indices into this."""

WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        "seen": 1.1875,
        "seen_by": -0.15625,
        "range": -0.09375,
        "modifier": -0.125,
        "cover": -0.25,
        "modifier_against": 0.09375,
        "cover_against": 0.25,
        "height": 0.03125,
        "threats": -0.125,
        "exposure": -0.25,
        "ahead": 0.34375,
        "behind": -0.53125,
        "cost": -0.015625,
        "run": 0.0,
        "jump": 0.0,
        "hexes": 0.0,
        "attacker_modifier": -0.0625,
        "target_modifier": 0.0,
        "hazard": -1.5,
        "prone": -1.0,
        "altitude": 0.0,
        "damage_dealt": 0.5,
        "damage_taken": -0.5,
        "path_range": -0.1875,
        "turning": -0.09375,
        "stalled": -32.0,
    }
)
"""The default weight of each feature. docs/moves.md says what they count."""

FEATURES = tuple(WEIGHTS)
"""The columns of an array of features."""

Weights = Mapping[str, float] | Sequence[float] | NDArray[Any] | None

_MAX_WEIGHT = 1e15  # so that no score overflows a float32
_BEFORE_DAMAGE = FEATURES.index("damage_dealt")  # a list of weights may end here
DEFAULT_WEIGHTS = np.array(list(WEIGHTS.values()))


_Unit = TypeVar("_Unit", bound=Unit | Model)
Others: TypeAlias = (
    Iterable[Position | tuple[Position, _Unit] | Enemy] | NDArray[Any] | slice | Enemy | None
)
"""Enemies or friends: each a position, a position with its unit, or an `Enemy`."""


def checked_weights(weights: Weights) -> NDArray[np.float64]:
    """One weight for each feature. A mapping changes the defaults that it names."""
    if weights is None:
        return DEFAULT_WEIGHTS
    given: Any = weights
    if isinstance(weights, Mapping):
        for name in weights:
            if name not in WEIGHTS:
                raise unknown("feature", name, FEATURES)
        given = list({**WEIGHTS, **weights}.values())
    elif isinstance(weights, np.ndarray):
        given = weights.tolist()
    if isinstance(given, list | tuple) and len(given) == _BEFORE_DAMAGE:
        given = [*given, *[0.0] * (len(FEATURES) - _BEFORE_DAMAGE)]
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
