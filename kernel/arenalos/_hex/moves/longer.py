"""Choosing, among the longer paths to each place and facing, those that are worth listing."""

import numpy as np

from arenalos._core.moves import (
    ALTITUDE_BIT,
    HAZARDOUS,
    HEADING,
    JUMP,
    MODE,
    NONE,
    PLACE,
    TARGET_MODIFIER,
    TRAITS,
    Array,
    trait_of,
)
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import longer, window
from arenalos._hex.moves.kernel.stepping import MP_SHIFT
from arenalos._hex.moves.paths import Paths

_MODIFIERS = 8  # a target's are from 0 to 7


def longer_moves(
    paths: Paths, movers: Array, places: Array, moves: Array
) -> tuple[Array, Array, Array, Paths]:
    """The places, moves, costs and paths that add to the cheapest `moves`. Each has its own place.

    Walks come before runs, and then the cheaper first. A path is listed unless one before it ends
    the same way with as good a target's modifier, and with no hazard that it avoids.
    """
    table, work = paths.table, paths.work
    labels = longer.longer_paths(table, movers, paths.stance, work)
    full = work[window.MARKS, labels[:, longer.STATE] >> 3] & window.FULL > 0
    ends = np.flatnonzero((labels[:, longer.MODE] != NONE) & ~full)
    state, key, _, _, mode, traits = labels[ends].T
    best_first = np.lexsort([-trait_of(traits, TARGET_MODIFIER), key >> MP_SHIFT - 1, mode])
    ends, state, traits = ends[best_first], state[best_first], traits[best_first]

    numbers = table.nodes[
        work[window.NODES, : work[window.SIZES, window.SLOTS]], net.POSITION
    ].astype(np.int64)
    on_foot, listed = table.about[net.UNIT_KIND] == net.INFANTRY, moves[moves[:, MODE] != JUMP]
    by_number = numbers.argsort()
    slots = by_number[numbers[by_number].searchsorted(places[listed[:, PLACE]])]
    cheapest = 8 * slots + (listed[:, HEADING] - 1) * (not on_foot)
    kept = _unbeaten(np.append(cheapest, state), np.append(listed[:, TRAITS], traits))
    ends = np.repeat(ends[kept[len(listed) :]], 6 if on_foot else 1)

    state, key, _, _, mode, traits = labels[ends].T
    found, own = numbers[state >> 3], np.arange(len(ends))
    traits = traits | found // len(table.positions) << ALTITUDE_BIT
    rows = np.column_stack([own, 1 + (own % 6 if on_foot else state & 7), mode, traits])
    costs = (key >> MP_SHIFT).astype(np.float64)
    return found, rows.astype(np.int32), costs, paths._replace(labels=labels, ends=ends)


def _unbeaten(states: Array, traits: Array) -> Array:
    """Whether no earlier path to the same state is as good in both modifier and hazard."""
    distinct, states = np.unique(states, return_inverse=True)
    order = np.arange(len(states))
    outcome = (
        states,
        trait_of(traits, HAZARDOUS),
        _MODIFIERS - 1 - trait_of(traits, TARGET_MODIFIER),
    )
    earliest = np.full((len(distinct), 2, _MODIFIERS), len(states))
    np.minimum.at(earliest, outcome, order)
    earliest = np.minimum.accumulate(np.minimum.accumulate(earliest, axis=1), axis=2)
    return np.asarray(earliest[outcome] == order)
