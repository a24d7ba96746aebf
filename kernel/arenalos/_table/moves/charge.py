"""Charges, the reactions to them, and the inches that a forest takes off a move."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from arenalos._core.positions import Position
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model import places, shapes
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table, areas_of, checked_table, positions_of, title_of
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.obstacles import clearance
from arenalos._table.moves.routes import nearest
from arenalos._table.moves.standing import engaging
from arenalos._table.sight.side import Side, Volume, extent
from arenalos._table.sight.units import Models, Places, both, members, unit_ranges

_SPACING = 0.2  # between the places tried round a base or a ruin, besides the nearest
_ALONG_A_HULL = 9  # the starts tried along a hull or an oval


@dataclass(frozen=True)
class Reaction:
    """What a charged unit may choose.

    Attributes:
        name: "Hold Steady" or "Set to Defend".
        overwatch: The roll on which its overwatch hits, or None if it fires none.
        fight_bonus: What it adds to its hit rolls in the fight.

    >>> Reaction("Hold Steady", 5, 0).overwatch
    5
    """

    name: str
    overwatch: int | None
    fight_bonus: int


@dataclass(frozen=True, kw_only=True)
class Charge:
    """The shortest charge from one unit to another. Printing it gives the reasons.

    Attributes:
        distance: The inches needed, with the climbs and the forest's. It is infinite if the
            charger has nowhere to end.
        roll: The least roll of two dice that covers it. Above 12, the charge cannot be made.
        chance: The probability of such a roll.
        climb: The inches spent going up and down.
        forest: The inches lost to a forest.
        path: The points (x, y, z) at which the centre of the base starts, turns and ends. Under
            the club's rules a hull or an oval is followed by its leading end, half its width in
            from the edge.
        reactions: What the charged unit may choose, if it is in a ruin or a forest.

    >>> import arenalos
    >>> print(charge(arenalos.load("tournament"), (2, 20), (10, 20)))
    2,20@0 -> 10,20@0: a charge of 7 (58%), for 6.74 inches
      6.74 inches on the level
    """

    attacker: str
    target: str
    distance: float
    roll: int
    chance: float
    climb: float
    forest: float
    path: tuple[tuple[float, ...], ...]
    reactions: tuple[Reaction, ...]
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        need = f"a charge of {self.roll} ({self.chance:.0%}), for {self.distance:.2f} inches"
        need = need if self.path else "no charge can be made"
        return "\n  ".join([f"{self.attacker} -> {self.target}: {need}", *self.reasons])


def _reactions(unit: list[Side]) -> tuple[Reaction, ...]:
    """What a charged unit may choose, given where its models stand."""
    sheltered = all(side.pieces("ruin") or side.pieces("forest") for side in unit)
    if sheltered and unit[0].rules.charge_reactions:
        return Reaction("Hold Steady", 5, 0), Reaction("Set to Defend", None, 1)
    return ()


def reactions(
    table: Table, at: Places, *, model: Models = None, rules: TableRules | str | None = None
) -> tuple[Reaction, ...]:
    """The choices that terrain gives a charged unit whose every model is in a ruin or a forest.

    >>> import arenalos
    >>> [choice.name for choice in reactions(arenalos.load("tournament"), (24, 6))]
    ['Hold Steady', 'Set to Defend']
    """
    return _reactions(members(table, "the model", at, model, rules))


def movement_lost(
    table: Table,
    path: Sequence[Position] | Spots,
    *,
    model: Model | None = None,
    rules: TableRules | str | None = None,
) -> float:
    """The inches taken off a move, advance, fall back or charge along `path`, two or more places.

    They are lost once, if the base touches a forest anywhere and the model does not fly.

    >>> import arenalos
    >>> movement_lost(arenalos.load("tournament"), [(17, 6), (22, 6)])
    2.0
    """
    ruling = checked_rules(TABLES, checked_table(table), rules)
    mover = checked_unit(TABLES, "the model", model)
    given = shapes.listed("path", path, "two or more places", 2, shapes.MAX_POINTS)
    spots = positions_of(table, "path", given).places
    return ruling.forest_slows if _touches_forest(table, spots, mover) and not mover.flies else 0.0


def _touches_forest(table: Table, path: Spots, model: Model) -> bool:
    """Whether the base touches a forest anywhere along a path of two or more spots."""
    cores, radius = places.footprints(path, model, SKIN)
    swept = shapely.convex_hull(shapely.union(cores[:-1], cores[1:]))
    forests = areas_of(table).shapes[areas_of(table).kinds == "forest"]
    return bool(shapely.dwithin(swept[:, None], forests, radius).any())


def charge(
    table: Table,
    origin: Places,
    to: Places,
    *,
    attacker: Models = None,
    target: Models = None,
    rules: TableRules | str | None = None,
) -> Charge:
    """The shortest charge that brings a model of one unit within engagement range of the other.

    >>> import arenalos
    >>> table = arenalos.load("tournament")
    >>> into_the_wood = charge(table, (24, 16.26), (24, 8))
    >>> into_the_wood.roll, into_the_wood.forest
    (9, 2.0)
    """
    attackers, targets = both(table, origin, to, attacker, target, rules)
    choices = _reactions(targets)
    gaps = unit_ranges(attackers, targets).ravel().tolist()
    pairs = [
        (gap, *ends) for gap, ends in zip(gaps, itertools.product(attackers, targets), strict=True)
    ]
    pairs.sort(key=lambda pair: pair[0])
    best = _charge(*pairs[0][1:], choices)
    engaged = math.hypot(attackers[0].rules.engagement_range, attackers[0].rules.engagement_height)
    for gap, mine, theirs in pairs[1:]:
        if gap - engaged < best.distance:
            best = min(best, _charge(mine, theirs, choices), key=lambda found: found.distance)
    return best


def _charge(mine: Side, theirs: Side, choices: tuple[Reaction, ...]) -> Charge:
    """The shortest charge by one model at another, whose unit has these `choices`."""
    rules = mine.rules
    starts_in_forest = mine.proxy[0] < 0 and _touches_forest(
        mine.table, mine.spots[[0, 0]], mine.model
    )
    # The club measures to contact, and takes off any engagement range. So do ruins that stand in.
    to_contact = not rules.engagement_height or bool(max(mine.proxy[0], theirs.proxy[0]) >= 0)
    starts, goals = _ends(mine, theirs) if to_contact else (mine.spots, engaging(mine, theirs))
    if not len(goals):
        return _no_charge(mine, theirs, "it has nowhere to end within engagement range")
    reach = nearest(
        mine.table,
        mine.model,
        rules,
        starts,
        goals,
        through={int(mine.proxy[0]), int(theirs.proxy[0])} - {-1},
        slowed=bool(starts_in_forest or mine.pieces("forest") or theirs.pieces("forest")),
    )
    goal = int(reach.inches.argmin())
    path, inches = reach.path(goal), float(reach.inches[goal])
    if math.isinf(inches):
        return _no_charge(mine, theirs, "it has no way to get there")
    forest = rules.forest_slows if reach.slowed[goal] else 0.0
    level = float(np.hypot(*np.diff(path[:, :2], axis=0).T).sum())
    climb = round(max(inches - forest - level, 0.0), 6)
    distance = round(max(inches - forest - rules.engagement_range * to_contact, 0.0) + forest, 6)
    roll = max(math.ceil(distance - SKIN), 2)

    def reasons() -> Iterator[str]:
        for side, way in (mine, "from"), (theirs, "to"):
            if side.proxy[0] >= 0:
                yield f"measured {way} the nearest point of {title_of(side.table, side.proxy[0])}"
        yield f"{level:.2f} inches on the level" + (", going round" if len(path) > 2 else "")
        if climb:
            yield f"{climb:.2f} inches up and down"
        if forest:
            yield f"{forest:g} inches lost to a forest"
        if not to_contact:
            across, up = rules.engagement_range, rules.engagement_height
            end = places.labels(path[-1:].round(2))[0]
            yield f"it ends at {end}, in engagement range ({across:g} across, {up:g} up or down)"
        elif rules.engagement_range:
            yield f"less {rules.engagement_range:g} for engagement range"
        if choices:
            yield f"the target may {' or '.join(choice.name for choice in choices)}"

    return Charge(
        attacker=places.labels(mine.spots)[0],
        target=places.labels(theirs.spots)[0],
        distance=distance,
        roll=roll,
        chance=sum(a + b >= roll for a in range(1, 7) for b in range(1, 7)) / 36,
        climb=climb,
        forest=forest,
        path=tuple(map(tuple, path.round(6).tolist())),
        reactions=choices,
        reasons=tuple(reasons()),
    )


def _no_charge(mine: Side, theirs: Side, reason: str) -> Charge:
    """The answer for a charge that cannot be made."""
    return Charge(
        attacker=places.labels(mine.spots)[0],
        target=places.labels(theirs.spots)[0],
        distance=math.inf,
        roll=13,
        chance=0.0,
        climb=0.0,
        forest=0.0,
        path=(),
        reactions=(),
        reasons=(reason,),
    )


def _ends(mine: Side, theirs: Side) -> tuple[Spots, Spots]:
    """Where the centre of the charger may start, and where it would touch its target."""
    start, end, radius = extent(mine), extent(theirs), clearance(mine.model)
    near, far = shapely.get_coordinates(shapely.shortest_line(start.shape, end.shape))
    heading = (far - near) / max(math.dist(near, far), 1e-12)
    across = max(math.dist(near, far) - start.radius - end.radius, 0.0)
    starts = mine.spots[:, :2]
    if mine.proxy[0] >= 0:  # from within the ruin, with its base at the edge
        starts = np.array([near - heading * radius, *_points_round(start.shape, -radius)])
    elif not mine.model.is_round:  # from within the hull, so its nose cannot reach through a solid
        corners = places.hull_corners(mine.model, radius)
        spine = np.linspace(corners[0], corners[len(corners) // 2], _ALONG_A_HULL)
        starts = np.array([near - heading * radius, *(starts + spine)])
    goals = np.array([starts[0] + heading * across, *_points_round(end.shape, end.radius + radius)])
    width, depth = mine.table.size
    on_table = (goals.min(axis=1) >= 0) & (goals[:, 0] <= width) & (goals[:, 1] <= depth)
    on_table[0] = True
    return _raised(starts, mine, end), _raised(goals[on_table], theirs, start)


def _points_round(shape: Any, distance: float) -> Spots:
    """Points all round `shape`, that far outside it."""
    edge = shape.buffer(distance, quad_segs=32).boundary
    if edge.is_empty:
        return np.empty((0, 2))
    count = int(min(edge.length / _SPACING, 400)) + 8
    shares = np.arange(count) / count
    return shapely.get_coordinates(shapely.line_interpolate_point(edge, shares, normalized=True))


def _raised(points: Spots, side: Side, other: Volume) -> Spots:
    """`points` at the height of the model. A ruin offers its foot, and the other's own height."""
    heights = {float(side.spots[0, 2])}
    if side.proxy[0] >= 0:
        heights = {0.0, min(other.bottom, extent(side).top)}
    return np.concatenate([np.insert(points, 2, z, axis=1) for z in sorted(heights)])
