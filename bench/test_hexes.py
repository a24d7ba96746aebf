"""Hex matrices against Embree and libtcod.

What is timed is `los_matrix(arena).visible` on a freshly loaded arena, with the JIT warm, on one
thread. So are the peers, with their scenes built beforehand. Both take turns, and medians count.
"""

import functools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import events
from bench import hex_peers
from bench.measure import THREADS, checksum, in_turn, median_time, timed, with_memory
from bench.scoreboard import Miss, sampled


def visible(arena, threads=1, **options):
    return arenalos.los_matrix(arena, threads=threads, **options).visible


def fresh(source, **options):
    return functools.partial(arenalos.load, source, **options)


def forgetting(source):
    """As `fresh`, in a process that has kept no results from earlier arenas."""

    def load():
        for name, module in list(sys.modules.items()):
            for value in vars(module).values() if name.startswith("arenalos._hex") else ():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
        return arenalos.load(source)

    return load


@functools.cache
def rays(source, **options):
    return hex_peers.Rays(arenalos.load(source, **options))


def against_embree(scoreboard, name, peer, load, work=visible, *, rounds, **targets):
    """Record a matrix's speed as a multiple of Embree's."""
    seen, (cast, count) = work(load()), peer.casting(peer.sample())
    ours, theirs = in_turn(work, cast, setup=[load, None], rounds=rounds)
    ours, theirs = ours / seen.size, theirs / count
    note = f"{ours * 1e9:.2f} ns a pair, Embree {theirs * 1e9:.0f}"
    scoreboard.record(
        f"{name}, times Embree", theirs / ours, check=checksum(seen), note=note, **targets
    )


def matrix_rows(scoreboard, source, *, rounds, **targets):
    name, peer = Path(source).stem, rays(source)
    against_embree(scoreboard, f"{name}: matrix", peer, fresh(source), rounds=rounds, **targets)
    name = f"{name}: the same, as a process's first arena"
    against_embree(scoreboard, name, peer, forgetting(source), rounds=5)


def test_embree_casts_against_the_same_arena(medium_board, storeys):
    """The scene is real: where nothing but solids counts, both mostly agree on who is seen."""
    rules = arenalos.Rules.named("geometric", blocking_points=30)
    for source in (medium_board, storeys, "factory"):
        rows = rays(source).sample()
        ours = visible(arenalos.load(source), rows=rows, rules=rules)
        theirs = rays(source).visible(rows)
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.7, source


@sampled
def test_factory(scoreboard):
    matrix_rows(scoreboard, "factory", rounds=41, at_least=10, aim=40)


@sampled
def test_storeys(scoreboard, storeys):
    matrix_rows(scoreboard, storeys, rounds=9, at_least=18, aim=60)


def after_waiting(seconds, load):
    """As `load`, after a wait that keeps the core and touches no memory."""

    def late():
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            pass
        return load()

    return late


def test_small_board(scoreboard, small_board):
    """On a busy host, other machines empty the shared cache while Embree has its turn.

    The floor counts as out of reach there if calls in a row meet it, and merely waiting as long
    leaves them under it or about a tenth over, since Embree's own memory costs about that more.
    On the generated board Embree is 1.4 times as quick as on the real one, so it is out of reach.
    """
    floor, peer, load = 12, rays(small_board), fresh(small_board)
    (cast, count), pairs = peer.casting(peer.sample()), visible(load()).size
    setups = [load, after_waiting(median_time(cast), load), None]
    in_a_row, late, theirs = in_turn(visible, visible, cast, setup=setups, rounds=15, spell=51)
    theirs *= pairs / count
    for what, ours in (("in a row", in_a_row), ("each after an idle wait", late)):
        name = f"{small_board.stem}: matrices {what}, times Embree"
        scoreboard.record(name, theirs / ours, note=f"{ours * 1e6:.0f} us")

    miss = None
    if "generated" in small_board.stem:
        miss = Miss(6, f"it allows {theirs / floor * 1e6:.0f} us")
    elif theirs / in_a_row >= floor > 0.9 * theirs / late:
        miss = Miss(6, f"an idle wait adds {(late - in_a_row) * 1e6:.0f} us on this host")
    matrix_rows(scoreboard, small_board, rounds=2001, at_least=floor, aim=40, miss=miss)


