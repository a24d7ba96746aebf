"""Routes on a table with enemy models in the way."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np
import shapely

from arenalos._rules.tables import Model
from arenalos._table.model import places, solids
from arenalos._table.model.places import SKIN
from arenalos._table.model.table import Table
from arenalos._table.play.routes import Routes, clearance

_STEPS_A_CORNER = 4


def among(
    ways: Routes, table: Table, model: Model, enemies: Sequence[tuple[Sequence[float], Model]]
) -> Routes:
    """A copy of `ways` in which each enemy is one more prism, which cannot be climbed.

    It reaches up to the floor or deck overhead, so that the storey above stays open.
    """
    radius, terrain = clearance(model), table._solids
    feet = np.array([spot[2] for spot, _ in enemies])
    prints = [places.footprints(np.array([spot]), other) for spot, other in enemies]
    cores = np.concatenate([core for core, _ in prints])
    reach = np.array([own for _, own in prints]) + radius
    outer, inner = (
        shapely.buffer(cores, reach - steps * SKIN, quad_segs=_STEPS_A_CORNER) for steps in (1, 2)
    )
    tops = np.full(len(enemies), np.inf)
    enemy, prism = terrain.tree.query(inner, predicate="intersects")
    overhead = (terrain.bottom[prism] > feet[enemy]) & (terrain.part[prism] != "wall")
    np.minimum.at(tops, enemy[overhead], terrain.bottom[prism[overhead]])

    edges, first = solids.edges(inner)
    xy, owner = shapely.get_coordinates(outer, return_index=True)
    on_table = ((xy >= radius - SKIN) & (xy <= np.array(table.size) - radius + SKIN)).all(axis=1)
    corners = np.column_stack([xy, feet[owner]])[on_table]

    crowded = copy.copy(ways)
    prisms = np.column_stack([shapely.bounds(inner), feet, tops])
    spans = np.column_stack([first[:-1], first[1:]]) + len(ways._edges)
    crowded._prisms = np.concatenate([ways._prisms, prisms])
    crowded._edges = np.concatenate([ways._edges, edges])
    crowded._spans = np.concatenate([ways._spans, spans])
    crowded._solid = np.append(ways._solid, np.ones(len(enemies), np.bool_))
    crowded._forest = np.append(ways._forest, np.zeros(len(enemies), np.bool_))
    crowded._corners = [np.concatenate([own, corners]) for own in ways._corners]
    return crowded
