"""Bulk work: many small boards, a memory limit, a range limit, lookups and studies."""

import functools
import itertools
import json
import shutil
import statistics
import sys
import time

import numpy as np
import pytest

import arenalos
from arenalos import Unit
from arenalos.bulk import Library, write_matrix
from bench.arenas import landscape
from bench.measure import THREADS, checksum, in_turn, median_time, timed
from bench.scoreboard import sampled
from bench.test_processes import python

BOARDS = 1000
STUDIED = ["total-warfare", "diagram", "dead-zones"]
LIMIT_MB = 500
COMMAND_WITH_PEAK = """
import sys
from arenalos._cli.main import main
main(sys.argv[1:], standalone_mode=False)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.fixture(scope="session")
def many_boards(pytestconfig, tmp_path_factory):
    """A folder of small boards, each under a name of its own: the real ones in turn, if given."""
    given = pytestconfig.getoption("--boards")
    texts = [path.read_bytes() for path in sorted(given.glob("16x17*.board"))] if given else []
    kind = {"hills": 3, "hilly": 0.3, "wooded": 0.2, "built": 0.03}
    texts = texts or [landscape((16, 17), **kind, seed=n).board_text().encode() for n in range(50)]
    folder = tmp_path_factory.mktemp("boards")
    for number, text in zip(range(BOARDS), itertools.cycle(texts)):
        (folder / f"{number}.board").write_bytes(text)
    return folder


def test_many_small_boards(benchmark, scoreboard, many_boards, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())

    def run(source, folder):
        words = ["precompute", source, "-o", folder, "--threads", THREADS, "--json"]
        return folder, json.loads(python("-m", "arenalos", *words).stdout)

    start_up = median_time(lambda: run(many_boards / "0.board", next(folders)), rounds=3)
    seconds, (folder, first) = timed(benchmark, lambda: run(many_boards, next(folders)), rounds=2)
    began = time.perf_counter()
    _, second = run(many_boards, folder)
    again = time.perf_counter() - began
    assert (first["written"], second["unchanged"]) == (BOARDS, BOARDS)

    library = Library(folder)
    check = checksum(*(library.matrix(many_boards / f"{n}.board").cells for n in range(8)))
    each = (seconds - start_up) / (BOARDS - 1) * 1e3
    note = f"after {start_up:.1f} s of start-up; a rerun takes {again:.1f} s in all"
    name = f"precompute: each of {BOARDS:,} small boards"
    scoreboard.record(name, each, "ms", at_most=5, check=check, note=note)


@sampled
def test_a_study_of_many_small_boards(scoreboard, many_boards):
    found = arenalos.study(many_boards / "0.board", STUDIED)  # start-up

    def run():
        nonlocal found
        found = arenalos.study(many_boards, STUDIED, threads=1)

    each = median_time(run, rounds=1) / BOARDS * 1e3
    assert len(found.arenas) == BOARDS
    check = checksum(np.array([variant.visible for variant in found.total.variants]))
    name = f"study: each of {BOARDS:,} small boards, under three variants"
    scoreboard.record(name, each, "ms", at_most=5, check=check, note="one thread")


@pytest.mark.parametrize("shares", [False, True])
def test_counting_against_tracing(scoreboard, medium_board, shares):
    """All the time that `compare` takes besides tracing, on an arena that is already set up."""
    arena, ratios = arenalos.load(medium_board), []
    for _ in range(6):
        began = time.perf_counter()
        found = arenalos.compare(arena, STUDIED, shares=shares, threads=1)
        whole, tracing = time.perf_counter() - began, sum(v.seconds for v in found.variants)
        ratios.append(whole / tracing - 1)
    name = f"{medium_board.stem}: counting{' with shares' * shares}, against tracing"
    scoreboard.record(name, statistics.median(ratios[1:]), at_most=1, note="one thread")


def test_range_limit_on_the_largest_map(scoreboard, tmp_path):
    sides, rng = (200, 999), np.random.default_rng(0)
    maps = [arenalos.from_arrays(rng.integers(0, 3, (side, side))) for side in sides]
    write = functools.partial(write_matrix, max_range=3, threads=1)
    works = [functools.partial(write, each, tmp_path / f"{n}.npz") for n, each in enumerate(maps)]
    small, large = np.divide(in_turn(*works, setup=None, rounds=7), np.square(sides))
    name, note = "999 x 999: a hex within range 3, against 200 x 200", f"{large * 999**2:.1f} s"
    scoreboard.record(name, large / small, at_most=2, note=note)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_limit(benchmark, scoreboard, large_board, medium_board, tmp_path):
    arenalos.los_matrix(arenalos.load(medium_board))  # so that the child need not compile
    words = ["precompute", large_board, "-o", tmp_path, "--max-memory", f"{LIMIT_MB}MB", "--json"]
    done = benchmark.pedantic(python, ("-c", COMMAND_WITH_PEAK, *words, "--threads", THREADS))
    summary, _, peak = done.stdout.strip().rpartition("\n")
    check = checksum(Library(tmp_path).matrix(large_board).cells)
    assert check == checksum(arenalos.los_matrix(arenalos.load(large_board)).cells)
    scoreboard.record(
        f"{large_board.stem}: peak memory under --max-memory {LIMIT_MB}MB",
        int(peak) * 1024 / 1e6,
        "MB",
        at_most=LIMIT_MB,
        check=check,
        note=f"traced and written in {json.loads(summary)['seconds']:.1f} s",
    )
    next(tmp_path.glob("*.npz")).unlink()


def test_range_limit(scoreboard, large_board, medium_board, tmp_path):
    """Six times the positions have six times the pairs in range, and 39 times the pairs."""
    large, medium = arenalos.load(large_board), arenalos.load(medium_board)

    def near(arena, name):
        return write_matrix(arena, tmp_path / name, max_range=15, threads=THREADS)

    works = (lambda: near(large, "large.npz")), (lambda: near(medium, "medium.npz"))
    seconds, each = in_turn(*works, setup=None, rounds=7)
    los, each = works[0](), each / len(medium.labels)
    scoreboard.record(
        f"{large_board.stem}: a row within range 15, against {medium_board.stem}",
        seconds / len(large.labels) / each,
        at_most=2,
        check=checksum(los.to_sparse().indices),
        note=f"{seconds:.2f} s in all",
    )


def test_opening_and_lookups(scoreboard, large_board, medium_board, tmp_path):
    large, medium = tmp_path / "large.npz", tmp_path / "medium.npz"
    write_matrix(arenalos.load(large_board), large)
    write_matrix(arenalos.load(medium_board), medium)
    los, opening = arenalos.load_matrix(large), arenalos.load_matrix
    seconds, usual = in_turn(opening, opening, setup=[lambda: large, lambda: medium], rounds=101)
    name = f"{large_board.stem}: opening its matrix, against {medium_board.stem}"
    scoreboard.record(name, seconds / usual, at_most=1.5, note=f"{seconds * 1e3:.2f} ms")

    picks = np.random.default_rng(1).integers(los.shape[0], size=(2000, 2))
    pairs = [(los.rows[row], los.columns[column]) for row, column in picks]

    def look_up():
        return [los.pair(*pair).modifier for pair in pairs]

    first, later = (median_time(look_up, rounds=rounds) / len(pairs) * 1e6 for rounds in (1, 3))
    note = f"{first:.0f} us where its cells are first read and checked"
    name = f"{large_board.stem}: one saved pair, by labels"
    scoreboard.record(name, later, "us", check=checksum(np.array(look_up())), note=note)
    large.unlink()


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def test_nine_pairs_of_units(scoreboard, pytestconfig, medium_board, tmp_path):
    """A library, against saving each of its matrices uncompressed."""
    given = pytestconfig.getoption("--boards")
    boards = sorted(given.glob("*.board")) if given else [medium_board]
    units = [Unit(), Unit(kind="tracked"), Unit(kind="infantry")]
    nine, folder = list(itertools.product(units, units)), tmp_path / "library"

    def plainly(_):
        for arena in map(arenalos.load, boards):
            for attacker, target in nine:
                asked = {"attacker": attacker, "target": target, "threads": THREADS}
                write_matrix(arena, tmp_path / "plain.npz", **asked)

    def as_library(_):
        arenalos.precompute(boards, folder, units=nine, threads=THREADS)

    arenalos.precompute(medium_board, folder)  # start-up
    setups = [lambda: None, lambda: shutil.rmtree(folder)]
    plain, seconds = in_turn(plainly, as_library, setup=setups, rounds=1 if given else 9)
    pairs = sum(9 * len(arenalos.load(board).labels) ** 2 for board in boards)
    name = f"a library of nine pairs of units on {len(boards)} boards"
    scoreboard.record(f"{name}: a pair", 8 * bytes_in(folder) / pairs, "bits", at_most=1)
    note = f"{seconds:.1f} s"
    scoreboard.record(f"{name}: writing, against format 1", seconds / plain, at_most=1, note=note)
    shutil.rmtree(folder)
    (tmp_path / "plain.npz").unlink()


def test_a_range_limit_in_a_library(scoreboard, pytestconfig, medium_board, tmp_path):
    given = pytestconfig.getoption("--boards")
    boards = [*given.glob("[13]?x*.board"), medium_board] if given else [medium_board]
    whole, near = (
        {entry.arena: (tmp_path / entry.file).stat().st_size for entry in summary.written}
        for summary in (arenalos.precompute(boards, tmp_path, max_range=r) for r in (None, 21))
    )
    worst = max(near[name] / whole[name] for name in whole)
    scoreboard.record(
        "a library's file within range 21, against whole: the worst", worst, at_most=1
    )


def test_lookups_in_a_library(scoreboard, large_board, tmp_path):
    arena = arenalos.load(large_board)
    arenalos.precompute(arena, tmp_path / "library")
    opening = median_time(lambda: Library(tmp_path / "library").matrix(arena), rounds=3)
    los = Library(tmp_path / "library").matrix(arena)
    columns = np.random.default_rng(1).integers(los.shape[1], size=500)
    pairs = list(
        zip(los.rows[:: len(los.rows) // 500], np.take(los.columns, columns).tolist(), strict=False)
    )

    def milliseconds_each():
        began = time.thread_time()
        for pair in pairs:
            los.pair(*pair)
        return (time.thread_time() - began) / len(pairs) * 1e3

    first, *later = (milliseconds_each() for _ in range(4001))
    name, note = f"{large_board.stem}: a pair in a library", f"opening takes {opening * 1e3:.0f} ms"
    check = checksum(np.array([los.pair(*pair).modifier for pair in pairs]))
    scoreboard.record(f"{name}, first read", first, "ms", at_most=1, check=check, note=note)
    scoreboard.record(f"{name}, later", statistics.median(later) * 1e3, "us", at_most=5)
