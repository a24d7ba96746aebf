"""Ranking every move of a walk 5, jump 5 Mech against 4 enemies, with graph and sight built.

Each figure is the mean over seeded states all over the arena, with the enemies within 12 hexes.
"""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos._hex.model.arena import label_of, layout_of, plan_of
from arenalos._hex.moves.surfaces import can_stand
from arenalos.moves import rank_batch, side_hit
from bench.fights import RELEASED
from bench.measure import THREADS, checksum, in_turn, median_time, timed
from bench.python_bot import PythonBot
from bench.scoreboard import sampled

STATES = 50
PACE = {"walk": 5, "jump": 5}


def states_of(arena, count=STATES, kind="mech"):
    """(at, facing, enemies), as indices. No unit starts in a lift: the peer knows no load."""
    rng, everywhere = np.random.default_rng(1), np.arange(len(arena.labels))
    shafts = [
        arena.index(label_of(arena, (*at, 0, x.car)))
        for x in plan_of(arena).lifts
        for at in x.hexes
    ]
    clear = everywhere[arena.ranges(shafts, everywhere).min(axis=0, initial=99) > 0]
    clear = clear[can_stand(arena, arenalos.Unit(kind=kind), arena.rules)[clear]]
    found = []
    for at in rng.choice(clear, count).tolist():
        near = clear[(arena.ranges([at], clear)[0] <= 12) & (clear != at)]
        found.append((at, int(rng.integers(1, 7)), rng.choice(near, 4, replace=False).tolist()))
    return found


def labelled(arena, states):
    return [(arena.labels[at], way, [arena.labels[n] for n in foes]) for at, way, foes in states]


def rank_all(arena, states, **options):
    """Each result is dropped before the next call, as a bot would."""
    options = PACE | options
    return [
        arenalos.rank_moves(arena, at, facing, enemies=enemies, **options).scores[0]
        for at, facing, enemies in states
    ]


def warm(work):
    """`work`, once it has built all that it will."""
    work()
    work()
    return work


def microseconds(arena, **options):
    work = functools.partial(rank_all, arena, labelled(arena, states_of(arena)), **options)
    return median_time(warm(work), rounds=20) / STATES * 1e6


@pytest.fixture(params=["factory", "medium_board"])
def source(request):
    return "factory" if request.param == "factory" else request.getfixturevalue(request.param)


def test_one_unit_against_plain_python(benchmark, scoreboard, source):
    arena, name = arenalos.load(source), Path(source).stem
    states, bot = states_of(arena), PythonBot(arena)

    def python(remember):
        return [bot.rank(at, way, 5, 5, foes, remember=remember) for at, way, foes in states]

    counts = []
    for (at, facing, enemies), theirs in zip(states, python(True), strict=True):
        ours = arenalos.rank_moves(arena, at, facing, enemies=enemies, weights=RELEASED, **PACE)
        scores = {(arena.index(m.label), m.facing, m.mode, m.cost): m.score for m in ours}
        assert scores.keys() == {move[1:] for move in theirs}
        same = [move for move in theirs if not in_a_shaft(arena, move[1])]
        assert [scores[move[1:]] for move in same] == pytest.approx([move[0] for move in same])
        counts.append(len(ours))

    work = functools.partial(rank_all, arena, labelled(arena, states))
    seconds, best = timed(benchmark, work, rounds=50)
    note = f"{np.mean(counts):.0f} moves"
    scoreboard.record(
        f"{name}: rank_moves", seconds / STATES * 1e6, "us", check=checksum(best), note=note
    )
    for remember, what, targets in (
        (False, "plain Python", {"aim": 100}),
        (True, "Python that scores each place once", {}),
    ):
        theirs = median_time(functools.partial(python, remember), rounds=3)
        note = f"Python {theirs / STATES * 1e3:.1f} ms"
        scoreboard.record(
            f"{name}: rank_moves, times {what}", theirs / seconds, note=note, **targets
        )
    scoreboard.record(f"{name}: with anticipate", microseconds(arena, anticipate=True), "us")


@sampled
def test_every_ground_kind(scoreboard, source):
    """Only a Mech jumps. The others have the walking MP that is usual for their kind."""
    arena = arenalos.load(source)
    walks, works = {"mech": 5, "tracked": 5, "wheeled": 6, "hover": 8, "infantry": 1}, []
    for kind, walk in walks.items():
        own = {"unit": arenalos.Unit(kind=kind), "walk": walk, "jump": 5 * (kind == "mech")}
        states = labelled(arena, states_of(arena, kind=kind))
        works.append(warm(functools.partial(rank_all, arena, states, **own)))
    times = in_turn(*works, setup=None, rounds=5, spell=5)
    for (kind, walk), seconds in zip(walks.items(), times, strict=True):
        what = f"{Path(source).stem}: rank_moves, {kind}, walk {walk}"
        scoreboard.record(what, seconds / STATES * 1e6, "us", at_most=150)


