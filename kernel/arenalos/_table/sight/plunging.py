"""Plunging fire: the bonus for shooting down. It is no part of a matrix, or of `modifier`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.table import Table, areas_of
from arenalos._table.model.tolerances import LEVEL, SKIN
from arenalos._table.sight.kernel.records import INSIDE, Crowd

Unit = tuple[Crowd, list[Model]]
"""Some models as they are placed, in a crowd of one game, and what each is."""


def plunges(
    table: Table, rules: TableRules, attackers: Unit, targets: Unit, ranges: NDArray[np.float64]
) -> Any:
    """[attacker, target]: whether that model has plunging fire at that one, if it sees it.

    The bonus to penetration needs the whole of the target's unit at ground level.
    """
    (crowd, models), low = attackers, targets[0].placed["z"][0] <= LEVEL
    if rules.plunging_fire == "none" or (rules.plunging_fire == "penetration" and not low.all()):
        return np.zeros(ranges.shape, np.bool_)
    high = crowd.placed["z"][0] >= rules.plunging_height - SKIN
    if rules.plunging_in_ruin:
        areas = areas_of(table)
        ruins = (areas.kinds == "ruin") & (areas.categories != "exposed")
        high &= (crowd.relations[0][:, ruins] & INSIDE).any(axis=1)
    reach = rules.plunging_towering_range
    towers = np.array([model.towering and reach > 0 for model in models])
    found = (high[:, None] | towers[:, None] & (ranges <= reach)) & low
    if not rules.plunging_aircraft:
        found[[model.aircraft for model in models]] = False
        found[:, [model.aircraft for model in targets[1]]] = False
    return found
