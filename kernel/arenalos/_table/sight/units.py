"""Units of one model or several: what they see, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._core.positions import Position, Positions
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model import shapes
from arenalos._table.model.points import is_place
from arenalos._table.model.table import Table, checked_table, positions_of
from arenalos._table.sight.kernel.records import Figures, Setting, TableLayout
from arenalos._table.sight.layout import layout
from arenalos._table.sight.plunging import plunges
from arenalos._table.sight.scene import scenes
from arenalos._table.sight.side import Side, stand

Places: TypeAlias = Position | Sequence[Position]
"""Where a unit stands: one position, or one for each of its models. A list of bare numbers is
always one point, and never several indices."""
Models: TypeAlias = Model | Sequence[Model] | None
"""What it is made of: one Model for all its places, or one for each."""

MAX_MODELS = 200


def members(table: Table, what: str, where: object, models: object, rules: object) -> list[Side]:
    """Each model of a unit, where it stands. Every argument is checked."""
    ruling = checked_rules(TABLES, checked_table(table), rules)
    given = where.tolist() if isinstance(where, np.ndarray) else where
    if not (isinstance(given, list | tuple) and any(map(is_place, given))):
        given = [given]
    given = shapes.listed(f"the places of {what}", given, "a list of places", 1, MAX_MODELS)
    kinds = models if isinstance(models, list | tuple) else [models] * len(given)
    if len(kinds) != len(given):
        raise ArenaError(
            f"{what} has {len(given)} places but {len(kinds)} models: give one Model for all, or "
            "one for each place"
        )
    # As unlisted places, so that a model that does not fit is an error and not just absent.
    at = Positions(positions_of(table, what, given).places, np.zeros(len(given), np.bool_))
    return [
        stand(table, what, at[n : n + 1], checked_unit(TABLES, what, kind), ruling)
        for n, kind in enumerate(kinds)
    ]


def both(
    table: Table, origin: Places, to: Places, attacker: Models, target: Models, rules: object
) -> tuple[list[Side], list[Side]]:
    """The `members` of the attacking unit, and those of its target."""
    return (
        members(table, "the attacker", origin, attacker, rules),
        members(table, "the target", to, target, rules),
    )


def _placed(attackers: list[Side], targets: list[Side]) -> tuple[TableLayout, Figures, Figures]:
    """Two units as the two sides of one game, with the layout of all their models."""
    from arenalos._table.sight.shots import place

    models = tuple(dict.fromkeys(side.model for side in attackers + targets))
    own = layout(attackers[0].table, attackers[0].rules, models)
    shooting, shot_at = (
        place(
            own,
            np.concatenate([side.spots for side in unit])[None],
            np.array([[models.index(side.model) for side in unit]]),
        )
        for unit in (attackers, targets)
    )
    return own, shooting, shot_at


def unit_ranges(attackers: list[Side], targets: list[Side]) -> NDArray[np.float64]:
    """[attacker, target]: the range between each pair of models of two units."""
    from arenalos._table.sight.shots import ranges_between

    own, shooting, shot_at = _placed(attackers, targets)
    return np.asarray(ranges_between(own, shooting.crowd, shot_at.crowd)[0])


def shooting_range(
    table: Table,
    origin: Places,
    to: Places,
    *,
    attacker: Models = None,
    target: Models = None,
    rules: TableRules | str | None = None,
) -> float:
    """The inches between the nearest bases of two units, or the ruins that they are in.

    >>> import arenalos
    >>> table = arenalos.load("tournament")
    >>> shooting_range(table, (2, 20), (10, 20))
    6.74
    >>> shooting_range(table, (8, 20), (8, 10))  # to the chapel's side, at y = 15
    4.37
    """
    return float(unit_ranges(*both(table, origin, to, attacker, target, rules)).min())


@dataclass(frozen=True, kw_only=True)
class UnitSight:
    """What one unit sees of another. The attacker takes its best line.

    Attributes:
        visible: Whether any model of the attacker sees any model of the target.
        cover: Whether it is visible, and every model seen has cover from all that see it.
        save_bonus: What that cover adds to its armour saves.
        modifier: The least penalty to hit among the pairs of models that see each other.
        range: The inches between the two units.
        shooters: The indices of the attacker's models that see the target.
        seen: The indices of the target's models that are seen.
        in_cover: Those of them that have cover from all that see them.
        plunging: The indices of the shooters that have plunging fire.
        plunging_hit: What it adds to their rolls to hit. It is not part of `modifier`.
        plunging_penetration: What it adds to their armour penetration.

    >>> import arenalos
    >>> bool(unit_sight(arenalos.load("tournament"), (2, 20), (10, 20)))
    True
    """

    visible: bool
    cover: bool
    save_bonus: int
    modifier: int
    range: float
    shooters: tuple[int, ...]
    seen: tuple[int, ...]
    in_cover: tuple[int, ...]
    plunging: tuple[int, ...] = ()
    plunging_hit: int = 0
    plunging_penetration: int = 0

    def __bool__(self) -> bool:
        return self.visible


def unit_sight(
    table: Table,
    origin: Places,
    to: Places,
    *,
    attacker: Models = None,
    target: Models = None,
    rules: TableRules | str | None = None,
) -> UnitSight:
    """The sight between two units, each asked about as one.

    >>> import arenalos
    >>> table = arenalos.load("tournament")
    >>> sight = unit_sight(table, [(12, 22), (12, 27)], [(19, 22), (19, 27)])
    >>> sight.visible, sight.shooters, sight.cover
    (True, (0, 1), False)
    """
    attackers, targets = both(table, origin, to, attacker, target, rules)

    from arenalos._table.sight.shots import shoot

    rules, (own, shooting, shot_at) = attackers[0].rules, _placed(attackers, targets)
    cells = shoot(Setting(own, scenes(table, rules, exempt=False)), shooting, shot_at)[0]
    visible = cells != 0
    seen = visible.any(axis=0)
    in_cover = seen & (~visible | (cells & COVER != 0)).all(axis=0)
    cover = bool(seen.any() and (in_cover == seen).all())
    plunging = tuple(
        row
        for row, shooter in enumerate(attackers)
        if any(plunges(shooter, targets[n], targets) for n in np.flatnonzero(visible[row]))
    )
    return UnitSight(
        visible=bool(seen.any()),
        cover=cover,
        save_bonus=rules.cover_save if cover else 0,
        modifier=min((cells[visible] >> COUNT_SHIFT).tolist(), default=0),
        range=float(unit_ranges(attackers, targets).min()),
        shooters=tuple(np.flatnonzero(visible.any(axis=1)).tolist()),
        seen=tuple(np.flatnonzero(seen).tolist()),
        in_cover=tuple(np.flatnonzero(in_cover).tolist()),
        plunging=plunging,
        plunging_hit=int(bool(plunging) and rules.plunging_fire == "hit"),
        plunging_penetration=int(bool(plunging) and rules.plunging_fire == "penetration"),
    )
