"""`arenalos.compare` against counting pair by pair."""

import collections
import dataclasses
import itertools
import json
import math
import pickle
import random
import time
import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Model, Rules, TableRules, Unit, events, variants
from arenalos._api.games import checked_query
from arenalos._compare.compare import checked_cases, checked_counting, compare_cases, standable
from arenalos._compare.results import TOTALS
from arenalos._core.query import Query
from arenalos._core.rules.hexes import VARIANTS
from tests.ranges import shot_ranges
from tests.reference import generate
from tests.sight.fuzz import load


def storey(arena, label):
    spot, level = label.split("@")
    levels = [float(other.split("@")[1]) for other in arena.labels if other.startswith(f"{spot}@")]
    ground = 0 if arena.grid == "table" else min(levels)
    return "ground" if float(level) == ground else f"level {level}"


def assert_counted_right(arena, variant, before, after, max_range=math.inf):
    totals, details = collections.Counter(), collections.Counter()
    labels = before.rows
    indices = [arena.index(label) for label in labels]
    storeys, models = [storey(arena, label) for label in labels], {"target": before.target}
    ranges, later = (
        shot_ranges(arena, indices, indices, rules=each.rules, **models) for each in (before, after)
    )
    counted = (np.minimum(ranges, later) <= max_range) & ~np.ma.getmaskarray(before.visible)
    hidden = arenalos.Pair(False, False, 0, 0)
    for i, j in itertools.product(range(len(labels)), repeat=2):
        if not counted[i, j]:
            continue
        old = before.pair(i, j) if ranges[i, j] <= max_range else hidden
        new = after.pair(i, j) if later[i, j] <= max_range else hidden
        if max_range < math.inf:
            details["range", math.ceil(round(ranges[i, j], 6)), "visible_before"] += old.visible
        totals["visible"] += new.visible
        for end in {i, j} if old != new else ():
            details["position", labels[end], "changed"] += 1
        if old.visible != new.visible:
            change = "gained" if new.visible else "lost"
            totals[change] += 1
            details["range", math.ceil((later if new else ranges)[i, j]), change] += 1
            details["storey", (storeys[i], storeys[j]), change] += 1
            details.update(("position", labels[end], change) for end in {i, j})
        else:
            totals["cover_gained"] += new.cover > old.cover
            totals["cover_lost"] += new.cover < old.cover
            for name in ("hindrance", "modifier"):
                totals[f"{name}_up"] += getattr(new, name) > getattr(old, name)
                totals[f"{name}_down"] += getattr(new, name) < getattr(old, name)
    assert collections.Counter({name: getattr(variant, name) for name in TOTALS}) == totals
    assert variant.share == totals["visible"] / counted.sum()

    given = collections.Counter()
    for at in variant.by_range:
        given["range", at.range, "visible_before"] += at.visible_before or 0
    for change in ("gained", "lost"):
        for at in variant.by_range:
            given["range", at.range, change] += getattr(at, change)
        for at in variant.by_storey:
            given["storey", (at.attacker, at.target), change] += getattr(at, change)
    for at, change in itertools.product(variant.most_affected, ("gained", "lost", "changed")):
        given["position", at.label, change] += getattr(at, change)
    assert given == details
    order = [(at.gained + at.lost, at.changed) for at in variant.most_affected]
    assert order == sorted(order, reverse=True)

    for example in variant.examples:
        for sight, matrix in ((example.before, before), (example.after, after)):
            expected = dataclasses.astuple(matrix.pair(sight.attacker, sight.target))[:4]
            assert (sight.visible, sight.cover, sight.hindrance, sight.modifier) == expected
        field = "visible" if example.change in ("gained", "lost") else example.change
        assert getattr(example.before, field) != getattr(example.after, field)
        assert example.after.visible == (example.change != "lost")
    shown = {example.change for example in variant.examples}
    assert {"gained", "lost"} & shown == {change for change in ("gained", "lost") if totals[change]}


def in_blocks(arena, rules=None, pairs=1500, *, after=None, standable_by=None, **keywords):
    """`compare`, with only a few pairs traced at once."""
    usual = {"max_range": None, "shares": False, "most_affected": 5, "examples": 1}
    counted = {name: keywords.pop(name, default) for name, default in usual.items()}
    counting = checked_counting(standable_by=standable_by, **counted)._replace(block_pairs=pairs)
    progress = keywords.pop("progress", None)
    cases = checked_cases(checked_query(arena, **keywords), rules, after)
    return compare_cases(standable(cases, standable_by), counting, progress)


