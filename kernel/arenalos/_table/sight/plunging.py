"""Plunging fire: the bonus for shooting down. It is no part of a matrix, or of `modifier`."""

from collections.abc import Sequence

from arenalos._table.model.table import areas_of
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.sight.kernel.records import INSIDE
from arenalos._table.sight.side import Side, ranges


def plunges(attacker: Side, target: Side, unit: Sequence[Side] = ()) -> bool:
    """Whether a model has plunging fire at one that it sees, which may be one of a `unit`.

    The bonus to penetration needs that whole unit at ground level.
    """
    rules = attacker.rules
    low = [target, *unit] if rules.plunging_fire == "penetration" else [target]
    if rules.plunging_fire == "none" or any(side.spots[0, 2] > LEVEL for side in low):
        return False
    if (attacker.model.aircraft or target.model.aircraft) and not rules.plunging_aircraft:
        return False
    areas = areas_of(attacker.table)
    ruins = (areas.kinds == "ruin") & (areas.categories != "exposed")
    placed = not rules.plunging_in_ruin or ruins[attacker.related(INSIDE)].any()
    if placed and attacker.spots[0, 2] >= rules.plunging_height - SKIN:
        return True
    reach = rules.plunging_towering_range if attacker.model.towering else 0
    return reach > 0 and bool(ranges(attacker, target)[0, 0] <= reach)
