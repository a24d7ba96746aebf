"""Each shot of some moves in full, from the same tables that scored them."""

import numpy as np

from arenalos._core.matrix.cell import VISIBLE
from arenalos._core.moves import (
    ATTACKER_MODIFIER,
    ATTACKING,
    FACED,
    HEADING,
    NONE,
    OUT,
    PLACE,
    PRONE,
    TARGET_MODIFIER,
    TRAITS,
    Array,
    View,
    trait_of,
)
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.kernel.arcs import arc_at, bearing, side_struck
from arenalos._moves.kernel.score import lean_in, modifier_in


def shots_of(view: View, moves: Array, answers: Array, way: int) -> tuple[Array, ...]:
    """The `arc`, `side`, `to_hit` and `damage` of `Shots`, given one state's moves and answers."""
    if not len(view.arms):
        return tuple(np.zeros(answers.shape, kind) for kind in ("i1", "i1", "i8", "f4"))
    answers, traits, count = answers.astype(np.int64), moves[:, TRAITS, None], view.standing
    offsets = view.enemies[0, :count, :2] - view.points[moves[:, PLACE], None, :2]
    across, down = np.moveaxis(offsets.astype(np.int64) * (1 if way == OUT else -1), 2, 0)
    attacking = view.fighters[0, 0, ATTACKING] + trait_of(traits, ATTACKER_MODIFIER)
    facing, dodging = moves[:, HEADING, None] - 1, trait_of(traits, TARGET_MODIFIER)
    unit = (facing, attacking, dodging, trait_of(traits, PRONE)), view.arms[0]
    enemies = view.fighters[0, 1 : 1 + count].T, view.arms[1 : 1 + count].T
    (attacker, arms), (target, its_arms) = (unit, enemies) if way == OUT else (enemies, unit)

    aimed, hexes = attacker[FACED] != NONE, hex_range(across, down)
    arc = arc_at(bearing(across, down), attacker[FACED]) * aimed
    seen_from, front = bearing(-across, -down), its_arms[fire.FRONT_SIDE]
    side = side_struck(seen_from, target[FACED], front, lean_in(answers)) * (target[FACED] != NONE)
    base = fire.base_of(attacker, target, modifier_in(answers), hexes)
    entry = fire.entry_of(np.where(aimed, arc, fire.ANY_ARC), base)
    damage = view.damage[fire.row_of(arms, answers & VISIBLE, hexes) + entry]
    return arc.astype("i1"), side.astype("i1"), base, (damage * fire.side_factor(side)).astype("f4")
