"""The shots between each unit's destinations and its enemies. One trace answers both ways."""

from typing import Any

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Settings, Voxels
from arenalos._hex.kernel.exact.pair import Scratch, pair_of
from arenalos._hex.kernel.exact.trace import trace
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE


@inline
def _with_modifier(cell: int, target: Ints, rules: Settings, for_wading: int) -> int:
    """A cell whose count is the whole modifier. Wading takes the place of other cover."""
    wading = target[a.STATE] & (a.TALL | a.WET | a.SUBMERGED) == a.TALL | a.WET
    more = for_wading if wading else rules.cover_modifier * (cell & COVER != 0)
    return cell + ((cell & VISIBLE) * (target[a.OWN_MODIFIER] + more) << COUNT_SHIFT)


@kernel
def trace_both_ways(
    sight: tuple[Any, ...], places: Ints, enemies: Ints, firsts: Any, slots: Any, answers: Any
) -> int:
    """Trace each of `answers` [out or back, slot, place] that is not 0, and count them.

    `sight` is the voxels, settings and scratch as plain tuples, which Numba takes in quickly, and
    the modifier for wading. `places` and `enemies` are arrays of units. Mover `n` has the places
    from `firsts[n, 0]` on, and the `n`th run of enemies, with one for each of `slots`.
    """
    voxels, rules, scratch = Voxels(*sight[0]), Settings(*sight[1]), Scratch(*sight[2])
    traced = 0
    for n in range(len(firsts) - 1):
        for number in range(len(slots)):
            enemy, slot = enemies[n * len(slots) + number], slots[number]
            for place in range(firsts[n, 0], firsts[n + 1, 0]):
                if not answers[0, slot, place] | answers[1, slot, place]:
                    continue
                own = places[place]
                swap = own[a.EYE] > enemy[a.EYE]
                low, high = (enemy, own) if swap else (own, enemy)
                up, down = trace(voxels, rules, pair_of(voxels, low, high), scratch)
                out, back = (down, up) if swap else (up, down)
                answers[0, slot, place] = _with_modifier(out, enemy, rules, sight[3])
                answers[1, slot, place] = _with_modifier(back, own, rules, sight[3])
                traced += 1
    return traced
