"""Each fast kernel against the tracer, on every pair. tests/sight checks the tracer."""

import dataclasses
import functools
import itertools
import random
import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import Rules, events, los_matrix
from arenalos._core.rules.hexes import VARIANTS
from arenalos._hex.sight import api, fill, storeys, sweeps
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel.arrays import UNRESOLVED
from arenalos._hex.sight.kernel.line import STEP_X, STEP_Y
from arenalos._hex.sight.kernel.sweep import shapes
from bench.arenas import landscape
from tests.reference import generate, plane
from tests.sight.fuzz import keywords, load, trial


@pytest.fixture
def traced(monkeypatch):
    def cells(arena, **options):
        with monkeypatch.context() as patch:
            patch.setattr(fill, "is_for_the_tracer", lambda job: True)
            return los_matrix(arena, **options).cells

    return cells


@pytest.fixture
def unresolved(monkeypatch):
    """Gives the share of a matrix's cells that the vector kernels leave to the tracer."""
    shares, resolve = [], fill._resolve

    def counted(job, rows, dense):
        shares.append(np.mean(job.cells == UNRESOLVED))
        resolve(job, rows, dense)

    def share(arena, **options):
        los_matrix(arena, **options)
        return shares.pop()

    monkeypatch.setattr(fill, "_resolve", counted)
    return share


@pytest.mark.parametrize("kind", generate.KINDS)
def test_whole_matrices_and_parts(kind, traced, monkeypatch):
    """Each kernel gets every matrix that it can take, however small or sparsely built."""
    monkeypatch.setattr(fill, "is_for_the_tracer", lambda job: False)
    monkeypatch.setattr(fill, "_SPARSE", np.inf)
    for seed in range(100, 100 + 2 * len(VARIANTS)):
        rng, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        count = len(arena.labels)
        rows = None if count < 500 else sorted(rng.sample(range(count), 40))
        expected = traced(arena, rows=rows, **options)
        for built_up, scattered, under_water in (0, 0, 2000), (np.inf, 0, 0), (np.inf, np.inf, 0):
            monkeypatch.setattr(fill, "_BUILT_UP", built_up)
            monkeypatch.setattr(fill, "_SCATTERED", scattered)
            monkeypatch.setattr(fill, "_FEW_UNDER_WATER", under_water)
            cells = los_matrix(arena, rows=rows, **options).cells
            np.testing.assert_array_equal(cells, expected, seed)
        few = sorted(rng.sample(range(len(expected)), min(3, len(expected))))
        chosen, some = [(rows or range(count))[n] for n in few], slice(rng.randrange(count), None)
        cells = los_matrix(arena, rows=chosen, columns=some, **options).cells
        np.testing.assert_array_equal(cells, expected[few, some], seed)


@pytest.mark.parametrize("scattered", [0, np.inf])
@pytest.mark.parametrize("kind", ["long", "span-100", "long-arena"])
def test_the_sweep_leaves_both_cells_of_a_pair_or_neither(kind, scattered, monkeypatch):
    """The kernels after it read only the upper triangle, so a lone cell would stay unresolved."""
    left, run_sweep = [], fill.run_sweep

    def noted(job, *args):
        found = run_sweep(job, *args)
        left.append(job.cells == UNRESOLVED)
        return found

    monkeypatch.setattr(fill, "run_sweep", noted)
    monkeypatch.setattr(fill, "_SCATTERED", scattered)
    monkeypatch.setattr(fill, "_BUILT_UP", np.inf)
    for seed in [112, *range(1000, 1024)]:
        _, scene, rules, _ = trial(kind, seed)
        los_matrix(load(scene), rules=rules)
    assert sum(cells.any() for cells in left) > 3
    assert all((cells == cells.T).all() for cells in left)


@pytest.mark.parametrize("rules", [*VARIANTS, Rules(blocking_points=2), Rules(blocking_points=5)])
def test_segments_of_any_length_give_one_answer(rules, traced, monkeypatch):
    arena = load(generate.board(random.Random(5), (21, 36), decks=False))
    expected = traced(arena, rules=rules)
    assert 0 < np.count_nonzero(expected) < expected.size
    for length in (1, 2, 3, 4, 5):
        monkeypatch.setattr(sweeps, "_segment_length", lambda *_, length=length: length)
        np.testing.assert_array_equal(los_matrix(arena, rules=rules).cells, expected, length)


