"""The types of rules and units, for code that serves either game."""

from typing import TypeAlias

from arenalos._core.rules.hexes import Rules, Unit
from arenalos._core.rules.tables import Model, TableRules

AnyRules: TypeAlias = Rules | TableRules
AnyUnit: TypeAlias = Unit | Model
