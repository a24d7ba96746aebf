"""Hex matrices against Embree and libtcod.

What is timed is `los_matrix(arena).visible` on a freshly loaded arena, with the JIT warm, on two
threads. The peers run on one, as their Python bindings do, with their scenes built beforehand.
"""

import functools
import sys
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import events
from arenalos._io import pages
from arenalos._rules.hexes import VARIANTS
from bench import hex_peers
from bench.measure import THREADS, best_time, checksum, in_turn, timed


def visible(arena, threads=THREADS, **options):
    return arenalos.los_matrix(arena, threads=threads, **options).visible


def fresh(source):
    return functools.partial(arenalos.load, source)


def forgetting(source):
    """As `fresh`, in a process that has kept no results or pages from earlier arenas."""

    def load():
        for name, module in list(sys.modules.items()):
            for value in vars(module).values() if name.startswith("arenalos._hex") else ():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
        pages.release()
        return arenalos.load(source)

    return load


@functools.cache
def rays(source):
    return hex_peers.Rays(arenalos.load(source))


def against_embree(benchmark, scoreboard, source, what="matrix", *, rounds, rules=None, **targets):
    """Record a matrix's speed as a multiple of Embree's."""
    work = functools.partial(visible, rules=rules)
    seconds, seen = timed(benchmark, work, setup=fresh(source), rounds=rounds)
    ours, theirs = seconds / seen.size, rays(source).seconds_a_pair()
    benchmark.extra_info.update(checksum=checksum(seen), ns=ours * 1e9, embree_ns=theirs * 1e9)
    note = f"{ours * 1e9:.2f} ns a pair, Embree {theirs * 1e9:.0f}"
    name = f"{Path(source).stem}: {what}, times Embree"
    scoreboard.record(name, theirs / ours, check=checksum(seen), note=note, **targets)


def first_of_its_kind(scoreboard, source):
    seconds = best_time(visible, setup=forgetting(source))
    theirs = rays(source).seconds_a_pair() * len(arenalos.load(source).labels) ** 2
    name = f"{Path(source).stem}: the same, as a process's first arena"
    scoreboard.record(name, theirs / seconds, note=f"{seconds * 1e3:.2f} ms")


def test_embree_casts_against_the_same_arena(medium_board, storeys):
    """The scene is real: where nothing but solids counts, both mostly agree on who is seen."""
    rules = arenalos.Rules.named("geometric", blocking_points=30)
    for source in (medium_board, storeys, "factory"):
        rows = rays(source).sample()
        ours = visible(arenalos.load(source), rows=rows, rules=rules)
        theirs = rays(source).visible(rows)
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.7, source


def test_medium_board(benchmark, scoreboard, medium_board):
    against_embree(benchmark, scoreboard, medium_board, rounds=50, at_least=60, aim=150)
    first_of_its_kind(scoreboard, medium_board)
    arena = arenalos.load(medium_board)
    cast, pairs = hex_peers.shadowcasting(arena)
    ours, theirs = in_turn(visible, lambda _: cast(), setup=fresh(medium_board), rounds=200)
    ours, theirs = ours / len(arena.labels) ** 2, theirs / pairs
    name = f"{medium_board.stem}: matrix, times libtcod"
    note = f"{ours * 1e9:.2f} ns a pair, libtcod {theirs * 1e9:.1f}"
    scoreboard.record(name, theirs / ours, at_least=2, note=note)


def test_tracing_alone_and_its_threads(benchmark, scoreboard, medium_board):
    def trace(arena, threads=THREADS):
        return arenalos.los_matrix(arena, threads=threads)

    two, matrix = timed(benchmark, trace, setup=fresh(medium_board), rounds=50)
    pairs, name = matrix.cells.size, medium_board.stem
    scoreboard.record(
        f"{name}: los_matrix alone, times Embree",
        rays(medium_board).seconds_a_pair() * pairs / two,
        aim=400,
        check=checksum(matrix.cells),
        note=f"{two / pairs * 1e9:.2f} ns a pair",
    )
    alone = functools.partial(trace, threads=1)
    two, one = in_turn(trace, alone, setup=fresh(medium_board), rounds=30)
    note = f"{one / pairs * 1e9:.2f} ns a pair on one"
    scoreboard.record(f"{name}: los_matrix, two threads to one", one / two, aim=1.8, note=note)


