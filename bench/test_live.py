"""Moves in games whose terrain changes every turn."""

import functools
import itertools
import statistics
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import events
from arenalos.moves import rank_batch
from bench.measure import in_turn
from bench.test_moves import PACE, rank_all, states_of, warm

GAMES, SIDE = 256, 4
# [unit, other]: the enemies and the friends of each of a game's units.
_UNITS = np.arange(2 * SIDE).reshape(2, SIDE)
ENEMIES = _UNITS[::-1].repeat(SIDE, axis=0)
FRIENDS = np.array([side[side != unit] for side in _UNITS for unit in side])


@pytest.mark.parametrize("source", ["factory", "town", "medium_board"])
def test_smoke_then_a_ranking(scoreboard, request, source):
    source = source if source == "factory" else request.getfixturevalue(source)
    arena = arenalos.load(source)
    states = states_of(arena)
    puffs = np.random.default_rng(2).integers(len(arena.labels), size=len(states)).tolist()
    times = []

    def after_smoke():
        for puff, state in zip(puffs, states, strict=True):
            start = time.perf_counter()
            rank_all(events.place_smoke(arena, puff).arena, [state])
            times.append(time.perf_counter() - start)

    settled = warm(functools.partial(rank_all, arena, states))
    after_smoke()
    times.clear()
    fresh, known = in_turn(after_smoke, settled, setup=None, rounds=9)
    worst = np.median(np.reshape(times, (-1, len(states))), axis=0).max() * len(states) / known
    what = f"{Path(source).stem}: place_smoke then rank_moves, in warm rankings"
    note = f"{fresh / len(states) * 1e6:.0f} us; the worst state {worst:.0f}"
    scoreboard.record(what, fresh / known, at_most=20, note=note)


class Games:
    """Every unit takes its best move each step.

    If `changing`, each game's three clouds of smoke drift every step, and a hex of its woods burns
    down every fourth.
    """

    def __init__(self, source, changing):
        base, rng = arenalos.load(source), np.random.default_rng(1)
        self.arenas, self.changing, self.steps = [base] * GAMES, changing, itertools.count()
        self.count = len(base.labels)
        self.starts = np.array([rng.choice(self.count, 2 * SIDE, False) for _ in range(GAMES)])
        self.smoke = rng.integers(self.count, size=(GAMES, 3))
        woods = np.flatnonzero(base.layers("woods")["woods"][base.columns, base.rows])
        self.woods = [rng.permutation(woods).tolist() for _ in range(GAMES)]
        self.at = self.starts

    def step(self):
        if self.changing:
            self.change(next(self.steps))
        arenas = [arena for arena in self.arenas for _ in range(2 * SIDE)]
        others = {
            "enemies": self.at[:, ENEMIES].reshape(-1, SIDE),
            "friends": self.at[:, FRIENDS].reshape(-1, SIDE - 1),
        }
        best = rank_batch(arenas, self.at.ravel(), **others, **PACE, threads=1)
        ends = best.positions.reshape(GAMES, -1)
        collide = (np.diff(np.sort(ends)) == 0).any(axis=1, keepdims=True)
        self.at = np.where(collide, self.starts, ends)

    def change(self, step):
        drifted = (self.smoke + 1) % self.count
        for n, places in enumerate(np.hstack([self.smoke, drifted])):
            arena = events.place_smoke(self.arenas[n], places, density=[0, 0, 0, 2, 2, 2]).arena
            if (step + n) % 4 == 0 and self.woods[n]:
                arena = events.burn_woods(arena, self.woods[n].pop()).arena
            self.arenas[n] = arena
        self.smoke = drifted


@pytest.mark.parametrize("source", ["factory", "town"])
def test_many_games(scoreboard, request, source):
    source = source if source == "factory" else request.getfixturevalue(source)
    name, frozen, changing = Path(source).stem, Games(source, False), Games(source, True)
    frozen.step()
    tracemalloc.start()
    for _ in range(4):  # by then every game has woods of its own
        changing.step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    slow, fast = in_turn(changing.step, frozen.step, setup=None, rounds=7)
    note = f"{GAMES / slow:,.0f} steps a second, against {GAMES / fast:,.0f}"
    what = f"{name}: {GAMES} games of {SIDE} against {SIDE}"
    scoreboard.record(f"{what}, changing against frozen", slow / fast, at_most=3, note=note)
    scoreboard.record(f"{what}, most allocated", peak / 1e6, "MB", at_most=500)


def test_a_first_ranking_on_the_largest_map(scoreboard):
    levels, seconds = np.random.default_rng(1).integers(0, 2, (999, 999)), []
    enemies = ["505505", "495510", "510492", "490500"]
    for traced in [False] * 6 + [True]:
        arena = arenalos.from_arrays(levels)
        if traced:
            tracemalloc.start()
        start = time.perf_counter()
        arenalos.rank_moves(arena, "500500", enemies=enemies, **PACE)
        seconds.append(time.perf_counter() - start)
    note = f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    tracemalloc.stop()
    what = "999x999: a first rank_moves, against 4 enemies"
    scoreboard.record(what, statistics.median(seconds[1:-1]) * 1e3, "ms", note=note)
