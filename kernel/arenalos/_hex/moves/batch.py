"""Ranking moves on hexes for many states, in blocks that threads share out."""

from itertools import pairwise

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.threads import run_blocks
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves import sight
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.network import network
from arenalos._hex.moves.rank import (
    DEFAULT_TONS,
    DEFAULT_WALK,
    LIMITS,
    checked_number,
    clash,
    refuse_inches,
)
from arenalos._io import memory
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import features_of, rank
from arenalos._ranking.ranker import GameQuery, Turns
from arenalos._ranking.sight import NO_THREATS
from arenalos._ranking.values import whole_numbers

_PLACES_A_BLOCK = 20_000  # a few milliseconds
_BYTES_A_MOVE = 200  # its entries, in a block and in the whole


def rank_batch_on_hexes(query: GameQuery, turns: Turns) -> list[tuple[Array, ...]]:
    """For each block of states: the count of each one's moves, then the rest of a `Batch`."""
    movers = _movers(query.arena, turns)
    blocks = _blocks(query.arena, movers, turns.top)
    for enemy in set(turns.enemy_units):  # now, or each thread would trace its own
        sight.matrices(query, enemy)
    ranked: list[tuple[Array, ...]] = [()] * len(blocks)

    def rank_block(n: int) -> None:
        ranked[n] = _rank(query, turns, movers[blocks[n]])

    run_blocks(rank_block, range(len(blocks)), query.threads)
    return ranked


def _movers(arena: HexArena, turns: Turns) -> Array:
    """A checked row for each state, as `explore` takes them."""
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

    units = np.column_stack([turns.at, others])
    ordered = np.sort(units, axis=1)
    shared = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != a.NONE)
    if shared.any():
        state = shared.any(axis=1).argmax()
        both = clash(arena, units[state].tolist(), len(turns.enemy_units))
        raise ArenaError(f"state {state}: {both}")
    return movers


def _blocks(arena: HexArena, movers: Array, top: int) -> list[slice]:
    """Runs of states with about as many places each."""
    reach = np.maximum(1.5 * movers[:, a.WALK_MP], movers[:, a.JUMP_MP])
    places = np.minimum(3 * reach * (reach + 1) + 1, len(network(arena).node_of))
    size = int(np.minimum(4 * places, top).sum()) * _BYTES_A_MOVE
    memory.require(size, f"a batch of {len(places):,} states", "Lower top, or send fewer")
    starts = np.flatnonzero(np.diff(places.cumsum() // _PLACES_A_BLOCK, prepend=-1)).tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(movers)])]


def _rank(query: GameQuery, turns: Turns, movers: Array) -> tuple[Array, ...]:
    arena, enemies = query.arena, turns.enemy_units
    places, moves, costs, firsts, _ = explore(*network(arena), movers, len(enemies))
    answers = sight.shots(query, enemies, places, firsts, movers)
    threats = NO_THREATS
    if turns.anticipate:
        states = zip(np.split(places, firsts[1:-1, 0]), movers.tolist(), strict=True)
        threats = np.concatenate([_threats(query, turns, *state) for state in states])
    found = sight.points(arena), places, moves, costs, firsts, movers, answers, threats
    order, scores, facts = rank(*found, turns.weights, turns.top)
    place, facing, mode = moves[order].T
    counts = np.minimum(np.diff(firsts[:, 1]), turns.top)
    features = features_of(facts, moves, costs, order)
    return counts, places[place], facing, mode, costs[order], scores, features


def _threats(query: GameQuery, turns: Turns, places: Array, mover: list[int]) -> Array:
    """The threats in one state, whose enemies move like `mover` and may face any way."""
    enemies = [
        (unit, [at, a.NONE, *mover[a.WALK_MP : a.OTHERS]])
        for unit, at in zip(turns.enemy_units, mover[a.OTHERS :], strict=False)
        if at != a.NONE
    ]
    return sight.count_threats(query, places, enemies)
