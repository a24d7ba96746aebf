"""Reading and writing boards, and what an event costs."""

import functools
import tomllib
from importlib import resources

import numpy as np

import arenalos
from arenalos import events
from bench.measure import in_turn, median_time
from bench.scoreboard import Miss


def median_ms(work):
    work()
    return 1e3 * median_time(work, rounds=41)


def both_ms(one, other, rounds=5, spell=1):
    return 1e3 * np.array(in_turn(one, other, setup=None, rounds=rounds, spell=spell))


def test_reading_and_writing_a_small_board(scoreboard, small_board, tmp_path):
    board, copy = arenalos.load(small_board), tmp_path / "copy.toml"
    for what, work in (
        ("read", lambda: arenalos.load(small_board)),
        ("saved", lambda: board.save(copy)),
        ("read from its arena file", lambda: arenalos.load(copy)),
    ):
        scoreboard.record(f"{small_board.stem}: {what}", median_ms(work), "ms", at_most=5)
    assert arenalos.load(copy) == board


def loading(scoreboard, what, source, parse, at_most, held):
    """Record a load, which may take `held` times as long as it takes only to `parse` the file."""
    load = functools.partial(arenalos.load, source)
    load()
    ours, bare = 1e3 * np.array(in_turn(load, parse, setup=None, rounds=101))
    miss = Miss(held * bare, f"only parsing its text takes {bare:.2g} ms")
    scoreboard.record(f"{what}: loaded", ours, "ms", at_most=at_most, miss=miss)


def test_loading_the_factory(scoreboard):
    path = resources.files("arenalos") / "arenas" / "factory.toml"
    loading(scoreboard, "factory", "factory", lambda: tomllib.loads(path.read_text()), 2, held=5)


def test_loading_a_small_board(scoreboard, small_board):
    def parse():
        return [line.split(None, 2) for line in small_board.read_text().split("\n")]

    loading(scoreboard, small_board.stem, small_board, parse, 0.1, held=6)


def test_a_chain_of_smoke_costs_in_proportion(scoreboard):
    flat = arenalos.from_arrays(np.zeros((99, 99), int))
    places = np.random.default_rng(1).permutation(99 * 99).tolist()

    def chain(count):
        arena = flat
        for at in places[:count]:
            arena = events.place_smoke(arena, at).arena

    short, long = both_ms(lambda: chain(300), lambda: chain(3000), rounds=7)
    what = "3,000 chained place_smoke, times 300"
    scoreboard.record(what, long / short, at_most=20, note=f"{long:.0f} ms")


def test_a_first_ranking_among_many_lifts(scoreboard):
    factory = arenalos.load("factory")
    large = arenalos.join([[factory] * 8] * 7)

    def after_a_breach(arena, wall, at, enemy):
        arenalos.rank_moves(events.destroy(arena, wall).arena, at, enemies=[enemy])

    one, many = both_ms(
        lambda: after_a_breach(factory, "0613@0", "0510@0", "0110"),
        lambda: after_a_breach(large, "006013@0", "005010@0", "001010"),
        spell=3,
    )
    what = "a breach and rank_moves: 56 factories, times one"
    scoreboard.record(what, many / one, at_most=20, note=f"{many:.0f} ms")


def test_smoke_costs_no_more_on_a_large_map(scoreboard):
    def smoking(arena):
        return lambda: events.place_smoke(arena, arena.size[1] + 1)

    maps = (arenalos.from_arrays(np.zeros((side, side), int)) for side in (16, 999))
    small, large = both_ms(*map(smoking, maps), spell=41)
    note = f"{large * 1e3:.0f} µs"
    scoreboard.record("place_smoke: 999 x 999, times 16 x 16", large / small, at_most=2, note=note)
    factory = median_ms(smoking(arenalos.load("factory")))
    scoreboard.record("factory: place_smoke", factory * 1e3, "µs")
