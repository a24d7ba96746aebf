"""Parts of a hex matrix: views against libtcod, and range limits against the whole matrix."""

import functools
import random
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import events
from arenalos._base.files import write_atomically
from arenalos.bulk import write_matrix
from bench import hex_peers
from bench.measure import checksum, in_turn, median_time
from bench.scoreboard import sampled
from bench.test_hexes import fresh, visible

WAYS = {
    "field_of_view": arenalos.field_of_view,
    "rows=": lambda arena, places: visible(arena, rows=places),
}


def scattered(arena, count, rng):
    return rng.sample(range(len(arena.labels)), count)


@pytest.mark.parametrize("count", [1, 4, 64])
@pytest.mark.parametrize("way", WAYS)
def test_views(scoreboard, medium_board, way, count):
    """Each turn looks from new places, and libtcod then looks from the same ones."""
    arena, rng, times = arenalos.load(medium_board), random.Random(count), []
    seen = WAYS[way](arena, scattered(arena, count, rng))
    works = functools.partial(WAYS[way], arena), hex_peers.shadowcasting(arena)[0]
    for _ in range(501):
        times.append(in_turn(*works, setup=scattered(arena, count, rng).copy, rounds=1))
    ours, theirs = np.median(times, axis=0) / count
    scoreboard.record(
        f"{medium_board.stem}: a view of {count} by {way}, times libtcod's time",
        ours / theirs,
        at_most=6,
        aim=1,
        check=checksum(seen),
        note=f"{ours * 1e6:.0f} us, libtcod {theirs * 1e6:.1f}",
    )


@pytest.mark.parametrize("kind", ["smoke", "water", "factory", "storeys"])
def test_views_of_other_arenas(scoreboard, medium_board, storeys, kind):
    """One view; each of a batch of games; and the first view after an event."""
    source, rng = (
        {"factory": "factory", "storeys": storeys}.get(kind, medium_board),
        random.Random(1),
    )
    arena = arenalos.load(source)
    if kind == "smoke":
        arena = events.place_smoke(arena, scattered(arena, 400, rng), density="light").arena
    elif kind == "water":
        level = arena.layers()["level"]
        arena = arenalos.from_arrays(level, water=2 * (level < np.median(level)))
    look, name = functools.partial(arenalos.field_of_view, arena), f"{Path(source).stem}, {kind}"
    look([0])

    def changed():
        return events.place_smoke(arena, scattered(arena, 1, rng)).arena

    one = median_time(look, setup=lambda: scattered(arena, 1, rng), rounds=101)
    batch = median_time(look, setup=lambda: np.reshape(scattered(arena, 128, rng), (32, 4)))
    first = median_time(lambda new: arenalos.field_of_view(new, [77]), setup=changed, rounds=21)
    note = f"{batch / 128 * 1e6:.0f} us in a batch; {first * 1e6:.0f} on a changed arena"
    scoreboard.record(f"{name}: a view", one * 1e6, "us", note=note)


def pairs_within(arena, limit):
    """How many pairs are in range, from a sample of rows."""
    count = len(arena.labels)
    rows = np.random.default_rng(0).choice(count, min(count, 20_000_000 // count), replace=False)
    return (arena.ranges(rows, None) <= limit).sum() * count / len(rows)


def against_the_whole(scoreboard, name, work, load, pairs, board, *, rounds, **targets):
    """Record the cost of a pair in range, to that of a pair of a board's whole matrix."""
    whole_pairs = visible(arenalos.load(board)).size
    work(load())
    ours, whole = in_turn(work, visible, setup=[load, fresh(board)], rounds=rounds)
    ours, whole = ours / pairs, whole / whole_pairs
    note = f"{ours * 1e9:.1f} ns a pair in range, against {whole * 1e9:.2f}"
    scoreboard.record(f"{name}, to a whole matrix", ours / whole, note=note, **targets)


def test_exposure_in_range(scoreboard, medium_board):
    work, load = functools.partial(arenalos.exposure, max_range=21, threads=1), fresh(medium_board)
    name, pairs = f"{medium_board.stem}: exposure within 21", pairs_within(load(), 21)
    against_the_whole(
        scoreboard, name, work, load, pairs, medium_board, rounds=11, at_most=2, aim=0.7
    )


@sampled
def test_writing_in_range(scoreboard, medium_board, tmp_path):
    load = functools.partial(
        arenalos.from_arrays, np.random.default_rng(0).integers(0, 3, (600, 600))
    )
    work = functools.partial(write_matrix, path=tmp_path / "near.npz", max_range=6, threads=1)
    name, pairs = "600 x 600: write_matrix within 6", pairs_within(load(), 6)
    for _ in range(3):  # until the system reuses the last file's pages: see `with_memory`
        work(load())
    against_the_whole(
        scoreboard, name, work, load, pairs, medium_board, rounds=3, at_most=10, aim=3
    )

    content = (tmp_path / "near.npz").read_bytes()

    def write_plainly(_):
        with write_atomically(tmp_path / "near.npz") as file:
            file.write(content)

    name = f"600 x 600: only writing that file's {len(content) / 1e6:.0f} MB"
    against_the_whole(scoreboard, name, write_plainly, list, pairs, medium_board, rounds=3)
