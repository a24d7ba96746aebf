"""What a report needs from a table: see `Deployment`."""

import numpy as np
import shapely

from arenalos._core.deployment import Deployment, Mask
from arenalos._core.rules.tables import Model, TableRules, inches
from arenalos._table.model import places
from arenalos._table.model.pieces import Objective
from arenalos._table.model.table import Table, objective_area
from arenalos._table.moves.routes import DEFAULT_MOVE, pathfinder
from arenalos._table.moves.standing import may_end


class TableDeployment(Deployment):
    """The zones and objectives of a table, as masks over its positions."""

    zone = "zone"
    whole = "table"
    move_unit = "inches"
    no_room = "Use a finer grid or a smaller model"
    no_zones = "It has no deployment zones: add [[zone]] entries."

    def __init__(self, arena: Table, rules: TableRules) -> None:
        self._table, self._rules = arena, rules

    def checked_move(self, move: object) -> float:
        return DEFAULT_MOVE if move is None else inches("move", move)

    def stands(self, unit: Model) -> Mask:
        table = self._table
        return may_end(table, np.arange(len(table.coordinates)), unit, self._rules)

    def zones(self, unit: Model) -> dict[str, Mask]:
        spots = self._table.coordinates
        return {
            zone.name: places.within(shapely.Polygon(zone.outline), spots, unit, "wholly")
            for zone in self._table.zones
        }

    def objectives(self, unit: Model) -> dict[str, Mask]:
        return {mark.name: self._holding(mark, unit) for mark in self._table.objectives}

    def _holding(self, objective: Objective, unit: Model) -> Mask:
        """The positions from which a model holds an objective."""
        spots = self._table.coordinates
        if (area := objective_area(self._table, objective, self._rules)) is not None:
            return places.within(area, spots, unit, "touching")
        cores, radius = places.footprints(spots, unit)
        held: Mask = shapely.dwithin(cores, shapely.Point(objective.at), radius + objective.radius)
        return held

    def after_move(self, unit: Model, starts: Mask, move: float) -> Mask:
        table, found = self._table, starts.copy()
        if starts.any():
            here, spots = table.coordinates[starts], table.coordinates
            near = (spots >= here.min(axis=0) - move) & (spots <= here.max(axis=0) + move)
            goals = np.flatnonzero(near.all(axis=1) & ~starts)
            goals = goals[may_end(table, goals, unit, self._rules)]
            reach = pathfinder(table, unit, self._rules).reach(here, spots[goals], limit=move)
            found[goals] = np.isfinite(reach.inches)
        return found
