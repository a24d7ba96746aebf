"""From counts to cells, for one pair and for 32 at once."""

from __future__ import annotations

from arenalos._hex.kernel.arrays import UNRESOLVED, Settings
from arenalos._hex.kernel.jit import inline
from arenalos._jit.lanes import Lanes, where
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE

BLOCKING_INDUSTRY = 3
BLOCKING_FIELDS = 6
BLOCKING_INSIDE = 3  # hexes and levels between two units in one building


@inline
def hindrance_of(rules: Settings, points: int, industry: int, fields: int) -> int:
    """The hindrance, or -1 if any count blocks."""
    if (
        points >= rules.blocking_points
        or industry >= BLOCKING_INDUSTRY
        or fields >= BLOCKING_FIELDS
    ):
        return -1
    return points + industry + (fields >> 1)


@inline
def encode(hindrance: int, cover: int) -> int:
    return VISIBLE | COVER * cover | hindrance << COUNT_SHIFT


@inline
def _worth(rules: Settings, cell: int) -> int:
    """What a side of a divided line is worth to the defender. Cover breaks a tie."""
    if cell == 0:
        return 127
    return 2 * (cell >> COUNT_SHIFT) + (2 * rules.cover_modifier + 1) * (cell & COVER > 0)


@inline
def pick(rules: Settings, left: int, right: int) -> int:
    """The side of a divided line that is played."""
    if left == UNRESOLVED or right == UNRESOLVED:
        return UNRESOLVED
    left_defends = _worth(rules, left) > _worth(rules, right)
    return left if left_defends != (rules.attacker_picks > 0) else right


@inline
def encode_lanes(visible: Lanes, hindrance: Lanes, cover: Lanes, doubt: Lanes) -> Lanes:
    cell = (hindrance << COUNT_SHIFT) | (cover & COVER) | VISIBLE
    return where(doubt, UNRESOLVED, cell & visible)


@inline
def _worth_lanes(rules: Settings, cell: Lanes) -> Lanes:
    cover = ((cell & COVER) > 0) & (2 * rules.cover_modifier + 1)
    return where(cell == 0, 127, ((cell >> COUNT_SHIFT) << 1) + cover)


@inline
def pick_lanes(rules: Settings, left: Lanes, right: Lanes) -> Lanes:
    left_defends = _worth_lanes(rules, left) > _worth_lanes(rules, right)
    chosen = where(left_defends ^ -rules.attacker_picks, left, right)
    return where((left == UNRESOLVED) | (right == UNRESOLVED), UNRESOLVED, chosen)
