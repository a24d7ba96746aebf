"""Ranking moves on hexes for many states, in blocks that threads share out."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arenalos._base import memory
from arenalos._base.threads import run_blocks
from arenalos._base.toml import located
from arenalos._core.rules.hexes import Unit
from arenalos._hex.model.arena import layout_of
from arenalos._hex.moves import sight
from arenalos._hex.moves.flight import CEILING
from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.turn import as_points
from arenalos._hex.moves.network import in_blocks, network
from arenalos._hex.moves.rank import check_abilities, rank_in_steps
from arenalos._hex.moves.units import (
    DEFAULT_TONS,
    DEFAULT_WALK,
    LIMITS,
    cannot_start,
    check_stacking,
    checked_number,
    described,
    refuse_inches,
)
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.kernel.score import features_of, rank
from arenalos._moves.ranker import Blocks, GameQuery, Run, Turn, Turns
from arenalos._moves.sight import NO_THREATS
from arenalos._moves.values import whole_numbers

_PLACES_A_BLOCK = 20_000  # a few milliseconds
_MANY_STATES, _PLACES_A_STATE = 32, 100
_NODES_A_STATE = 1000  # about so many are built for a unit alone on a large map
_BYTES_A_MOVE = 260  # its entries, in a block and in the whole


def rank_batch_on_hexes(runs: Sequence[Run], turns: Turns) -> Blocks:
    """For each block of states: the count of each one's moves, then the rest of a `Batch`."""
    unit, units = runs[0][0].attacker, (*turns.enemy_units, *turns.friend_units)
    movers, others = _movers(runs, turns), described(units, (a.NONE,) * len(units))
    special = turns.go_prone or turns.longer_paths or turns.prone.any() or unit.kind == "vtol"
    parts, jobs = _parts(runs, movers, turns.top), []
    for query, states in runs:
        arena, count = query.arena, states.stop - states.start
        if special or in_blocks(arena, unit, query.rules, _NODES_A_STATE * count):
            jobs += [(_rank_one, query, slice(n, n + 1)) for n in range(states.start, states.stop)]
            continue
        cuts = parts[bisect_right(parts, states.start) : bisect_left(parts, states.stop)]
        ends = pairwise([states.start, *cuts, states.stop] if count else [])
        jobs += [(_rank, query, slice(*block)) for block in ends]
    ranked: list[tuple[Array, ...]] = [()] * len(jobs)

    def rank_block(n: int) -> None:
        rank_states, query, block = jobs[n]
        ranked[n] = rank_states(query, turns, movers, others, block)

    # What the blocks of one run share is built now, or each thread would build its own.
    for query, states in runs:
        if (count := states.stop - states.start) >= _MANY_STATES and not special:
            sight.expect(query, turns.enemy_units if turns.scored else (), count * _PLACES_A_STATE)
            if not in_blocks(query.arena, unit, query.rules, _NODES_A_STATE * count):
                network(query.arena, unit, query.rules)
    # Short runs are mostly Python, which threads would only slow.
    threads = runs[0][0].threads if len(movers) >= _MANY_STATES * len(runs) else 1
    run_blocks(rank_block, range(len(jobs)), threads)
    return ranked


def _movers(runs: Sequence[Run], turns: Turns) -> Array:
    """A checked row for each state, as `explore` takes them."""
    unit = runs[0][0].attacker
    refuse_inches(turns.numbers["move"])
    others = np.hstack([turns.enemies, turns.friends])
    movers = np.empty((len(others), a.OTHERS + others.shape[1]), np.int64)
    movers[:, a.START], movers[:, a.OTHERS :] = turns.at, others
    defaults = {"walk": DEFAULT_WALK, "tons": DEFAULT_TONS}
    for field, (name, limits) in enumerate(LIMITS.items(), a.FACING):
        if (given := turns.numbers[name]) is None:
            movers[:, field] = checked_number(name, defaults.get(name))
        else:
            movers[:, field] = whole_numbers(name, given, *limits)
    movers[:, a.FACING] -= 1

    check_abilities(unit, movers[:, a.JUMP_MP].any(), turns.go_prone or turns.prone.any())

    numbers, units = np.column_stack([turns.at, others]), [*turns.enemy_units, *turns.friend_units]
    ordered = np.sort(numbers, axis=1)
    shared = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != a.NONE)
    for state in np.flatnonzero(shared.any(axis=1)):
        arena = runs[bisect_right(runs, state, key=lambda run: run[1].start) - 1][0].arena
        with located(f"state {state}"):
            check_stacking(arena, numbers[state].tolist(), [unit, *units], len(turns.enemy_units))
    return movers