@pytest.mark.parametrize("span", [13, 14, 15, 16, 40, 300])
def test_a_few_eyes_far_apart(span, traced):
    rng = np.random.default_rng(span)
    level = rng.choice([0, 1, span - 1, span], (16, 17), p=[0.6, 0.2, 0.1, 0.1])
    level[:, :8] = np.minimum(level[:, :8], 1 + span // 3)
    woods = rng.integers(0, 3, level.shape) * (rng.random(level.shape) < 0.3)
    arena = arenalos.from_arrays(level, woods=woods, fields=(woods == 0) & (level % 2 == 0))
    np.testing.assert_array_equal(los_matrix(arena).cells, traced(arena))


@pytest.mark.parametrize("levels", [1, 2, 14, 15, 16])
@pytest.mark.parametrize("rules", [Rules(blocking_points=1), Rules(), Rules(woods_height=3)])
def test_eyes_whose_ranks_just_fit_four_bits_and_just_do_not(levels, rules, traced):
    rng = np.random.default_rng(levels)
    level = np.arange(18 * 30).reshape(18, 30) * levels // (18 * 30)
    level = np.where(rng.random(level.shape) < 0.1, rng.integers(0, levels, level.shape), level)
    woods = rng.integers(1, 4, level.shape) * (rng.random(level.shape) < 0.15)
    arena = arenalos.from_arrays(level, woods=woods, fields=rng.random(level.shape) < 0.2)
    for unit in arenalos.Unit(1), arenalos.Unit(2):
        options = {"rules": rules, "attacker": unit, "target": unit}
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


def test_every_segment_of_a_line_has_a_shape():
    """The sweep would read one without a shape as a single hex."""
    numbers, seen = shapes.shapes_up_to(5)[1], set()
    directions = {(x, y): turn for turn, (x, y) in enumerate(zip(STEP_X, STEP_Y, strict=True))}
    for far in itertools.product(range(14), range(-18, 19)):
        for version in plane.versions((0, 0), far):
            centres = [(6 * c, 4 * r + 2 * (c & 1)) for (c, r), _, _ in version]
            turns = [directions[plane.minus(b, a)] for a, b in itertools.pairwise(centres)]
            seen |= {tuple(turns[n : n + 4]) for n in range(len(turns))}
    assert len(seen) > 100
    for turns in seen:
        assert numbers[functools.reduce(lambda code, n: code << shapes.TURN_BITS | n, turns, 1)]


@pytest.mark.parametrize("kind", generate.KINDS)
def test_every_cell_is_written_whatever_the_memory_held(kind, traced, monkeypatch):
    monkeypatch.setattr(api, "new_cells", lambda *shape: np.full(shape, 0xFD, np.uint8))
    monkeypatch.setattr(fill, "_CLEARED_A_BLOCK", 200)
    monkeypatch.setattr(fill, "_CELLS_A_LINE", 0)
    for seed in range(6):
        _, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        rows = None if len(arena.labels) < 500 else slice(0, None, 20)
        cells = los_matrix(arena, rows=rows, **options).cells
        np.testing.assert_array_equal(cells, traced(arena, rows=rows, **options), seed)


@pytest.mark.parametrize("rules", VARIANTS)
@pytest.mark.parametrize("span", [110, 240, 1900])
def test_levels_far_apart(rules, span, traced, unresolved):
    rng = np.random.default_rng(span)
    level = rng.integers(0, 6, (14, 15)) * span // 5 - span // 2 + rng.integers(0, 3, (14, 15))
    arena = arenalos.from_arrays(level, woods=rng.integers(0, 3, level.shape))
    assert unresolved(arena, rules=rules) == 0
    np.testing.assert_array_equal(los_matrix(arena, rules=rules).cells, traced(arena, rules=rules))


@pytest.mark.parametrize("rules", [*VARIANTS, Rules(blocking_points=4), Rules(blocking_points=30)])
def test_the_factory_is_left_to_the_vector_kernels(rules, traced, unresolved):
    """Pairs in one hex, which are the tracer's, are 0.3% of all."""
    factory = arenalos.load("factory")
    smoky = events.place_smoke(factory, slice(None, None, 7)).arena
    assert unresolved(factory, rules=rules) < 0.015
    assert unresolved(smoky, rules=rules, target=arenalos.Unit(1)) < 0.015
    np.testing.assert_array_equal(los_matrix(smoky, rules=rules).cells, traced(smoky, rules=rules))


@pytest.mark.parametrize("kind", ["large-arena", "long-arena"])
def test_random_arenas_are_left_to_the_vector_kernels(kind, unresolved):
    shares = []
    for seed in range(2 * len(VARIANTS)):
        _, scene, rules, heights = trial(kind, seed)
        shares.append(unresolved(load(scene), **keywords(rules, heights)))
    assert np.median(shares) < 0.05


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_town_is_left_to_the_vector_kernels(rules, unresolved):
    """With its interiors, lakes and bridges."""
    scene = landscape((30, 30), hills=4, hilly=0.4, wooded=0.2, built=0.15)
    assert unresolved(load(dataclasses.replace(scene, interiors=True)), rules=rules) < 0.02


def test_lines_that_meet_too_many_walls_are_traced(traced, unresolved, monkeypatch):
    factory = arenalos.load("factory")
    monkeypatch.setattr(storeys, "_MEETINGS", 1)
    assert unresolved(factory, rules="geometric") > 0.1
    cells = los_matrix(factory, rules="geometric").cells
    np.testing.assert_array_equal(cells, traced(factory, rules="geometric"))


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


def test_a_few_positions_far_apart_are_not_swept(traced, unresolved):
    rng = np.random.default_rng(1)
    arena = arenalos.from_arrays(rng.integers(0, 3, (60, 60)) // 2)
    some = np.sort(rng.choice(3600, 30, replace=False))
    assert unresolved(arena, rows=some, columns=some) == 1
    assert unresolved(arena, rows=slice(None, None, 5)) == 0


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