@sampled
def test_medium_board(scoreboard, medium_board):
    matrix_rows(scoreboard, medium_board, rounds=15, at_least=100, aim=250)


def test_interiors(scoreboard, city):
    peer, load = rays(city, interiors=True), fresh(city, interiors=True)
    name = f"{city.stem}: matrix with interiors"
    against_embree(scoreboard, name, peer, load, rounds=7, at_least=9, aim=30)


def test_geometric(scoreboard, medium_board):
    name, work = f"{medium_board.stem}: geometric", functools.partial(visible, rules="geometric")
    peer, load = rays(medium_board), fresh(medium_board)
    against_embree(scoreboard, name, peer, load, work, rounds=5, at_least=5)


def test_libtcod(scoreboard, medium_board):
    arena = arenalos.load(medium_board)
    cast, pairs = hex_peers.shadowcasting(arena)
    ours, theirs = in_turn(visible, cast, setup=[fresh(medium_board), None], rounds=21)
    ours, theirs = ours / len(arena.labels) ** 2, theirs / pairs
    note = f"{ours * 1e9:.2f} ns a pair, libtcod {theirs * 1e9:.1f}"
    scoreboard.record(
        f"{medium_board.stem}: matrix, times libtcod", theirs / ours, at_least=1, note=note
    )


def side_by_side(several):
    with ThreadPoolExecutor(THREADS - 1) as pool:
        others = pool.map(visible, several[1:])
        return [visible(several[0]), *others]


@sampled
def test_two_threads(scoreboard, storeys, medium_board):
    """Separate matrices share no work, so what they gain is the most that the cores can give."""
    shared = functools.partial(visible, threads=THREADS)
    for source, rounds in (("factory", 11), (storeys, 3), (medium_board, 7)):
        seen, load = shared(arenalos.load(source)), fresh(source)
        setups = [load, load, lambda load=load: [load() for _ in range(THREADS)]]
        two, one, apart = in_turn(shared, visible, side_by_side, setup=setups, rounds=rounds)
        most = THREADS * one / apart
        scoreboard.record(
            f"{Path(source).stem}: two threads to one",
            one / two,
            at_least=1.5,
            aim=1.9,
            miss=Miss(0.85 * most, "the cores give little more"),
            check=checksum(seen),
            note=f"{two / seen.size * 1e9:.2f} ns a pair on two; separate matrices {most:.2f}",
        )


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


def test_large_board(scoreboard, large_board, medium_board):
    seen, pairs = visible(arenalos.load(large_board)), len(arenalos.load(medium_board).labels) ** 2
    check, size = checksum(seen), seen.size
    del seen
    setups = [with_memory(fresh(large_board), 3 * size), fresh(medium_board)]
    large, medium = in_turn(visible, visible, setup=setups, rounds=5)
    scoreboard.record(
        f"{large_board.stem}: cost of a pair, to {medium_board.stem}",
        large / size / (medium / pairs),
        at_most=2,
        check=check,
        note=f"{large / size * 1e9:.2f} ns a pair, {large:.2f} s",
    )


@sampled
def test_one_row(scoreboard, medium_board):
    """Loading an arena empties the processor's caches, so both sides are timed with and without."""
    arena, rows = arenalos.load(medium_board), rays(medium_board).sample()[2::5].tolist()
    seen = [visible(arena, rows=[row]) for row in rows]
    cold, warm = [], []
    for row in rows:
        ours, (cast, _) = functools.partial(visible, rows=[row]), rays(medium_board).casting([row])
        cold.append(in_turn(ours, lambda _, cast=cast: cast(), setup=fresh(medium_board), rounds=5))
        warm.append(in_turn(functools.partial(ours, arena), cast, setup=None, rounds=11))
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
