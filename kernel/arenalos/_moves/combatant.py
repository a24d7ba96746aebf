"""A unit that takes part in a game."""

from __future__ import annotations

import numbers
import reprlib
from dataclasses import dataclass

from arenalos._base.errors import ArenaError
from arenalos._core.query import checked_unit
from arenalos._core.rules.hexes import Unit
from arenalos._core.weapons import GUNNERY, Weapons, checked_weapons, combat_number
from arenalos._hex.game import HEXES
from arenalos._hex.moves.units import DEFAULT_WALK, check_abilities, checked_own

_MAX_ARMOUR = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Combatant:
    """A unit in a played game, with one pool of armour.

    Attributes:
        walk, jump: Its movement points.
        tons: Its weight, for bridges, roofs and lifts. 50 by default, or 3 for infantry.
        armour: The damage that destroys it.
        weapons: Each a `Weapon` or a name in `WEAPONS`. By default those of a typical medium Mech.
        unit: What it is. By default a Mech.
        gunnery: Its skill.

    >>> Combatant(walk=4, tons=70, armour=130, weapons=["ppc", "ppc"]).weapons[0].ranges
    (6, 12, 18)
    """

    walk: int = DEFAULT_WALK
    jump: int = 0
    tons: int | None = None
    armour: float = 100
    weapons: Weapons = None
    unit: Unit | None = None
    gunnery: int = GUNNERY

    def __post_init__(self) -> None:
        unit, armour = checked_unit(HEXES, "a combatant's unit", self.unit), self.armour
        is_number = isinstance(armour, numbers.Real) and not isinstance(armour, bool)
        if not (is_number and 0 < armour <= _MAX_ARMOUR):
            raise ArenaError(
                f"armour must be a number above 0, up to {_MAX_ARMOUR:,}, "
                f"not {reprlib.repr(armour)}"
            )
        vars(self).update(
            {
                name: checked_own(name, getattr(self, name), unit)
                for name in ("walk", "jump", "tons")
            },
            armour=int(armour) if armour == int(armour) else float(armour),
            weapons=checked_weapons(self.weapons),
            unit=unit,
            gunnery=combat_number("gunnery", self.gunnery),
        )
        check_abilities(unit, self.jump, lies=False)