def test_small_board(benchmark, scoreboard, small_board):
    against_embree(benchmark, scoreboard, small_board, rounds=1000, at_least=6)
    first_of_its_kind(scoreboard, small_board)


def test_storeys(benchmark, scoreboard, storeys):
    against_embree(benchmark, scoreboard, storeys, rounds=10, at_least=5, aim=15)
    first_of_its_kind(scoreboard, storeys)


def test_factory(benchmark, scoreboard):
    against_embree(benchmark, scoreboard, "factory", rounds=20, at_least=3)
    first_of_its_kind(scoreboard, "factory")


EVENTS = {
    "lift": lambda arena: events.move_lift(arena, "small", 4),
    "breach": lambda arena: events.destroy(arena, "0613@0"),
    "fire": lambda arena: events.light_fire(arena, "0909@8"),
}


@pytest.mark.parametrize("event", EVENTS)
def test_event_then_matrix(benchmark, scoreboard, event):
    def in_play():
        arena = forgetting("factory")()
        visible(arena)
        return arena

    def work(arena):
        return visible(EVENTS[event](arena).arena)

    seconds, seen = timed(benchmark, work, setup=in_play, rounds=10)
    scoreboard.record(
        f"factory: {event}, then matrix, times Embree",
        rays("factory").seconds_a_pair() * len(arenalos.load("factory").labels) ** 2 / seconds,
        at_least=1,
        check=checksum(seen),
        note=f"{seconds * 1e3:.1f} ms",
    )


def test_large_board(benchmark, scoreboard, large_board, medium_board):
    seconds, seen = timed(benchmark, visible, setup=fresh(large_board), rounds=3)
    pairs = visible(arenalos.load(medium_board)).size
    medium = best_time(visible, setup=fresh(medium_board), rounds=15) / pairs
    for _ in range(3):  # in turn, so that both meet the same quiet moments
        seconds = min(seconds, best_time(visible, setup=fresh(large_board), rounds=1))
        medium = min(medium, best_time(visible, setup=fresh(medium_board), rounds=15) / pairs)
    scoreboard.record(
        f"{large_board.stem}: cost of a pair, to {medium_board.stem}",
        seconds / seen.size / medium,
        at_most=2,
        check=checksum(seen),
        note=f"{seconds / seen.size * 1e9:.2f} ns a pair, {seconds:.2f} s",
    )


def test_one_row(benchmark, scoreboard, medium_board):
    """Loading an arena empties the processor's caches, so both sides are timed with and without."""
    arena, rows = arenalos.load(medium_board), rays(medium_board).sample()[5::10].tolist()
    _, seen = timed(benchmark, lambda: [visible(arena, rows=[row]) for row in rows])
    cold, warm = [], []
    for row in rows:
        ours, cast = functools.partial(visible, rows=[row]), rays(medium_board).row(row)
        cold.append(
            in_turn(ours, lambda _, cast=cast: cast(), setup=fresh(medium_board), rounds=30)
        )
        warm.append(in_turn(functools.partial(ours, arena), cast, setup=None, rounds=30))
    (first, after_load), (further, repeated) = np.mean(cold, axis=0), np.mean(warm, axis=0)
    for what, ours, theirs, targets in (
        ("one row, times Embree", first, after_load, {"at_least": 1}),
        ("a further row, times Embree", further, repeated, {"at_least": 1}),
        ("one row, times Embree with warm caches", first, repeated, {}),
    ):
        scoreboard.record(
            f"{medium_board.stem}: {what}",
            theirs / ours,
            check=checksum(np.concatenate(seen)),
            note=f"{ours * 1e6:.0f} us, Embree {theirs * 1e6:.0f}",
            **targets,
        )


@pytest.mark.parametrize("name", [name for name in VARIANTS if name != "geometric"])
def test_variant(benchmark, scoreboard, medium_board, name):
    work = functools.partial(visible, rules=name)
    _, seen = timed(benchmark, work, setup=fresh(medium_board))
    seconds, default = in_turn(work, visible, setup=fresh(medium_board), rounds=20)
    scoreboard.record(
        f"{medium_board.stem}: time of {name}, to the default",
        seconds / default,
        at_most=3,
        check=checksum(seen),
        note=f"{seconds / seen.size * 1e9:.2f} ns a pair",
    )


def test_geometric(benchmark, scoreboard, medium_board):
    options = {"rounds": 5, "rules": "geometric", "at_least": 5}
    against_embree(benchmark, scoreboard, medium_board, "geometric", **options)