@pytest.mark.parametrize("seed", range(6))
def test_counts_on_hexes(seed):
    compare = in_blocks if seed % 2 else arenalos.compare
    rng = random.Random(seed)
    arena = load(generate.arena(rng, (6, 7), on_board=seed > 2))
    rules = ["two-segment", "master-rules", generate.mixed_rules(rng)]
    units = {"attacker": Unit(rng.randint(1, 3)), "target": Unit(2)}
    found = compare(arena, rules, most_affected=10**6, examples=2, **units)
    matrices = [arenalos.los_matrix(arena, rules=each, **units) for each in rules]
    assert found.pairs == matrices[0].cells.size
    assert found.variants[1].most_affected
    for variant, matrix in zip(found.variants, matrices, strict=True):
        assert_counted_right(arena, variant, matrices[0], matrix)


def test_counts_on_a_table():
    table, rules = arenalos.load("tournament", grid_step=6), ["house", "true-sight", "open-forests"]
    found = in_blocks(table, rules, most_affected=10**6, target=Model(height=2))
    matrices = [arenalos.los_matrix(table, rules=each, target=Model(height=2)) for each in rules]
    assert found.variants[1].lost
    assert found.variants[2].gained
    for variant, matrix in zip(found.variants, matrices, strict=True):
        assert_counted_right(table, variant, matrices[0], matrix)


@pytest.mark.parametrize("max_range", [0, 3, 4.5, 1000])
def test_a_range_limit_on_hexes(max_range):
    rng = random.Random(max_range)
    arena = load(generate.arena(rng, (34, 3) if max_range == 3 else (6, 7), on_board=True))
    rules = ["two-segment", "master-rules", "diagram"]
    found = in_blocks(arena, rules, most_affected=10**6, max_range=max_range)
    matrices = [arenalos.los_matrix(arena, rules=each) for each in rules]
    for variant, matrix in zip(found.variants, matrices, strict=True):
        assert_counted_right(arena, variant, matrices[0], matrix, max_range)


def test_a_range_limit_and_a_large_model_on_a_table():
    table, rules = arenalos.load("tournament", grid_step=6), ["house", "true-sight"]
    model = Model(base="130mm")
    found = in_blocks(table, rules, most_affected=10**6, max_range=18.5, standable_by=model)
    fits = arenalos.tabletop.fits(table, model)
    assert found.positions == fits.sum() < len(fits)
    matrices = [arenalos.los_matrix(table, rules=r, rows=fits, columns=fits) for r in rules]
    assert found.variants[1].lost
    assert_counted_right(table, found.variants[1], *matrices, 18.5)


def test_taller_woods_hide_more_and_a_stated_height_stays():
    """Two Mechs on hills of one level look over woods, unless those are three levels tall."""
    for foliage, lost in (2, 2), (1, 0):
        arena = arenalos.from_arrays(
            [[1, 0, 0, 1]], woods=[[0, 2, 2, 0]], foliage=[[0, foliage, foliage, 0]]
        )
        taller = arenalos.compare(arena, [Rules(), Rules(woods_height=3)]).variants[1]
        assert (taller.gained, taller.lost) == (0, lost)


def test_rules_that_differ_only_in_movement_are_said_to():
    found = arenalos.compare(arenalos.load("depot"), ["total-warfare", "core"])
    assert "differ only in movement" in str(found)


def test_two_states_are_compared_by_label(tmp_path):
    text = 'format = 1\ngrid = "hex"\nsize = [5, 6]\n[[floor]]\nlevel = 3\nhexes = "{}"'
    states = []
    for hexes in ("0101-0305", "0202-0506"):
        (tmp_path / "state.toml").write_text(text.format(hexes))
        states.append(arenalos.load(tmp_path / "state.toml"))
    found = in_blocks(states[0], after=states[1], most_affected=1000)
    shared = [label for label in states[0].labels if label in states[1].labels]
    assert found.positions == len(shared) == 30 + 8
    matrices = [arenalos.los_matrix(state, rows=shared, columns=shared) for state in states]
    assert [variant.name for variant in found.variants] == ["before", "after"]
    assert found.variants[1].gained
    assert_counted_right(states[0], found.variants[1], *matrices)


def test_an_example_says_which_state_is_which():
    factory = arenalos.load("factory")
    found = arenalos.compare(factory, after=events.destroy(factory, "0613@0").arena)
    assert "Example (gained), before and then after:" in str(found)