def in_a_shaft(arena, at):
    """Whether a position is in a shaft, where the peer would look through closed doors."""
    return any(
        tuple(layout_of(arena).positions[at, :2]) in lift.hexes for lift in plan_of(arena).lifts
    )


def test_a_batch(benchmark, scoreboard, source):
    arena = arenalos.load(source)
    at, facing, enemies = map(np.array, zip(*states_of(arena, 2000), strict=True))
    work = functools.partial(rank_batch, arena, at, facing=facing, enemies=enemies, **PACE)
    seconds, batch = timed(benchmark, functools.partial(work, threads=THREADS))
    note = f"{median_time(functools.partial(work, threads=1)) / len(at) * 1e6:.0f} us on one thread"
    what = f"{Path(source).stem}: rank_batch, the best move of a state"
    scoreboard.record(what, seconds / len(at) * 1e6, "us", check=checksum(batch.scores), note=note)


def test_armed_against_the_release(scoreboard, baseline, source):
    """Each side is a process of its own, and they take turns."""
    states, script = (
        json.dumps(states_of(arenalos.load(source), 400)),
        Path(__file__).parent / "rank.py",
    )
    folders = baseline, Path(arenalos.__file__).parents[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, script, source, states]
    with (
        subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(folders[0])}, **pipes) as old,
        subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(folders[1])}, **pipes) as new,
    ):

        def seconds(side, work):
            print(work, file=side.stdin, flush=True)
            return float(side.stdout.readline())

        for work in "rank_moves", "rank_batch":
            then, now = np.transpose([[seconds(s, work) for s in (old, new)] for _ in range(41)])
            note = f"{np.median(now) * 1e6:.0f} us, against {np.median(then) * 1e6:.0f}"
            what = f"{Path(source).stem}: {work}, armed, against unarmed in 4f117d9"
            scoreboard.record(what, np.median(now / then), at_most=2, note=note)


def test_new_enemies_on_a_large_map(scoreboard):
    """Each call has enemies where none has stood before, so their paths are not yet known."""
    arena, rng = arenalos.from_arrays(np.zeros((90, 90), int)), np.random.default_rng(1)
    spots = [
        [
            f"{column + across:02}{row + down:02}"
            for across, down in ((0, 0), (4, 4), (-4, 4), (4, -4), (-4, -4))
        ]
        for column, row in rng.permutation(np.mgrid[20:70:3, 20:70:3].reshape(2, -1).T).tolist()
    ]
    states = [(at, 1, enemies) for at, *enemies in spots]
    warm(functools.partial(rank_all, arena, states[:2]))
    first = median_time(functools.partial(rank_all, arena, states), rounds=1)
    again = median_time(warm(functools.partial(rank_all, arena, states)))
    note = f"{first / len(states) * 1e6:.0f} us"
    scoreboard.record(
        "90x90: rank_moves against new enemies, in warm rankings", first / again, note=note
    )


def test_the_side_hit(scoreboard):
    arena, (at, facing, enemies) = arenalos.load("factory"), states_of(arenalos.load("factory"))[0]
    rank = warm(functools.partial(arenalos.rank_moves, arena, at, facing, enemies=enemies, **PACE))
    moves = rank()
    sides = functools.partial(side_hit, arena, enemies[0], moves.positions, moves.facings)
    times = in_turn(sides, rank, setup=None, rounds=51)
    scoreboard.record(
        "factory: side_hit of every move, in rankings", times[0] / times[1], at_most=5
    )


def test_cost_follows_reach(scoreboard):
    """The same flat ground round the unit, on a board with 25 times the hexes."""
    states = [("0909", way, ["0505", "1313", "0513", "1305"]) for way in range(1, 7)] * 10
    maps = [arenalos.from_arrays(np.zeros((side, side), int)) for side in (18, 90)]
    works = [functools.partial(rank_all, arena, states) for arena in maps]
    seconds = in_turn(*works, setup=None, rounds=11, spell=3)
    scoreboard.record("rank_moves on 90x90, against 18x18", seconds[1] / seconds[0], at_most=1.3)


def test_a_board_too_large_for_a_matrix(benchmark, scoreboard, large_board):
    arena = arenalos.load(large_board)
    states = labelled(arena, states_of(arena))
    seconds, best = timed(benchmark, functools.partial(rank_all, arena, states))
    name, check = Path(large_board).stem, checksum(best)
    scoreboard.record(f"{name}: rank_moves, tracing", seconds / STATES * 1e6, "us", check=check)


def test_a_table(benchmark, scoreboard):
    table, enemies = arenalos.load("tournament"), [(40, 10), (50, 22), (32, 40), (30, 18)]
    work = functools.partial(arenalos.rank_moves, table, (19, 26), move=6, enemies=enemies)
    seconds, moves = timed(benchmark, work, rounds=20)
    note = f"{len(moves)} moves"
    what = "tournament: rank_moves, 6 inches"
    scoreboard.record(what, seconds * 1e6, "us", check=checksum(moves.scores), note=note)
