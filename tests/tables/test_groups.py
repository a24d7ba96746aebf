"""Units of several models: who blocks, and the results for each pair of units."""

import itertools

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, sight_among, tabletop
from arenalos._cli.main import main
from arenalos.tabletop import Piece
from tests.tables.test_among import answers, crowded, mixed, scatter

OPEN, TANK = Table(size=(30, 20)), Model(hull=(3, 6), height=3)
ROW = [(2, 10), (10, 10), (20, 10)], [Model(), TANK, Model()]


@pytest.mark.parametrize(
    ("keywords", "visible"),
    [
        ({"rules": "11th"}, True),
        ({"rules": "11th", "groups": [0, 1, 2]}, False),
        ({"rules": "10th", "groups": [0, 1, 2]}, False),
        ({"rules": "11th", "groups": [0, 1, 0]}, False),
        ({"rules": "11th", "groups": [0, 0, 1]}, True),
        ({"rules": "11th", "groups": [0, 1, 1]}, True),
        ({"rules": "11th", "groups": [0, 1, 2], "models_block": False}, True),
        ({"groups": [0, 1, 2]}, True),
        ({"groups": [0, 1, 2], "models_block": True}, False),
        ({"groups": [0, 0, 2], "models_block": True}, True),
    ],
)
def test_only_other_units_block(keywords, visible):
    shots = sight_among(OPEN, *ROW, **keywords)
    assert shots.visible[0, 2] == shots.visible[2, 0] == visible
    assert not shots.cover.any()


def army(table, seed, count=30):
    rng = np.random.default_rng(seed)
    points, models = scatter(table, rng, 3 * count), mixed(3 * count)
    kept = np.flatnonzero(sight_among(table, points, models).placed)[:count]
    return points[kept], [models[n] for n in kept], rng.permutation(count) % 6


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_a_shot_is_as_if_the_two_units_held_no_other_models(rules):
    table = crowded(2)
    points, models, groups = army(table, 2)
    shots = sight_among(table, points, models, rules=rules, groups=groups, models_block=True)
    assert (shots.visible != sight_among(table, points, models, rules=rules).visible).any()
    for a, b in np.random.default_rng(0).integers(len(points), size=(40, 2)):
        kept = [a, b, *np.flatnonzero(~np.isin(groups, groups[[a, b]]))]
        units = [models[n] for n in kept]
        alone = sight_among(table, points[kept], units, rules=rules, models_block=True)
        assert a == b or answers(alone)[0, 1].tolist() == answers(shots)[a, b].tolist()


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_the_results_of_units_follow_from_those_of_their_models(rules):
    table, penalty = crowded(3), TableRules.named(rules).cover_penalty
    points, models, _ = army(table, 3, 18)
    groups = np.repeat(range(9), [1, 2, 3] * 3)
    shots = sight_among(table, points, models, rules=rules, groups=groups)
    plain, units = sight_among(table, points, models, rules=rules), shots.groups
    assert plain.groups is None and units.cover.any() and not units.cover[units.visible].all()
    for ours, theirs in itertools.permutations(range(9), 2):
        mine, yours = np.flatnonzero(groups == ours), np.flatnonzero(groups == theirs)
        lines = [
            (covered, shots.modifier[a, b] - penalty * (shots.cover[a, b] and not covered))
            for a in mine
            for covered in [all(plain.cover[a, yours] | ~plain.visible[a, yours])]
            for b in yours[shots.visible[a, yours]]
        ]
        expected = (
            bool(lines),
            bool(lines) and all(covered for covered, _ in lines),
            min((modifier for _, modifier in lines), default=0),
            shots.range[np.ix_(mine, yours)].min(),
        )
        assert tuple(answers(units)[ours, theirs]) == expected
        rest = np.flatnonzero(~np.isin(groups, (ours, theirs)))
        kinds = [[models[n] for n in some] for some in (mine, yours, rest)]
        keywords = dict(zip(("attacker", "target", "other_models"), kinds, strict=True))
        one = tabletop.unit_sight(
            table, points[mine], points[yours], others=points[rest], rules=rules, **keywords
        )
        assert (one.visible, one.cover, one.modifier, one.range) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_round_bases_block_as_containers_of_their_shape_do(seed):
    rng, table = np.random.default_rng(seed), Table(size=(30, 30))
    ends = rng.uniform(1, 29, (40, 2)) * (0.2, 1) + np.repeat([(0, 0), (24, 0)], 20, axis=0)
    spots, heights = rng.uniform((9, 1), (21, 29), (40, 2)), rng.choice([1, 1.5, 3], 40)
    rim = 0.63 * np.exp(1j * np.arange(16) * np.pi / 8)
    crates = [
        Piece(kind="container", outline=spot + np.c_[rim.real, rim.imag], height=height)
        for spot, height in zip(spots, heights, strict=True)
    ]
    units = [*mixed(2) * 20, *(Model(height=height) for height in heights)]
    keywords = {"groups": [0] * 40 + [1] * 40, "models_block": True}
    shots = sight_among(table, np.r_[ends, spots], units, **keywords).visible[:40, :40]
    walled = sight_among(Table(size=table.size, pieces=crates), ends, units[:40]).visible
    assert 0.5 < walled.mean() < 0.99
    assert (shots >= walled).all() and (shots != walled).mean() < 0.005  # a piece is 0.001 larger


