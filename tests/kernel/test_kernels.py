"""Each fast kernel against the tracer, on every pair. tests/sight checks the tracer."""

import random
import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import Rules, los_matrix
from arenalos._hex.sight import fill, sweeps
from arenalos._hex.sight.job import Job
from arenalos._rules.hexes import VARIANTS
from tests.reference import generate
from tests.sight.fuzz import keywords, load, trial


@pytest.fixture
def traced(monkeypatch):
    def cells(arena, **options):
        with monkeypatch.context() as patch:
            patch.setattr(fill, "_fits_bytes", lambda job: False)
            return los_matrix(arena, **options).cells

    return cells


@pytest.mark.parametrize("kind", generate.KINDS)
def test_whole_matrices_and_single_rows(kind, traced):
    for seed in range(100, 100 + 2 * len(VARIANTS)):
        rng, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        count = len(arena.labels)
        rows = None if count < 500 else sorted(rng.sample(range(count), 40))
        expected = traced(arena, rows=rows, **options)
        np.testing.assert_array_equal(los_matrix(arena, rows=rows, **options).cells, expected, seed)
        few = sorted(rng.sample(range(len(expected)), min(3, len(expected))))
        chosen = [(rows or range(count))[n] for n in few]
        np.testing.assert_array_equal(
            los_matrix(arena, rows=chosen, **options).cells, expected[few], seed
        )


@pytest.mark.parametrize("rules", [*VARIANTS, Rules(blocking_points=2), Rules(blocking_points=5)])
def test_pieces_of_any_length_give_one_answer(rules, traced, monkeypatch):
    arena = load(generate.board(random.Random(5), (21, 36), decks=False))
    expected = traced(arena, rules=rules)
    assert 0 < np.count_nonzero(expected) < expected.size
    for length in (1, 2, 4, 7):
        monkeypatch.setattr(sweeps, "_piece_length", lambda job, length=length: length)
        np.testing.assert_array_equal(los_matrix(arena, rules=rules).cells, expected, length)


@pytest.mark.parametrize("rules", ["two-segment", "dead-zones"])
def test_a_cache_of_any_size_gives_one_answer(rules, traced, monkeypatch):
    arena = load(generate.board(random.Random(6), (9, 41)))
    monkeypatch.setattr(fill, "_storeyed", lambda job: False)
    for target in (arenalos.Unit(1), arenalos.Unit(2)):
        expected = traced(arena, rules=rules, target=target)
        for size in (1, 20_000, 200_000):
            monkeypatch.setattr(sweeps, "_LINE_CACHE_BYTES", size)
            cells = los_matrix(arena, rules=rules, target=target).cells
            np.testing.assert_array_equal(cells, expected, size)


@pytest.mark.parametrize("name", ["factory", "depot"])
@pytest.mark.parametrize("heights", [(2, 2), (1, 2), (1, 1), (5, 3)])
def test_the_built_in_arenas(name, heights, traced):
    arena, options = arenalos.load(name), keywords(None, heights)
    np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


@pytest.mark.parametrize("size", [(999, 2), (1, 999), (3, 700)])
@pytest.mark.parametrize("rules", ["total-warfare", "diagram", "dead-zones", "geometric"])
def test_the_longest_lines_overflow_no_count(size, rules, traced):
    """Long runs of woods and fields would wrap a byte back to a count that lets sight through."""
    level, woods = np.zeros(size, int), np.zeros(size, int)
    level.flat[[0, -1]] = 0, 1
    woods.flat[: woods.size // 2] = 1
    arena = arenalos.from_arrays(level, woods=woods, fields=1 - woods)
    count, options = len(arena.labels), {"rules": rules, "attacker": arenalos.Unit(1)}
    options["target"] = options["attacker"]
    for rows in ([0, count - 1], range(8)):
        np.testing.assert_array_equal(
            los_matrix(arena, rows=rows, **options).cells, traced(arena, rows=rows, **options)
        )


def test_a_row_never_costs_the_whole_matrix(monkeypatch):
    """The kernels are given one row of pairs, and its memory grows as the map, not its square."""
    shapes, start, bytes_a_position = [], Job.__init__, []

    def noted(job, *args):
        start(job, *args)
        shapes.append((len(job.attackers), len(job.targets)))

    los_matrix(arenalos.from_arrays(np.zeros((9, 9), int)), rows=[0])  # this one may compile
    monkeypatch.setattr(Job, "__init__", noted)
    for side in 50, 200:
        arena = arenalos.from_arrays(np.zeros((side, side), int))
        tracemalloc.start()
        row = los_matrix(arena, rows=[side**2 // 2])
        bytes_a_position.append(tracemalloc.get_traced_memory()[1] / side**2)
        tracemalloc.stop()
        assert row.visible.all()
    assert shapes == [(1, 2500), (1, 40_000)]
    assert 1 < bytes_a_position[1] < 2 * bytes_a_position[0]
