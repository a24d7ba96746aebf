"""The rules that the tracer and the sweep share, each for one pair and then for 32 at once.

In lanes a true mask is -1, so adding masks counts downwards: those counts are negated.
"""

import math
from typing import Any, NamedTuple

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Settings, Voxels
from arenalos._hex.sight.kernel.walls import TINY
from arenalos._jit.floats import Reals, to_doubles, truncated
from arenalos._jit.forward import inline
from arenalos._jit.lanes import Lanes, maximum, minimum, narrow, where

BLOCKING_INDUSTRY = 3
BLOCKING_FIELDS = 6
BLOCKING_INSIDE = 3  # hexes and levels between two units in one building

# What can give partial cover.
NO_COVER, COVER_GROUND, COVER_FLOOR, COVER_WALL, COVER_ROOF = range(5)


class Eyes(NamedTuple):
    """Those of 32 pairs. `near` is the unit at the line's start."""

    near: Lanes
    far: Lanes
    low: Lanes
    high: Lanes
    falling: Lanes  # the mask where `near` is the higher


@inline
def eyes_of(near: Lanes, far: Lanes) -> Eyes:
    return Eyes(near, far, minimum(near, far), maximum(near, far), near > far)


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


@inline
def hindrance_lanes(
    rules: Settings, points: Lanes, industry: Lanes, fields: Lanes
) -> tuple[Lanes, Lanes]:
    """From negated counts: the hindrance, and the mask where no count blocks."""
    clear = points > -most_points(rules) - 1
    clear &= (industry > -BLOCKING_INDUSTRY) & (fields > -BLOCKING_FIELDS)
    return (-fields >> 1) - points - industry, clear


# ---- Partial cover.


@inline
def hex_cover(voxels: Voxels, address: int, half: int, ground: int, eye: int) -> int:
    """What a hex next to the target offers it: ground or a floor, exactly at its eye."""
    if ground == eye:
        return COVER_GROUND
    return COVER_FLOOR if a.has_floor(voxels, address, half, eye, eye) else NO_COVER


@inline
def hex_cover_lanes(ground: Lanes, eye: Lanes) -> Lanes:
    """The mask where a hex with no floor offers cover."""
    return ground == eye


@inline
def wall_cover(flags: int) -> int:
    """What a wall crossed on a side of the target's hex offers, from its flags at that eye."""
    return COVER_WALL if flags & a.WALL_TOP else NO_COVER


@inline
def partial_cover(offered: int, state: int, attacker_eye: int, target_eye: int) -> int:
    """The cover that a target in this `state` has, given what is `offered`."""
    if state & a.SHELTERED:
        return COVER_ROOF
    return offered if state & a.TALL and attacker_eye <= target_eye else NO_COVER


@inline
def partial_cover_lanes(offered: Lanes, state: Lanes, attacker_is_higher: Lanes) -> Lanes:
    tall, sheltered = (state & a.TALL) > 0, (state & a.SHELTERED) > 0
    return sheltered | (offered & tall & ~attacker_is_higher)


def wades(state: Any) -> Any:
    """Whether a target has the wading modifier in place of that for cover. NumPy can run it too."""
    return state & (a.TALL | a.WET | a.SUBMERGED) == a.TALL | a.WET


is_wading = inline(wades)


# ---- Walls under the sloping tests.


@inline
def wall_voxel(rules: Settings, start_eye: int, end_eye: int, t: float) -> int:
    """The voxel in which the diagram or the ray meets a wall, `t` of the way along the line."""
    height = start_eye + (end_eye - start_eye) * t
    return math.ceil(height - TINY) if rules.test == a.DIAGRAM else math.floor(height + 0.5 + TINY)


@inline
def wall_voxel_lanes(rules: Settings, start_eye: int, end_eyes: Lanes, t: Reals) -> Lanes:
    """As bytes, for eyes of 0 or more."""
    rounding = 1 - TINY if rules.test == a.DIAGRAM else 0.5 + TINY
    return narrow(truncated(to_doubles(end_eyes - start_eye) * t + (start_eye + rounding)))


# ---- Dead zones. `lead` is the top's distance to the higher unit, less that to the lower.


@inline
def in_dead_zone(top: int, own_top: int, low: int, high: int, lead: int) -> bool:
    """Whether the highest ground on the line shades the lower unit. `own_top` is the higher's."""
    return low < high and low < top and own_top <= top and 2 * (2 * top - low - high) + lead > 0


@inline
def in_dead_zone_lanes(top: Lanes, own_top: Lanes, eyes: Eyes, half_lead: Lanes) -> Lanes:
    """`half_lead` is -lead / 2, rounded down."""
    shades = (eyes.high > eyes.low) & (top > eyes.low) & ~(own_top > top)
    return shades & ((top - eyes.low) - (eyes.high - top) > half_lead)


# ---- Cells.


@inline
def encode(hindrance: int, cover: int) -> int:
    return VISIBLE | COVER * (cover > 0) | hindrance << COUNT_SHIFT


@inline
def encode_lanes(hindrance: Lanes, cover: Lanes) -> Lanes:
    return (hindrance << COUNT_SHIFT) | (cover & COVER) | VISIBLE


@inline
def with_cover_lanes(cells: Lanes, cover: Lanes) -> Lanes:
    """Give `cover` to those of the cells that have sight."""
    return cells | (cells * (COVER // VISIBLE) & COVER & cover)


@inline
def _worth(rules: Settings, cell: int) -> int:
    """What a side of a divided line is worth to the defender. Cover breaks a tie."""
    if cell == 0:
        return 127
    return 2 * (cell >> COUNT_SHIFT) + (2 * rules.cover_modifier + 1) * (cell & COVER > 0)


@inline
def _worth_lanes(rules: Settings, cell: Lanes) -> Lanes:
    cover = ((cell & COVER) > 0) & 2 * rules.cover_modifier + 1
    return where(cell == 0, 127, (cell >> COUNT_SHIFT << 1) + cover)


@inline
def pick(rules: Settings, left: int, right: int) -> int:
    """The side of a divided line that is played."""
    if left == UNRESOLVED or right == UNRESOLVED:
        return UNRESOLVED
    left_defends = _worth(rules, left) > _worth(rules, right)
    return left if left_defends != (rules.attacker_picks > 0) else right


@inline
def pick_lanes(rules: Settings, left: Lanes, right: Lanes) -> Lanes:
    left_defends = _worth_lanes(rules, left) > _worth_lanes(rules, right)
    chosen = where(left_defends ^ -rules.attacker_picks, left, right)
    return where((left == UNRESOLVED) | (right == UNRESOLVED), UNRESOLVED, chosen)
