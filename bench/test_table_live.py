"""Live games on tables: the shots among 60 models, fog of war, and batches of moves."""

import itertools

import numpy as np
import pytest
from numba.core.codegen import get_host_cpu_features

import arenalos
from arenalos import Model
from arenalos.moves import rank_batch
from bench.measure import in_turn, median_time
from bench.scoreboard import Miss, sampled

HAS_AVX512 = "+avx512f" in get_host_cpu_features().split(",")
ARMY = [
    *[Model()] * 20,
    *[Model(base="40mm", height=2)] * 6,
    Model(base="60mm", height=3, kind="monster"),
    Model(base="75x42mm", height=2, facing=100),
    Model(base="120x92mm", height=6, kind="vehicle", towering=True, wounds=22),
    Model(hull=(4.6, 3), height=2, facing=70),
]


def scattered(table, models, games):
    """[game, model, xy], anywhere on the ground where the model fits, and 4 inches from a side."""
    rng, columns = np.random.default_rng(0), []
    for model in models:
        points = rng.uniform(4, np.array(table.size) - 4, (10 * games, 2))
        columns.append(points[arenalos.tabletop.fits(table, model, points)][:games])
    return np.stack(columns, axis=1)


def each_game(games, ask):
    """The median milliseconds of `ask`, with new points for every call."""
    ask(games[0])
    return 1e3 * median_time(ask, setup=itertools.cycle(games).__next__, rounds=3 * len(games))


@sampled
@pytest.mark.parametrize("rules", ["house", "11th"])
@pytest.mark.parametrize("name", ["tournament", "bm-take-vs-take-01"])
def test_thirty_against_thirty(scoreboard, name, rules):
    table = (arenalos.load if name == "tournament" else arenalos.tabletop.import_layout)(name)
    games, what = scattered(table, ARMY * 2, 25), f"{name}, {rules}: 60 mixed models"

    def among(**more):
        return lambda at: arenalos.sight_among(table, at, ARMY * 2, rules=rules, **more)

    setups = [itertools.cycle(games).__next__ for _ in range(2)]
    times = in_turn(among(), among(max_range=12), setup=setups, rounds=15, spell=len(games))
    whole, near = 1e3 * np.array(times)
    batched = 1e3 * median_time(among(), setup=games.copy, rounds=5) / len(games)
    miss, note = None, "3,600 shots and ranges, one thread"
    if (name, rules) == ("bm-take-vs-take-01", "house") and not HAS_AVX512:
        miss = Miss(1.35, "without AVX-512 the kernels alone take all of that: see the next row")
    scoreboard.record(what, whole, "ms", at_most=1, miss=miss, note=note)
    scoreboard.record(f"{what}, a game of a batch", batched, "ms", note="with almost no Python")
    scoreboard.record(f"{what}, within 12 inches", near, "ms", at_most=whole)
    scoreboard.record(f"{what}, which block", each_game(games, among(models_block=True)), "ms")
    fog = each_game(games[:3], lambda at: arenalos.field_of_view(table, at[:30], ARMY, rules=rules))
    scoreboard.record(f"{name}, {rules}: what 30 models see", fog, "ms")


@pytest.mark.parametrize("name", ["tournament", "bm-take-vs-take-01"])
def test_fourteen_units(scoreboard, name):
    """Units of five, each in a row with its bases nearly touching."""
    table = (arenalos.load if name == "tournament" else arenalos.tabletop.import_layout)(name)
    leaders, rng = scattered(table, [Model()] * 14, 25), np.random.default_rng(1)
    steps = 1.5 * np.exp(1j * rng.uniform(0, 7, (25, 14, 1))) * np.arange(-2, 3)
    games = (leaders[:, :, None] + np.stack([steps.real, steps.imag], axis=-1)).reshape(25, 70, 2)

    def among(**more):
        return lambda at: arenalos.sight_among(table, at, rules="11th", **more)

    def one_shot(at):
        at = at[arenalos.tabletop.fits(table, Model(), at)]
        return lambda: arenalos.tabletop.unit_sight(
            table, at[:5], at[5:10], others=at[10:], rules="11th"
        )

    works = among(), among(groups=np.arange(70) // 5)
    setups = [itertools.cycle(games).__next__ for _ in works]
    plain, grouped = 1e3 * np.array(in_turn(*works, setup=setups, rounds=3 * len(games)))
    what = f"{name}, 11th: 70 models in 14 units"
    scoreboard.record(
        f"{what}, against no blocking", grouped / plain, at_most=4, note=f"{grouped:.2f} ms"
    )
    scoreboard.record(f"{what}, one unit at another", 1e3 * median_time(one_shot(games[0])), "ms")


@pytest.mark.parametrize("anticipate", [False, True])
def test_batch_of_moves(scoreboard, anticipate):
    table = arenalos.load("tournament")
    games = scattered(table, [Model()] * 5, 150)
    apart = np.linalg.norm(games[:, :, None] - games[:, None], axis=3) + 9 * np.eye(5)
    games = games[apart.min(axis=(1, 2)) > 1.3][:128]

    def batch():
        rank_batch(table, games[:, 0], enemies=games[:, 1:], anticipate=anticipate, threads=1)

    def loop():
        for at, *enemies in games.tolist():
            arenalos.rank_moves(table, at, enemies=list(map(tuple, enemies)), anticipate=anticipate)

    batch()
    seconds = median_time(batch, rounds=3)
    what = "tournament: rank_batch from any points, 4 enemies" + ", anticipating" * anticipate
    scoreboard.record(what, seconds / len(games) * 1e6, "µs", note="a state, one thread")
    scoreboard.record(f"{what}, against a loop", median_time(loop, rounds=1) / seconds)
