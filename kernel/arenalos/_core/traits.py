"""The words, classes and constants of each game. They need no arena, so a saved matrix has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

from arenalos._core.generics import RulesT, UnitT
from arenalos._core.rules import hexes, tables


@dataclass(frozen=True, kw_only=True, eq=False)
class Traits(Generic[RulesT, UnitT]):
    """What can be said of a game without playing it.

    Attributes:
        grid: The game's name in files, and the `grid` of its arenas.
        where: The words that place it in a message, such as "on hexes".
        distance_unit: What ranges are counted in.
        long_range: The range that few weapons pass.
        counts_hindrance: Whether the count in a matrix's cell is hindrance. If not, it is only a
            penalty to hit.
        variants: The named rules.
    """

    grid: str
    where: str
    distance_unit: str
    long_range: int
    counts_hindrance: bool
    rules_type: type[RulesT]
    variants: Mapping[str, RulesT]
    unit_type: type[UnitT]
    default_unit: UnitT


HEX_TRAITS = Traits(
    grid="hex",
    where="on hexes",
    distance_unit="hexes",
    long_range=21,
    counts_hindrance=True,
    rules_type=hexes.Rules,
    variants=hexes.VARIANTS,
    unit_type=hexes.Unit,
    default_unit=hexes.Unit(),
)
TABLE_TRAITS = Traits(
    grid="table",
    where="on a table",
    distance_unit="inches",
    long_range=36,
    counts_hindrance=False,
    rules_type=tables.TableRules,
    variants=tables.VARIANTS,
    unit_type=tables.Model,
    default_unit=tables.Model(),
)
TRAITS: Mapping[str, Traits] = {"hex": HEX_TRAITS, "table": TABLE_TRAITS}
"""The traits of each game, by its `grid`."""
