"""Rules of sight that a user wrote: the function, and the mark that its results carry."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeGuard

from arenalos._core.rules import hexes, tables

RuleFunction: TypeAlias = Callable[[Any, Any, Any], Any]
"""A function of (arena, attacker, target) that returns the arena's whole `Matrix`."""


@dataclass(frozen=True)
class CustomRules:
    """The `rules` of a result that came from a function, or from `Matrix.replace`.

    It is only a name: it cannot be applied to an arena.
    """

    name: str


def is_function(rules: object) -> TypeGuard[RuleFunction]:
    """Whether `rules` is meant as a function. A class, such as `Rules` itself, is not."""
    return callable(rules) and not isinstance(rules, type)


def function_name(function: RuleFunction) -> str:
    """What results and messages call a function. It is never the name of a built-in variant.

    >>> def diagram(arena, attacker, target, reach=3): ...
    >>> function_name(functools.partial(diagram, reach=5))
    'diagram() with reach=5'
    """
    if isinstance(function, functools.partial):
        given = ", ".join(f"{key}={value!r:.40}" for key, value in function.keywords.items())
        return function_name(function.func) + f" with {' '.join(given.split())}" * bool(given)
    name = str(getattr(function, "__name__", type(function).__name__))
    return f"{name}()" if name.lower() in {*hexes.VARIANTS, *tables.VARIANTS, "own"} else name
