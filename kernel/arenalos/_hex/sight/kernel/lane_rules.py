"""The rules of `rules.py` for 32 pairs at once: `hindrance_lanes` is `hindrance_of`, and so on.

A *lane* is one of the 32 items of a vector, and holds one pair. A *mask* is a vector with -1 in the
lanes where something is true and 0 in the rest. Adding masks is the cheapest way to count, and it
counts downwards. So the vector kernels keep their counts *negated*: two points of woods are -2.
"""

from typing import NamedTuple

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.model.meeting import TINY
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED, Settings
from arenalos._hex.sight.kernel.rules import BLOCKING_FIELDS, BLOCKING_INDUSTRY, most_points
from arenalos._jit.floats import Reals, to_doubles, truncated
from arenalos._jit.forward import inline
from arenalos._jit.lanes import Lanes, maximum, minimum, narrow, where


class Eyes(NamedTuple):
    """The eyes of 32 pairs. `near` is the unit at the line's start."""

    near: Lanes
    far: Lanes
    low: Lanes
    high: Lanes
    falling: Lanes  # the mask where `near` is the higher


@inline
def eyes_of(near: Lanes, far: Lanes) -> Eyes:
    return Eyes(near, far, minimum(near, far), maximum(near, far), near > far)


@inline
def range_lanes(across: Lanes, down: Lanes) -> Lanes:
    """`grid.hex_range` for 32 offsets."""
    across, down = maximum(across, -across), maximum(down, -down)
    return across + (maximum(down - across, 0) >> 1)


@inline
def has_sight(rules: Settings, points: Lanes) -> Lanes:
    """The mask of the lines whose negated points do not block them."""
    return points > -most_points(rules) - 1


@inline
def hindrance_lanes(
    rules: Settings, points: Lanes, industry: Lanes, fields: Lanes
) -> tuple[Lanes, Lanes]:
    """The hindrance, from negated counts, and the mask of the lanes where no count blocks."""
    clear = has_sight(rules, points)
    clear &= (industry > -BLOCKING_INDUSTRY) & (fields > -BLOCKING_FIELDS)
    return (-fields >> 1) - points - industry, clear


@inline
def hex_cover_lanes(ground: Lanes, eye: Lanes) -> Lanes:
    """The mask where a hex with no floor offers cover to an eye next to it."""
    return ground == eye


@inline
def partial_cover_lanes(offered: Lanes, state: Lanes, attacker_is_higher: Lanes) -> Lanes:
    """The mask of the targets that have cover. `offered` and `attacker_is_higher` are masks."""
    tall, sheltered = (state & arrays.TALL) > 0, (state & arrays.SHELTERED) > 0
    return sheltered | (offered & tall & ~attacker_is_higher)


@inline
def wall_voxel_lanes(rules: Settings, start_eye: int, end_eyes: Lanes, t: Reals) -> Lanes:
    """`rules.wall_voxel`, in byte lanes, for eyes at level 0 or more."""
    rounding = 1 - TINY if rules.test == arrays.DIAGRAM else 0.5 + TINY
    return narrow(truncated(to_doubles(end_eyes - start_eye) * t + (start_eye + rounding)))


@inline
def in_dead_zone_lanes(top: Lanes, own_top: Lanes, eyes: Eyes, half_lead: Lanes) -> Lanes:
    """`rules.in_dead_zone` as a mask. `half_lead` is minus half of its `lead`, rounded down."""
    shades = (eyes.high > eyes.low) & (top > eyes.low) & ~(own_top > top)
    return shades & ((top - eyes.low) - (eyes.high - top) > half_lead)


@inline
def encode_lanes(hindrance: Lanes, cover: Lanes) -> Lanes:
    """The cells of shots that have sight. `cover` is a mask."""
    return (hindrance << COUNT_SHIFT) | (cover & COVER) | VISIBLE


@inline
def with_cover_lanes(cells: Lanes, cover: Lanes) -> Lanes:
    """Give `cover` to those of the cells that have sight."""
    return cells | (cells * (COVER // VISIBLE) & COVER & cover)


@inline
def _worth_lanes(rules: Settings, cell: Lanes) -> Lanes:
    cover = ((cell & COVER) > 0) & 2 * rules.cover_modifier + 1
    return where(cell == 0, 127, (cell >> COUNT_SHIFT << 1) + cover)


@inline
def pick_lanes(rules: Settings, left: Lanes, right: Lanes) -> Lanes:
    """`rules.pick` for 32 divided lines."""
    left_defends = _worth_lanes(rules, left) > _worth_lanes(rules, right)
    chosen = where(left_defends ^ -rules.attacker_picks, left, right)
    return where((left == UNRESOLVED) | (right == UNRESOLVED), UNRESOLVED, chosen)
