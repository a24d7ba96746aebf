"""Many game states at once: arrays in, arrays out."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.threads import run_blocks, thread_count
from arenalos._hex.moves import rank as hexes
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.network import network
from arenalos._io import memory
from arenalos._io.toml import located
from arenalos._moves.rank import game, rank_moves
from arenalos._ranking import sight
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import features_of, rank
from arenalos._ranking.values import Enemy, Weights, checked_weights, listed

_PLACES_A_BLOCK = 20_000  # a few milliseconds
_BYTES_A_MOVE = 200  # its entries, in a block and in the whole


class Batch(NamedTuple):
    """The moves of many states, end to end, each state's best first. The arrays are as in `Moves`.

    Those of state `n` are `first[n]:first[n + 1]`. A unit can always stand, so with `top=1` entry
    `n` of each array is state `n`'s.
    """

    first: NDArray[np.int64]
    positions: NDArray[np.int64]
    facings: NDArray[np.int32]
    modes: NDArray[np.int32]
    costs: NDArray[np.float64]
    scores: NDArray[np.float32]
    features: NDArray[np.float32]


_EMPTY = (
    *(np.empty(0, kind) for kind in ("i8", "i8", "i4", "i4", "f8", "f4")),
    np.empty((0, a.FEATURE_COUNT), "f4"),
)


def rank_batch(
    arena: Any,
    at: Any,
    *,
    facing: Any = 1,
    walk: Any = None,
    jump: Any = 0,
    enemies: Any = None,
    move: Any = None,
    friends: Any = None,
    unit: Any = None,
    enemy_units: Any = None,
    tons: Any = None,
    rules: Any = None,
    weights: Weights = None,
    anticipate: bool = False,
    top: int | None = 1,
    threads: int | None = None,
) -> Batch:
    """`rank_moves` for many states of one arena, with the same answers.

    Args:
        at: [state]: labels or indices.
        facing, walk, jump, move, tons: Each one number, or one for each state.
        enemies, friends: [state, unit]: labels or indices, with -1 where a state has fewer.
        enemy_units: The `Unit` or `Model` for each column of `enemies`.
        top: How many moves to keep of each state, or None for all.
        threads: The most threads to use. By default one for each core.

    >>> import arenalos
    >>> arena = arenalos.load("factory")
    >>> best = rank_batch(arena, ["0107", "0801"], facing=[3, 5], enemies=[["0801"], ["0107"]])
    >>> alone = arenalos.rank_moves(arena, "0107", facing=3, enemies=["0801"])
    >>> arena.labels[best.positions[0]] == alone[0].label
    True
    """
    on_hexes, threads = game(arena) == "hex", thread_count(threads)
    keep = a.EVERY if top is None else whole_number("top", top, 1, a.EVERY)
    tastes, ahead = checked_weights(weights), flag("anticipate", anticipate)
    starts = _positions(arena, "at", at, None)
    foes = _positions(arena, "enemies", enemies, len(starts))
    allies = _positions(arena, "friends", friends, len(starts))
    kinds = [None] * foes.shape[1] if enemy_units is None else listed("enemy_units", enemy_units)
    if len(kinds) != foes.shape[1]:
        raise ArenaError(f"enemy_units needs one unit for each of the {foes.shape[1]} enemies")
    given = {"facing": facing, "walk": walk, "jump": jump, "tons": tons, "move": move}
    numbers = {name: _each(name, value, len(starts)) for name, value in given.items()}

    if on_hexes:
        if move is not None:
            raise ArenaError("move is in inches, for a table. On hexes, give walk and jump")
        job = _HexJob(arena, starts, numbers, foes, allies, unit, kinds, rules)
        blocks = job.blocks(keep)
        parts: list[Any] = [None] * len(blocks)

        def work(n: int) -> None:
            parts[n] = job.rank(blocks[n], tastes, ahead, keep)

        run_blocks(work, range(len(blocks)), threads)
    else:
        parts = []
        for n, start in enumerate(starts.tolist()):
            theirs = zip(foes[n].tolist(), kinds, strict=True)
            with located(f"state {n}"):
                moves = rank_moves(
                    arena,
                    start,
                    enemies=[Enemy(spot, kind) for spot, kind in theirs if spot != a.NONE],
                    friends=allies[n][allies[n] != a.NONE],
                    unit=unit,
                    rules=rules,
                    weights=tastes,
                    anticipate=ahead,
                    **{name: each.item(n) for name, each in numbers.items() if each is not None},
                )[:keep]
            arrays = moves.positions, moves.facings, moves.modes, moves.costs
            parts.append(([len(moves)], *arrays, moves.scores.copy(), moves.features))
    counts, *joined = (np.concatenate(column) for column in zip(_EMPTY, *parts, strict=True))
    return Batch(np.concatenate([[0], counts.cumsum()]), *joined)


class _HexJob:
    """The states as checked arrays, with everything that the threads share already built."""

    def __init__(
        self,
        arena: Any,
        starts: Array,
        numbers: dict[str, Any],
        foes: Array,
        allies: Array,
        unit: Any,
        kinds: Sequence[Any],
        rules: Any,
    ) -> None:
        self.arena, others = arena, np.hstack([foes, allies])
        self.unit, self.rules = hexes.checked_unit("unit", unit), hexes.checked_rules(arena, rules)
        self.units = [hexes.checked_unit("each of enemy_units", kind) for kind in kinds]
        self.kinds: hexes.Kinds = {}
        for slot, kind in enumerate(self.units):
            self.kinds.setdefault(kind, []).append(slot)
        defaults = {"walk": hexes.DEFAULT_WALK, "tons": hexes.DEFAULT_TONS}
        self.movers = np.empty((len(starts), a.OTHERS + others.shape[1]), np.int64)
        self.movers[:, a.START], self.movers[:, a.OTHERS :] = starts, others
        for field, (name, limits) in enumerate(hexes.LIMITS.items(), a.FACING):
            if numbers[name] is None:
                self.movers[:, field] = hexes.checked_number(name, defaults.get(name))
            else:
                self.movers[:, field] = _within(name, numbers[name], *limits)
        self.movers[:, a.FACING] -= 1

        everyone = np.column_stack([starts, others])
        lined = np.sort(everyone, axis=1)
        for state in np.argwhere((lined[:, 1:] == lined[:, :-1]) & (lined[:, 1:] >= 0))[:1, 0]:
            both = hexes.clash(arena, everyone[state].tolist(), foes.shape[1])
            raise ArenaError(f"state {state}: {both}")
        self.network = network(arena)
        for kind in self.kinds:
            sight.whole(arena, self.rules, self.unit, kind)
            sight.whole(arena, self.rules, kind, self.unit)

    def blocks(self, keep: int) -> list[slice]:
        """Runs of states with about as many places each."""
        reach = np.maximum(1.5 * self.movers[:, a.WALK_MP], self.movers[:, a.JUMP_MP])
        places = np.minimum(3 * reach * (reach + 1) + 1, len(self.network.node_of))
        size = int(np.minimum(4 * places, keep).sum()) * _BYTES_A_MOVE
        memory.require(size, f"a batch of {len(places):,} states", "Lower top, or send fewer")
        edges = np.flatnonzero(np.diff(places.cumsum() // _PLACES_A_BLOCK, prepend=-1)).tolist()
        return [slice(*ends) for ends in zip(edges, [*edges[1:], None], strict=False)]

    def rank(self, block: slice, weights: Array, anticipate: bool, keep: int) -> tuple[Array, ...]:
        """The count of each state's moves, then the other fields of a `Batch`."""
        arena, movers, count = self.arena, self.movers[block], len(self.units)
        places, moves, costs, firsts, _ = explore(*self.network, movers, count)
        found = places, firsts, movers, count
        answers = hexes.shots(arena, self.rules, self.unit, self.kinds, *found)
        feared = hexes.NO_THREATS
        if anticipate:
            own = np.split(places, firsts[1:-1, 0])
            feared = np.concatenate(list(map(self._threats, own, movers.tolist())))
        order, scores, facts = rank(
            hexes.points(arena),
            places,
            moves,
            costs,
            firsts,
            movers,
            answers,
            feared,
            weights,
            keep,
        )
        place, facing, mode = moves[order].T
        counts = np.minimum(np.diff(firsts[:, 1]), keep)
        features = features_of(facts, moves, costs, order)
        return counts, places[place], facing, mode, costs[order], scores, features

    def _threats(self, places: Array, mover: list[int]) -> Array:
        enemies = [
            (kind, [spot, a.NONE, *mover[a.WALK_MP : a.OTHERS]])
            for kind, spot in zip(self.units, mover[a.OTHERS :], strict=False)
            if spot != a.NONE
        ]
        return hexes.threats(self.arena, self.rules, self.unit, places, enemies)


