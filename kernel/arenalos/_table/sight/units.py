"""Units of one model or several: what they see, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COVER
from arenalos._core.positions import Position, Positions
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model import shapes
from arenalos._table.model.places import Spots
from arenalos._table.model.points import is_place
from arenalos._table.model.table import Table, checked_table, misfit, positions_of
from arenalos._table.sight.groups import between_groups
from arenalos._table.sight.kernel.records import NO_GROUP, Crowd, Figures, TableLayout
from arenalos._table.sight.layout import layout, setting
from arenalos._table.sight.plunging import plunges
from arenalos._table.sight.side import Side, stand

Places: TypeAlias = Position | Sequence[Position]
"""Where a unit stands: one position, or one for each of its models. A list of bare numbers is
always one point, and never several indices."""
Models: TypeAlias = Model | Sequence[Model] | None
"""A unit's models: one `Model` for all its places, or one for each."""

MAX_MODELS = 200


def _read(table: Table, what: str, where: object, models: object) -> tuple[Spots, list[Model]]:
    """Where each model of a unit stands, and what it is."""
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
    checked = [checked_unit(TABLES, what, kind) for kind in kinds]
    return positions_of(table, what, given).places, checked


def members(table: Table, what: str, where: object, models: object, rules: object) -> list[Side]:
    """Each model of a unit, where it stands. Every argument is checked."""
    ruling = checked_rules(TABLES, checked_table(table), rules)
    spots, kinds = _read(table, what, where, models)
    # As unlisted places, so that a model that does not fit is an error and not just absent.
    at = Positions(spots, np.zeros(len(spots), np.bool_))
    return [stand(table, what, at[n : n + 1], kind, ruling) for n, kind in enumerate(kinds)]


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
        cover: Whether it is visible, and no model that sees it has any of its models in the open.
        save_bonus: What that cover adds to its armour saves.
        modifier: The least penalty to hit among the pairs of models that see each other. Cover
            counts only where the whole unit has it.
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
    others: Places | None = None,
    other_models: Models = None,
    models_block: bool | None = None,
) -> UnitSight:
    """The sight between two units, each asked about as one.

    `others` has the places of the models of all other units, and `other_models` what they are.
    They block sight under an edition, or as `models_block` says, and never give cover.

    >>> import arenalos
    >>> table = arenalos.load("tournament")
    >>> sight = unit_sight(table, [(12, 22), (12, 27)], [(19, 22), (19, 27)])
    >>> sight.visible, sight.shooters, sight.cover
    (True, (0, 1), False)
    """
    ruling = checked_rules(TABLES, checked_table(table), rules)
    block = ruling.models_block if models_block is None else flag("models_block", models_block)
    given = {"the attacker": (origin, attacker), "the target": (to, target)}
    listed = others.tolist() if isinstance(others, np.ndarray) else others
    if others is None and other_models is not None:
        raise ArenaError("other_models describes the models at others: give their places too")
    if others is not None and not (isinstance(listed, list | tuple) and not listed):
        given["another unit"] = others, other_models
    units = [_read(table, what, *unit) for what, unit in given.items()]
    models = tuple(dict.fromkeys(model for _, kinds in units for model in kinds))

    from arenalos._table.sight import shots

    own, count = setting(table, ruling, models), int(block and len(units) > 2)
    crowds: list[Crowd] = []
    for what, (spots, kinds) in zip(given, units, strict=True):
        numbers = np.array([[models.index(model) for model in kinds]])
        groups = np.full_like(numbers, NO_GROUP if len(crowds) < 2 else 0), count
        crowds.append(shots.crowd_of(own.layout, spots[None], numbers, groups))
        for n in np.flatnonzero(~crowds[-1].placed["fits"][0])[:1]:
            raise ArenaError(misfit(table, what, spots[n], kinds[n]))
    shooting, shot_at = (shots.figures_of(own.layout, crowd) for crowd in crowds[:2])
    ranges = shots.ranges_between(own.layout, *crowds[:2])
    by_terrain = shots.shoot(own, shooting, shot_at)
    cells = shots.shoot(own, shooting, shot_at, blockers=crowds[2]) if count else by_terrain

    alone = np.zeros((1, cells.shape[1]), np.int64), np.zeros((1, cells.shape[2]), np.int64)
    whole = between_groups(
        cells, by_terrain, ranges, alone, 1, np.array(ruling.cover_penalty, np.uint8)
    )
    visible, cover = cells[0] != 0, whole.cover.item()
    seen = visible.any(axis=0)
    in_cover = seen & (~visible | (cells[0] & COVER != 0)).all(axis=0)
    ends = (crowds[0], units[0][1]), (crowds[1], units[1][1])
    from_above = (plunges(table, ruling, *ends, ranges[0]) & visible).any(axis=1)
    plunging = tuple(np.flatnonzero(from_above).tolist())
    return UnitSight(
        visible=bool(seen.any()),
        cover=cover,
        save_bonus=ruling.cover_save if cover else 0,
        modifier=whole.modifier.item(),
        range=whole.range.item(),
        shooters=tuple(np.flatnonzero(visible.any(axis=1)).tolist()),
        seen=tuple(np.flatnonzero(seen).tolist()),
        in_cover=tuple(np.flatnonzero(in_cover).tolist()),
        plunging=plunging,
        plunging_hit=int(bool(plunging) and ruling.plunging_fire == "hit"),
        plunging_penetration=int(bool(plunging) and ruling.plunging_fire == "penetration"),
    )