def test_a_model_that_only_another_unit_hides_denies_its_unit_cover():
    crater = Piece(kind="ruin", outline=[(18, 16), (22, 16), (22, 20), (18, 20)], height=1)
    table = Table(size=(30, 20), pieces=[crater], rules="11th")
    models = [*ROW[1], Model(has_shot=True)]
    shots = sight_among(table, [*ROW[0], (20, 18)], models, groups=[0, 1, 2, 2])
    assert (shots.visible[0, 2], shots.cover[0, 3]) == (False, True)
    assert answers(shots.groups)[0, 2, :3].tolist() == [True, False, 0]


def test_a_batch_has_its_own_groups_and_empty_slots():
    games = [ROW[0], ROW[0], [(2, 10), (-1, -1), (20, 10)]]
    groups = [[0, 1, 2], [0, 0, 2], [0, -1, 2]]
    units = sight_among(OPEN, games, ROW[1], rules="11th", groups=groups).groups
    assert units.visible[:, 0, 2].tolist() == [False, True, True]
    assert units.range[:, 0, 1].tolist() == [5.87, -1, -1]


@pytest.mark.parametrize(
    ("groups", "words"),
    [([0, 1], "each model"), ([0, 1, -1], "from 0"), ([0, 1, 10**9], "from 0"), ("abc", "whole")],
)
def test_bad_groups(groups, words):
    with pytest.raises(ArenaError, match=words):
        sight_among(OPEN, *ROW, groups=groups)


def test_hexes_have_no_groups():
    with pytest.raises(ArenaError, match="for tables"):
        sight_among(arenalos.from_arrays([[0, 0]]), [0, 1], groups=[0, 1])


def test_the_command_takes_other_units():
    shot = ["shoot", "tournament", "2,20", "10,20", "--rules", "11th"]
    others = ["--others", "6,20", "--other", "hull=3x5"]
    for more, verdict in ([], "v"), (others, "not v"), ([*others, "--no-models-block"], "v"):
        assert CliRunner().invoke(main, shot + more).output.startswith(verdict)


@pytest.mark.parametrize("rules", ["house", "11th"])
def test_in_a_ranking_friends_and_enemies_block_under_an_edition(rules):
    table = Table(size=(16, 9), rules=rules)
    enemies, friends = [(14.0, 4.0), (12.0, 4.0)], [(7.0, 4.0), (7.0, 5.3)]
    ranked = arenalos.rank_moves(table, (2, 4), enemies=enemies, friends=friends)
    expected = []
    for move in ranked:
        shots = sight_among(table, [move.label, *enemies, *friends], groups=range(5))
        expected.append(shots.visible[1:3, 0].sum())
    assert ranked.feature("seen_by").tolist() == expected
    assert (min(expected) < 2) == (rules == "11th")