def _array(given: Any) -> Array:
    """`given` as an array in which a number next to a label stays a number."""
    if isinstance(given, np.ndarray):
        return given
    try:
        found = np.asarray(given)
        return found if found.dtype.kind in "iuf" else np.asarray(given, object)
    except ValueError:  # ragged
        return np.empty((), object)


def _positions(arena: Any, what: str, given: Any, states: int | None) -> Array:
    """Indices: [state] for the movers, or [state, unit] with NONE for an absent one."""
    if given is None and states is not None:
        return np.empty((states, 0), np.int64)
    found = _array(given)
    if states is not None and found.shape == (0,):
        found = found.reshape(states, 0)
    if found.ndim != 1 if states is None else found.ndim != 2 or len(found) != states:
        form = "a position for each state"
        if states is not None:
            form = f"a row for each of the {states} states, all of one length (pad with -1)"
        raise ArenaError(f"{what} must hold {form}, not {reprlib.repr(given)}")
    if states is not None and found.shape[1] > a.MAX_UNITS:
        raise ArenaError(f"{what} holds more than the limit of {a.MAX_UNITS:,} units")
    if found.dtype.kind in "UO":
        with located(what):
            labels = {spot for spot in found.flat if isinstance(spot, str)}
            indices = {label: arena.index(str(label)) for label in labels}
        flat = [indices[spot] if isinstance(spot, str) else spot for spot in found.flat]
        found = np.fromiter(flat, object, len(flat)).reshape(found.shape)
    count = len(arena.coordinates)
    return _within(f"an index in {what}", found, 0 if states is None else a.NONE, count - 1)


def _each(what: str, given: Any, states: int) -> Array | None:
    if given is None:
        return None
    found = _array(given)
    if found.shape not in ((), (states,)):
        raise ArenaError(
            f"{what} must be one number, or one for each of the {states} states, "
            f"not {reprlib.repr(given)}"
        )
    return np.broadcast_to(found, states)


def _within(what: str, found: Array, least: int, most: int) -> Array:
    """`found` as a fresh int64 array, if all of it is whole numbers in range."""
    doubted = np.ones(found.shape, np.bool_)
    if found.dtype.kind in "iu":
        doubted = (found < least) | (found > most)
    for index in np.argwhere(doubted).tolist():
        whole_number(f"state {index[0]}: {what}", found.item(*index), least, most)
    return np.array(found, np.int64, order="C")