def test_smoke_only_hinders():
    factory = arenalos.load("factory")
    _, after = arenalos.compare(factory, after=events.light_fire(factory, "0909@0").arena).variants
    assert min(after.lost, after.hindrance_up) > 0
    assert after.gained == after.hindrance_down == 0


def test_blocks_change_nothing_and_examples_are_the_closest():
    arena = load(generate.arena(random.Random(1), (6, 7)))

    def untimed(compare):
        found = compare(arena, "total-warfare", examples=3).variants[1]
        return dataclasses.replace(found, seconds=0)

    whole = untimed(arenalos.compare)
    assert untimed(in_blocks) == whole
    first = whole.examples[0].before
    closest = min(at.range for at in whole.by_range if at.gained and at.range)
    assert arena.ranges([arena.index(first.attacker)], [arena.index(first.target)]) == closest


@pytest.mark.parametrize(
    ("rules", "names"),
    [
        (None, list(VARIANTS)),
        ("diagram", ["two-segment", "diagram"]),
        (["two-segment"], ["two-segment"]),
        (("diagram", Rules(smoke_height=3)), ["diagram", "two-segment with smoke_height=3"]),
        ({"old": "master-rules", "new": Rules()}, ["old", "new"]),
    ],
)
def test_ways_to_name_the_variants(rules, names):
    found = arenalos.compare(arenalos.load("depot"), rules)
    assert [variant.name for variant in found.variants] == names
    assert pickle.loads(pickle.dumps(found)) == found
    assert [each["name"] for each in json.loads(json.dumps(found.to_dict()))["variants"]] == names


def test_time_leaves_out_a_slow_first_call(monkeypatch):
    real, clock, compiled = Query.matrix, [0.0], set()

    def matrix(query, rows, columns):
        clock[0] += 1 if query.rules in compiled else 100
        compiled.add(query.rules)
        return real(query, rows, columns)

    monkeypatch.setattr(Query, "matrix", matrix)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    found = arenalos.compare(arenalos.load("depot"), ["diagram", "geometric"])
    assert [variant.seconds for variant in found.variants] == [1, 1]


def test_memory_follows_the_block_and_not_the_matrix():
    arena = arenalos.from_arrays(np.random.default_rng(0).integers(0, 3, (56, 56)) // 2 * 2)
    arenalos.compare(arenalos.load("depot"), ["total-warfare", "diagram"])
    told = []
    tracemalloc.start()
    try:
        found = in_blocks(
            arena, ["total-warfare", "diagram"], 1 << 19, progress=lambda *now: told.append(now)
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < found.pairs / 2
    shares = [done / total for done, total in told]
    assert len(shares) > found.pairs >> 19 and shares == sorted(set(shares)) and shares[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": ["diagram", "digram"]}, "Did you mean 'diagram'.*Known: two-segment"),
        ({"rules": []}, "no rules to compare"),
        ({"rules": 3}, "a name or Rules, not 3"),
        ({"rules": np.array(3)}, "a name or Rules, not array"),
        ({"rules": [TableRules()]}, "a name or Rules, not TableRules"),
        ({"rules": {1: "diagram"}}, "one line of text"),
        ({"rules": "nowhere.toml"}, "nowhere.toml: cannot be read"),
        ({"examples": -1}, "examples must be"),
        ({"most_affected": 1.5}, "most_affected must be"),
        ({"threads": 0}, "threads must be"),
        ({"progress": True}, "progress must be"),
        ({"attacker": Model()}, "Unit"),
        ({"after": "factory"}, "expected an arena"),
        ({"after": arenalos.load("factory")}, "grid or size differs"),
        ({"after": arenalos.load("depot"), "rules": ["diagram", "geometric"]}, "only one"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ArenaError, match=message):
        arenalos.compare(arenalos.load("depot"), **options)


def test_the_types_returned_are_public():
    found = arenalos.compare(arenalos.load("depot"), "total-warfare")
    variant = found.variants[1]
    parts = variant.by_range, variant.by_storey, variant.most_affected, variant.examples
    for value in found, variant, *(part[0] for part in parts):
        assert getattr(variants, type(value).__name__) is type(value)


def test_a_set_has_no_first_variant():
    with pytest.raises(arenalos.ArenaError, match="not a set"):
        arenalos.compare(arenalos.load("depot"), {"diagram", "geometric"})
