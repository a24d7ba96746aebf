"""A plain NumPy bot: it takes the most damage dealt less damage taken, and closes by path.

It asks arenalos only for the legal moves, the sight and the steps. The dice, the range brackets and
the distances are its own. `fights.greedy()` is the same bot as weights, which whole games need for
their speed, and `fights.agreement` checks that the two choose alike.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import arenalos
from arenalos.moves import FEATURES, SIDES, movement_graph

HASTE = 0.25  # the damage that it gives for each MP nearer
REAR, FRONT = SIDES.index("rear"), SIDES.index("front")
CHANCES = np.array([36, 36, 36, 35, 33, 30, 26, 21, 15, 10, 6, 3, 1, 0]) / 36  # of 2d6 >= index


def expected_damage(weapons, kind, ranges, arcs, sides, base):
    """The damage of some forward weapons, for arrays of shots that have sight."""
    total = np.zeros(len(ranges))
    for weapon in weapons:
        needs = base + 2 * np.searchsorted(weapon.ranges, ranges)
        needs += (weapon.minimum - ranges + 1).clip(0)
        in_range = (ranges > 0) & (ranges <= weapon.ranges[2])
        total += weapon.damage * CHANCES[needs.clip(0, 13)] * in_range
    bears = arcs != REAR if kind == "mech" else arcs == FRONT
    return total * bears * np.where(sides == REAR, 1.5, 1)


class PlainBot:
    """The player of one `Combatant`, a Mech or a ground vehicle."""

    def __init__(self, arena, own):
        self.arena, self.own, count = arena, own, len(arena.labels)
        steps = movement_graph(arena, unit=own.unit, tons=own.tons).tocoo()
        costs = np.full((count, count), np.inf)  # [to, from], with turns free
        np.minimum.at(costs, (steps.col // 6, steps.row // 6), steps.data)
        self.ways = dijkstra(csr_array(np.nan_to_num(costs, posinf=0)))

    def scores(self, at, facing, enemies, friends):
        """The unit's moves, and its score for each. The others are each an `Enemy` at an index."""
        own = self.own
        moves = arenalos.rank_moves(
            self.arena, at, facing, own.walk, own.jump, enemies, friends=friends, unit=own.unit,
            tons=own.tons, weights=np.zeros(len(FEATURES)),
        )  # fmt: skip
        out, back, dealt, taken = moves.outgoing, moves.incoming, 0, 0
        for n, enemy in enumerate(enemies):
            base = own.gunnery + moves.attacker_modifiers + enemy.target_modifier
            shots = moves.ranges[:, n], out.arc[:, n], out.side[:, n], base + out.modifier[:, n]
            damage = expected_damage(own.weapons, own.unit.kind, *shots)
            dealt = np.maximum(dealt, damage * out.visible[:, n])
            base = enemy.gunnery + enemy.attacker_modifier + moves.target_modifiers
            shots = moves.ranges[:, n], back.arc[:, n], back.side[:, n], base + back.modifier[:, n]
            taken += expected_damage(enemy.weapons, enemy.unit.kind, *shots) * back.visible[:, n]
        path = self.ways[[enemy.at for enemy in enemies]].min(axis=0)[moves.positions]
        path = np.where(np.isfinite(path), path, moves.ranges.min(axis=1))
        return moves, dealt - taken - HASTE * path
