"""The rules that all the kernels apply, for one pair. `lane_rules.py` has them for 32 at once.

A *cell* is the byte that a matrix holds for one shot: see `_core/matrix/cell.py`.
"""

import math
from typing import Any

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.model.meeting import TINY
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Settings, Voxels
from arenalos._jit.forward import inline

BLOCKING_INDUSTRY = 3
BLOCKING_FIELDS = 6
BLOCKING_INSIDE = 3  # hexes and levels between two units in one building

# What can give partial cover.
NO_COVER, COVER_GROUND, COVER_FLOOR, COVER_WALL, COVER_ROOF = range(5)


# ---- How much blocks, and how much the rest hinders.


@inline
def most_points(rules: Settings) -> int:
    """The most points of woods and smoke that a line survives."""
    return rules.blocking_points - 1


@inline
def hindrance_of(rules: Settings, points: int, industry: int, fields: int) -> int:
    """The hindrance, or -1 if any count blocks."""
    if points > most_points(rules) or industry >= BLOCKING_INDUSTRY or fields >= BLOCKING_FIELDS:
        return -1
    return points + industry + (fields >> 1)


# ---- Partial cover.


@inline
def hex_cover(voxels: Voxels, address: int, half: int, ground: int, eye: int) -> int:
    """What a hex next to the target offers it: ground or a floor, exactly at its eye."""
    if ground == eye:
        return COVER_GROUND
    return COVER_FLOOR if arrays.has_floor(voxels, address, half, eye, eye) else NO_COVER


@inline
def wall_cover(flags: int) -> int:
    """What a wall crossed on a side of the target's hex offers, from its flags at that eye."""
    return COVER_WALL if flags & arrays.WALL_TOP else NO_COVER


@inline
def partial_cover(offered: int, state: int, attacker_eye: int, target_eye: int) -> int:
    """The cover of a target in this `state`, given what the hex or wall before it has `offered`."""
    if state & arrays.SHELTERED:
        return COVER_ROOF
    return offered if state & arrays.TALL and attacker_eye <= target_eye else NO_COVER


@inline
def wades(state: Any) -> Any:
    """Whether a target has the wading modifier in place of that for cover. It takes arrays too."""
    return state & (arrays.TALL | arrays.WET | arrays.SUBMERGED) == arrays.TALL | arrays.WET


@inline
def modifier_of(rules: Settings, units: arrays.Ints, target: int, cell: int) -> int:
    """The whole modifier of a shot with this cell, at the unit in row `target` of `units`."""
    wading = wades(units[target, arrays.STATE])
    added = rules.wading_modifier if wading else rules.cover_modifier * (cell & COVER != 0)
    return ((cell >> COUNT_SHIFT) + units[target, arrays.OWN_MODIFIER] + added) * (cell & VISIBLE)


# ---- Walls under the sloping tests.


@inline
def wall_voxel(rules: Settings, start_eye: int, end_eye: int, t: float) -> int:
    """The voxel in which the diagram or the ray meets a wall, `t` of the way along the line."""
    height = start_eye + (end_eye - start_eye) * t
    return (
        math.ceil(height - TINY)
        if rules.test == arrays.DIAGRAM
        else math.floor(height + 0.5 + TINY)
    )


# ---- Dead zones.


@inline
def in_dead_zone(top: int, own_top: int, low: int, high: int, lead: int) -> bool:
    """Whether `top`, the highest ground on the line, shades the lower unit.

    `own_top` is that of the higher unit's hex, and `low` and `high` are the eyes. `lead` is the
    top's range from the higher unit, less its range from the lower.
    """
    return low < high and low < top and own_top <= top and 2 * (2 * top - low - high) + lead > 0


# ---- Cells.


@inline
def encode(hindrance: int, cover: int) -> int:
    """The cell of a shot that has sight."""
    return VISIBLE | COVER * (cover > 0) | hindrance << COUNT_SHIFT


@inline
def _worth(rules: Settings, cell: int) -> int:
    """What a side of a divided line is worth to the defender. Cover breaks a tie."""
    if cell == 0:
        return 127
    return 2 * (cell >> COUNT_SHIFT) + (2 * rules.cover_modifier + 1) * (cell & COVER > 0)


@inline
def pick(rules: Settings, left: int, right: int) -> int:
    """Of the cells for the two sides of a divided line, the one that is played."""
    if left == UNRESOLVED or right == UNRESOLVED:
        return UNRESOLVED
    left_defends = _worth(rules, left) > _worth(rules, right)
    return left if left_defends != (rules.attacker_picks > 0) else right