def _parts(runs: Sequence[Run], movers: Array, top: int) -> list[int]:
    """The states at which to cut a batch into blocks with about as many places each."""
    unit, most = (
        runs[0][0].attacker,
        max(len(layout_of(query.arena).positions) for query, _ in runs),
    )
    reach = np.maximum(1.5 * movers[:, a.WALK_MP], movers[:, a.JUMP_MP])
    places = np.minimum(3 * reach * (reach + 1) + 1, most)
    if unit.kind == "vtol":
        places *= np.minimum(reach + 1, CEILING)
    size = int(np.minimum(4 * places, top).sum()) * _BYTES_A_MOVE
    memory.require(size, f"a batch of {len(places):,} states", "Lower top, or send fewer")
    return np.flatnonzero(np.diff(places.cumsum() // _PLACES_A_BLOCK, prepend=-1)).tolist()


def _rank(
    query: GameQuery, turns: Turns, every: Array, others: Array, block: slice
) -> tuple[Array, ...]:
    arena, enemies, movers = query.arena, turns.enemy_units, every[block]
    table = tuple(network(arena, query.attacker, query.rules))
    places, moves, costs, firsts, _ = explore(table, movers, others, len(enemies), h.UPRIGHT)
    counts = np.minimum(firsts[1:, 1] - firsts[:-1, 1], turns.top)
    if np.count_nonzero(counts) < len(counts):
        state = block.start + counts.argmin()
        with located(f"state {state}"):
            raise cannot_start(arena, every.item(state, a.START), query.attacker, query.rules)
    if not turns.scored:
        return counts, places[moves[:, a.PLACE]], moves[:, a.HEADING]
    answers = sight.shots(query, enemies, places, firsts, movers)
    threats = NO_THREATS
    if turns.anticipate:
        states = zip(np.split(places, firsts[1:-1, 0]), movers.tolist(), strict=True)
        threats = np.concatenate(
            [sight.count_threats(query, own, _enemies(turns, mover)) for own, mover in states]
        )
    points, numbers, movers = as_points(table, places, movers, others)
    found = points, numbers, moves, costs, firsts, movers, answers, threats
    order, scores, facts = rank(*found, turns.weights, turns.top)
    place, facing, mode, _ = moves.take(order, axis=0).T
    features = features_of(facts, moves, costs, order)
    return counts, places[place], facing, mode, costs[order], scores, features


def _rank_one(
    query: GameQuery, turns: Turns, every: Array, others: Array, block: slice
) -> tuple[Array, ...]:
    """As `_rank`, for a block of one state that needs more than one plain search."""
    row, present = every[block.start], every[block.start] != a.NONE
    enemies, prone = _enemies(turns, row.tolist()), turns.prone.item(block.start)
    shared = query.attacker, query.rules, turns.weights, turns.anticipate
    unread = [None] * 5  # the numbers, which are in the row
    flags = prone, turns.go_prone, turns.longer_paths
    turn = Turn._make((None, enemies, (), *shared, *unread, *flags))
    with located(f"state {block.start}"):
        found = rank_in_steps(query.arena, turn, row[present], others[present[a.OTHERS :]], enemies)
    moves = found[: turns.top]
    arrays = moves.positions, moves.facings, moves.modes, moves.costs
    return np.array([len(moves)]), *arrays, moves.scores.copy(), moves.features


def _enemies(turns: Turns, mover: list[int]) -> list[tuple[Unit, list[int]]]:
    """The enemies in one state, which move like `mover` and may face any way."""
    return [
        (unit, [at, a.NONE, *mover[a.WALK_MP : a.OTHERS]])
        for unit, at in zip(turns.enemy_units, mover[a.OTHERS :], strict=False)
        if at != a.NONE
    ]
