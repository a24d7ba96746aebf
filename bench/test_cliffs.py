"""Cliffs: how much one step away from the usual arena or rules costs.

Each row is a ratio of times for a pair, timed as in `test_hexes.py`.
"""

import functools
import random
import statistics
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import Rules, events
from arenalos._core.rules.hexes import VARIANTS
from bench import arenas
from bench.measure import checksum, in_turn, median_time
from bench.scoreboard import sampled
from bench.test_hexes import fresh, visible
from tests.reference import generate
from tests.sight.fuzz import keywords

RULES = {**VARIANTS, "blocking_points=4": Rules(blocking_points=4)}


def compare(scoreboard, name, load, usual, *, rules=None, usual_rules=None, rounds=5, **targets):
    """Record the cost of a pair in the arena that `load` makes, to that in the `usual` one."""
    works = [functools.partial(visible, rules=each) for each in (rules, usual_rules)]
    seen, usual_pairs = works[0](load()), works[1](usual()).size
    ours, theirs = in_turn(*works, setup=[load, usual], rounds=rounds)
    ours, theirs = ours / seen.size, theirs / usual_pairs
    note = f"{ours * 1e9:.2f} ns a pair, against {theirs * 1e9:.2f}"
    scoreboard.record(name, ours / theirs, check=checksum(seen), note=note, **targets)


def smoky(load, count):
    """As `load`, with light smoke at `count` random positions."""
    labels = random.Random(1).sample(load().labels, count)
    return lambda: events.place_smoke(load(), labels, density="light").arena


def built_on(board, folder, text):
    """Loads an arena file that adds `text` to a board, under a board's rules."""
    path = folder / "built.toml"
    (folder / "base.board").write_bytes(board.read_bytes())
    path.write_text(
        f'format = 1\ngrid = "hex"\nboard = "base.board"\nrules = "total-warfare"\n{text}'
    )
    return fresh(path)


@pytest.mark.parametrize("smoke", [0, 40])
@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("arena", ["factory", "storeys"])
def test_variant_with_storeys(scoreboard, storeys, arena, name, smoke):
    source = storeys if arena == "storeys" else arena
    if name == "two-segment" and not smoke:
        pytest.skip("it is the default")
    load = smoky(fresh(source), smoke) if smoke else fresh(source)
    what = f"{Path(source).stem}: {name}{' in smoke' if smoke else ''}, to the default"
    rounds = 3 if arena == "storeys" else 9
    compare(
        scoreboard, what, load, fresh(source), rules=RULES[name], rounds=rounds, at_most=3, aim=1.5
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_on_a_board(scoreboard, medium_board, name):
    what, load = f"{medium_board.stem}: {name}, to the default", fresh(medium_board)
    compare(scoreboard, what, load, load, rules=name, rounds=11, at_most=3, aim=1.5)


@pytest.mark.parametrize("change", ["one wall", "1,000 hexes of smoke", "one hex at level 300"])
def test_one_change_to_a_board(scoreboard, medium_board, tmp_path, change):
    plain = fresh(medium_board)
    if change == "one wall":
        text = 'wall = [{ path = ["3234:7", "3234:5"], levels = [0, 12] }]'
        load = built_on(medium_board, tmp_path, text)
    elif change == "one hex at level 300":
        load = built_on(medium_board, tmp_path, 'terrain = [{ hexes = "3234", level = 300 }]')
    else:
        load = smoky(plain, 1000)
    what = f"{medium_board.stem}: with {change}, to without"
    compare(scoreboard, what, load, plain, at_most=3, aim=1.2)


@sampled
@pytest.mark.filterwarnings("ignore:.* are underground")
@pytest.mark.parametrize("levels", [[0, 6], [-9, 0], [-9, 12]])
def test_scattered_walls(scoreboard, medium_board, tmp_path, levels):
    """On ground either side of level 0, lines pass under the first and over the second."""
    rng = random.Random(30)
    hexes = [f"{rng.randint(1, 64):02}{rng.randint(1, 68):02}" for _ in range(30)]
    walls = ", ".join(f'{{ path = ["{at}:7", "{at}:5"], levels = {levels} }}' for at in hexes)
    load = built_on(medium_board, tmp_path, f"wall = [{walls}]")
    what = f"{medium_board.stem}: with 30 scattered walls at levels {levels}, to without"
    compare(scoreboard, what, load, fresh(medium_board), rounds=7, at_most=4, aim=1.5)


def hills(size, levels):
    return functools.partial(arenalos.from_arrays, arenas.height_map(size, levels))


def test_many_levels(scoreboard):
    many, few = hills((64, 68), 900), hills((64, 68), 30)
    compare(scoreboard, "a height map of 900 levels, to one of 30", many, few, at_most=5, aim=2)


def test_long_dead_zones(scoreboard):
    what, long, short = "dead-zones: 8 x 260, to 8 x 248", hills((8, 260), 10), hills((8, 248), 10)
    compare(
        scoreboard,
        what,
        long,
        short,
        rules="dead-zones",
        usual_rules="dead-zones",
        at_most=3,
        aim=1.2,
    )


def test_a_wide_map(scoreboard):
    level = arenas.height_map((999, 2), 10)
    wide, long = (functools.partial(arenalos.from_arrays, each) for each in (level, level.T))
    compare(scoreboard, "999 x 2, to 2 x 999", wide, long, at_most=2, aim=1)


def tower(storeys):
    """Floors 2 levels apart, each with its own holes."""
    rng, size = np.random.default_rng(1), (7, 7)
    floors = {2 * storey: rng.random(size) > 0.2 for storey in range(1, storeys + 1)}
    return functools.partial(arenalos.from_arrays, np.zeros(size, int), floors=floors)


def test_many_storeys(scoreboard):
    compare(
        scoreboard, "a tower of 70 storeys, to one of 30", tower(70), tower(30), at_most=3, aim=1.2
    )


def random_arena(rng):
    """Large enough that the cost of a call does not pass for that of its pairs."""
    size = rng.choice([(rng.randint(20, 32), rng.randint(20, 32)), (5, 130), (130, 5)])
    if rng.random() < 0.5:
        span, interiors = rng.choice([3, 6, 100, 400]), rng.random() < 0.3
        return generate.board(rng, size, span, interiors=interiors)
    return generate.arena(
        rng, size, rng.randint(1, 3), rng.choice([0, 10, 60]), on_board=rng.random() < 0.3
    )


def test_random_arenas_under_random_rules(scoreboard, tmp_path):
    costs = {}
    for seed in range(30):
        rng = random.Random(seed)
        scene, rules, heights = random_arena(rng), generate.mixed_rules(rng), generate.heights(rng)
        load = fresh(scene.write(tmp_path), interiors=scene.interiors)
        work = functools.partial(visible, **keywords(rules, heights))
        pairs = work(load()).size
        what = f"seed {seed}: {scene.size}, {len(scene.floors)} floors, {len(scene.walls)} walls"
        costs[f"{what}, {rules.intervening}, floors {rules.floors}"] = (
            1e9 * median_time(work, setup=load, rounds=3) / pairs
        )
    scoreboard.record(
        "random arenas and rules: median pair", statistics.median(costs.values()), "ns"
    )
    for what in sorted(costs, key=costs.get, reverse=True)[:3]:
        scoreboard.record("random arenas and rules: a dearest pair", costs[what], "ns", note=what)
