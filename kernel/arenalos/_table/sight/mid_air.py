"""The note for a model that is placed at a height where there is nothing to stand on."""

import numpy as np

from arenalos._core.rules.tables import Model
from arenalos._table.model import places
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table
from arenalos._table.model.tolerances import LEVEL, SKIN


def mid_air(table: Table, who: str, model: Model, spot: Spots) -> str:
    """A sentence if no part of the base is on a surface and it is no aircraft, or else ""."""
    x, y, z = spot.tolist()
    if z <= LEVEL or model.aircraft:
        return ""
    heights = sorted(
        height
        for height, area in places.surfaces(table.size, table.pieces)
        if places.within(area, spot[None], model, "touching")[0]
    )
    if any(height - SKIN <= z <= height + LEVEL for height in heights):
        return ""
    here, *others = places.labels(np.array([(x, y, height) for height in (z, *heights)]))
    return f"{who} has nothing to stand on at {here}: it can stand at {' or '.join(others)}"
