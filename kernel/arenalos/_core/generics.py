"""The type variables for a game's arena, rules and unit.

With their defaults, a bare `Game` or `Lineup` is that of either game, and so is a bare `Matrix`.
Defaults need Python 3.13 or `typing_extensions`, so only the type checker sees them.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules

    ArenaT = TypeVar("ArenaT", default=Any)
    RulesT = TypeVar("RulesT", default=Any)
    UnitT = TypeVar("UnitT", default=Any)
    ArenaT_co = TypeVar("ArenaT_co", covariant=True, default=Any)
    RulesT_co = TypeVar("RulesT_co", covariant=True, default=Any)
    UnitT_co = TypeVar("UnitT_co", covariant=True, default=Any)
    # For public results, whose users should be told of a wrong attribute.
    Rules_co = TypeVar(
        "Rules_co",
        bound=Rules | TableRules,
        covariant=True,
        default=Rules | TableRules,
    )
    Unit_co = TypeVar("Unit_co", bound=Unit | Model, covariant=True, default=Unit | Model)
else:
    from typing import TypeVar

    ArenaT, RulesT, UnitT = map(TypeVar, ("ArenaT", "RulesT", "UnitT"))
    ArenaT_co, RulesT_co, UnitT_co, Rules_co, Unit_co = (
        TypeVar(name, covariant=True)
        for name in ("ArenaT_co", "RulesT_co", "UnitT_co", "Rules_co", "Unit_co")
    )
