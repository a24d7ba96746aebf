"""The types of rules and units, for code that serves either game."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from arenalos._core.rules.hexes import Rules, Unit
from arenalos._core.rules.tables import Model, TableRules

AnyRules: TypeAlias = Rules | TableRules
AnyUnit: TypeAlias = Unit | Model

if TYPE_CHECKING:  # with these defaults, a bare `Matrix` is one of either game
    from typing_extensions import TypeVar

    Rules_co = TypeVar("Rules_co", bound=AnyRules, covariant=True, default=AnyRules)
    Unit_co = TypeVar("Unit_co", bound=AnyUnit, covariant=True, default=AnyUnit)
else:
    from typing import TypeVar

    Rules_co = TypeVar("Rules_co", covariant=True)
    Unit_co = TypeVar("Unit_co", covariant=True)


class Grid(NamedTuple):
    """What a saved matrix needs to know of its game."""

    rules: type[Any]
    unit: type[Any]
    counts_hindrance: bool  # if not, a cell's count is only a penalty to hit


GRIDS = {"hex": Grid(Rules, Unit, True), "table": Grid(TableRules, Model, False)}
