"""A function of (arena, attacker, target) as a variant, and `Matrix.replace`."""

import concurrent.futures
import dataclasses
import functools
import json
import multiprocessing
import pickle

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Rules, Unit, bulk, moves, plot
from arenalos._api.functionfile import read_function
from arenalos._cli.main import main
from arenalos.variants import CustomRules

FACTORY, DEPOT = arenalos.load("factory"), arenalos.load("depot")
TABLE = arenalos.load("tournament", grid_step=4)
LAYERS = "visible", "cover", "hindrance", "modifier"
FILE = """
import arenalos

def near(arena, attacker, target):
    los = arenalos.los_matrix(arena, attacker=attacker, target=target)
    return los.replace(visible=los.visible & (arena.ranges(None, None) <= 5))

def broken(arena, attacker, target):
    return {}["fog"]

reach = 5
"""


def traced(arena, attacker, target, rules=None):
    return arenalos.los_matrix(arena, attacker=attacker, target=target, rules=rules)


def near(arena, attacker, target):
    los = traced(arena, attacker, target)
    return los.replace(visible=los.visible & (arena.ranges(None, None) <= 5))


def one_way(arena, attacker, target):
    """Only later positions are seen, with a modifier that differs from pair to pair."""
    los = traced(arena, attacker, target)
    rows, columns = np.indices(los.shape)
    return los.replace(visible=columns > rows, cover=rows % 2, modifier=(rows + 2 * columns) % 5)


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)])


@pytest.fixture
def file(tmp_path):
    (tmp_path / "my_rules.py").write_text(FILE)
    return tmp_path / "my_rules.py"


@pytest.mark.parametrize("arena", [DEPOT, TABLE], ids=["hexes", "table"])
def test_replace_gives_back_what_it_was_given(arena):
    los, rng = arenalos.los_matrix(arena), np.random.default_rng(1)
    for density in 0.002, 0.5:
        visible, cover = rng.random((2, *los.shape)) < [[[density]], [[0.5]]]
        modifier = rng.integers(0, 64, los.shape)
        new = los.replace(visible=visible, cover=cover, modifier=modifier)
        assert (new.visible == visible).all()
        assert (new.cover == cover & visible).all()
        assert (new.modifier == modifier * visible).all()
        assert (new.hindrance == los.hindrance * visible).all()
    for same in los.replace(), los.replace(modifier=los.modifier, cover=los.cover):
        assert all((getattr(same, layer) == getattr(los, layer)).all() for layer in LAYERS)


def test_the_modifier_follows_cover_and_hindrance():
    los = arenalos.los_matrix(DEPOT)
    assert los.hindrance.any()
    dearer = arenalos.los_matrix(DEPOT, rules=Rules(cover_modifier=3))
    assert (los.replace(modifier=dearer.modifier + 1).hindrance == los.hindrance).all()
    assert (los.replace(hindrance=0).modifier == los.modifier - los.hindrance).all()
    free = arenalos.los_matrix(DEPOT, rules=Rules(cover_modifier=0))
    assert (los.replace(cover=False).modifier == free.modifier).all()


def test_a_new_modifier_leaves_hindrance_alone_in_every_reader(tmp_path):
    los = arenalos.los_matrix(DEPOT)
    extra = np.indices(los.shape).sum(axis=0) % 3

    def patchy(arena, attacker, target):
        return los.replace(modifier=los.modifier + extra)

    rows, new = [90, 3, *range(20, 60)], patchy(DEPOT, None, None)
    wanted, near = los.hindrance[rows], DEPOT.ranges(rows, None) <= 5
    part = bulk.write_matrix(DEPOT, tmp_path / "a.npz", rules=patchy, rows=rows)
    row, column = np.argwhere(wanted & (extra[rows] > 0))[-1]
    assert (part.hindrance == wanted).all()
    assert (part.to_sparse("hindrance").toarray() == wanted).all()
    assert (
        part.pair(row, column).hindrance == part.row(row).hindrance[column] == wanted[row, column]
    )
    part.to_csv(tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text().splitlines()[1:]
    assert [int(line.split(",")[3]) for line in lines] == wanted[part.visible].tolist()
    part = bulk.write_matrix(DEPOT, tmp_path / "b.npz", rules=patchy, rows=rows, max_range=5)
    assert (part.hindrance == wanted * near).all()
    assert (new.replace(hindrance=0).modifier == new.modifier - los.hindrance).all()

    def hindering(arena, attacker, target):
        return los.replace(hindrance=los.hindrance + 1, modifier=los.modifier)

    _, dearer, thicker = arenalos.compare(DEPOT, [None, patchy, hindering]).variants
    assert (dearer.hindrance_up, dearer.modifier_up) == (0, (los.visible & (extra > 0)).sum())
    assert (thicker.hindrance_up, thicker.modifier_up) == (los.visible.sum(), 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"visible": np.ones((2, 2), bool)}, r"visible has the shape \(2, 2\)"),
        ({"cover": 2}, "true or false"),
        ({"modifier": -1}, "from 0 to 63"),
        ({"modifier": np.uint8(255)}, "wrap round"),
        ({"modifier": 0.5}, "whole number"),
        ({"hindrance": np.nan}, "whole number"),
        ({"modifier": "a"}, "whole numbers"),
    ],
)
def test_replace_refuses(changes, message):
    with pytest.raises(ArenaError, match=message):
        arenalos.los_matrix(DEPOT).replace(**changes)


def test_no_matrix_passes_for_a_built_in_variant(tmp_path):
    def diagram(arena, attacker, target):
        return traced(arena, attacker, target)

    for name, los in {
        "two-segment, edited": near(DEPOT, None, None),
        "near": arenalos.los_matrix(DEPOT, rules=near, rows=[3, 1]),
        "diagram()": arenalos.los_matrix(DEPOT, rules=diagram),
        "one_way": bulk.write_matrix(DEPOT, tmp_path / "w.npz", rules=one_way, max_range=4),
    }.items():
        los.save(tmp_path / "saved.npz")
        for again in arenalos.load_matrix(tmp_path / "saved.npz"), pickle.loads(pickle.dumps(los)):
            assert again.rules == CustomRules(name)
            assert (again.modifier == los.modifier).all()


@pytest.mark.parametrize(
    ("arena", "other", "unit"),
    [
        (FACTORY, "master-rules", Unit(1)),
        # A function's ranges are those of the arena's own rules, which here measure as 10th does.
        (dataclasses.replace(TABLE, rules="true-sight"), "10th", Model(height=4)),
    ],
    ids=["hexes", "table"],
)
def test_a_function_that_gives_a_variants_matrix_is_that_variant(arena, other, unit):
    twin, rows = functools.partial(traced, rules=other), [9, 2, 9, 100]
    for keywords in {}, {"rows": rows, "columns": slice(5, 150), "target": unit}:
        mine, theirs = (arenalos.los_matrix(arena, rules=r, **keywords) for r in (twin, other))
        assert all((getattr(mine, layer) == getattr(theirs, layer)).all() for layer in LAYERS)
        assert (mine.rows, mine.columns) == (theirs.rows, theirs.columns)
    seen = [arenalos.exposure(arena, rows, rules=r, max_range=9) for r in (twin, other)]
    assert (seen[0] == seen[1]).all()
    for keywords in {}, {"max_range": 9, "standable_by": unit, "attacker": unit}:
        found = arenalos.compare(arena, [None, twin, other], **keywords).to_dict()["variants"]
        assert found[1]["gained"] + found[1]["lost"]
        for key in found[1].keys() - {"name", "rules", "seconds", "examples"}:
            assert found[1][key] == found[2][key]
        assert found[1]["name"] == f"traced with rules={other!r}"


@pytest.mark.parametrize("anticipate", [False, True])
def test_moves_are_ranked_as_under_the_variant(anticipate):
    rules = Rules(floors="ignored", cover_modifier=3)
    twin = functools.partial(traced, rules=rules)
    enemies = ["0412@4", ("0909@8", Unit(1)), "0510@8"]
    for at in "0713", "0510@0":  # the second rides a lift
        mine, theirs = (
            arenalos.rank_moves(FACTORY, at, enemies=enemies, rules=r, anticipate=anticipate)
            for r in (twin, rules)
        )
        np.testing.assert_array_equal(mine.features, theirs.features)
    states = {"at": [0, 40] * 20, "enemies": [[90, -1], [120, 7]] * 20, "anticipate": anticipate}
    for arena, same in (FACTORY, rules), (TABLE, TABLE.rules):
        twin = functools.partial(traced, rules=same)
        mine, theirs = (moves.rank_batch(arena, rules=r, **states) for r in (twin, same))
        np.testing.assert_array_equal(mine.features, theirs.features)


@pytest.mark.parametrize("arena", [DEPOT, TABLE], ids=["hexes", "table"])
def test_sight_that_is_not_mutual_is_ranked_each_way_and_never_kept(arena):
    def rank(rules):
        return arenalos.rank_moves(arena, 40, enemies=[44], rules=rules)

    before = [rank(None).features for _ in range(3)][-1]
    for _ in range(3):
        found = rank(one_way)
        assert (found.feature("seen") == (found.positions < 44)).all()
        assert (found.feature("seen_by") == (found.positions > 44)).all()
    np.testing.assert_array_equal(rank(None).features, before)


def test_a_function_is_asked_once_in_a_call_and_again_in_the_next():
    calls = []

    def counted(arena, attacker, target):
        calls.append(attacker)
        return near(arena, attacker, target)

    for done in 1, 2:
        arenalos.compare(FACTORY, counted, max_range=8, examples=3)
        assert calls == [Unit()] * done


def test_one_shot_says_who_decided_it():
    for arena in DEPOT, TABLE:
        los = arenalos.los_matrix(arena)
        row, column = np.argwhere(los.visible & ~near(arena, None, None).visible)[0]
        shot = arenalos.line_of_sight(arena, row, column, rules=near)
        assert (shot.visible, shot.rules) == (False, "near")
        assert f"near decides this. Under {arena.rules.name}: visible" in shot.reasons[0]
        assert "near agrees" in str(arenalos.line_of_sight(arena, row, row, rules=near))


def test_a_layout_report_follows_a_function():
    found, usual = (arenalos.tabletop.layout_report(TABLE, rules=each) for each in (near, None))
    assert (found.rules, found.visible < usual.visible / 2) == ("near", True)
    assert arenalos.tabletop.layout_report(TABLE, rules=traced).zones == usual.zones


def test_pictures_and_the_page_follow_a_function():
    def words(figure):
        return " ".join(" ".join(text.get_text() for text in figure.texts).split())

    count = near(DEPOT, None, None).visible[0].sum()
    assert f" {count} of " in words(plot.view(DEPOT, 0, rules=near))
    lost = arenalos.compare(DEPOT, near).variants[1].lost
    assert f"lost: {lost:,};" in words(plot.difference(DEPOT, "two-segment", near))
    assert "No line of sight" in words(plot.line(DEPOT, 1, 0, rules=one_way))
    assert plot.page(DEPOT, rules={"a": near}).html != plot.page(DEPOT, rules={"a": traced}).html


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda arena: None, "must return a Matrix, and returned NoneType"),
        (lambda arena: arenalos.los_matrix(arena).visible, "returned ndarray"),
        (lambda arena: arenalos.los_matrix(arena, rows=[0]), r"the shape \(1, "),
        (lambda arena: arenalos.los_matrix(arena, rows=slice(None, None, -1)), "labels are not"),
        (lambda arena: 1 / 0, r"raised ZeroDivisionError: .*test_functions.py, line \d+\)"),
    ],
)
def test_a_faulty_function_is_named(body, message):
    def faulty(arena, attacker, target):
        return body(arena)

    for call in arenalos.compare, arenalos.study:
        with pytest.raises(ArenaError, match=f"the function faulty .*{message}"):
            call(DEPOT, faulty)
    with pytest.raises(ArenaError, match=r"<lambda> could not be called with \(arena, attacker"):
        arenalos.los_matrix(DEPOT, rules=body)


def test_calls_that_cannot_follow_a_function_refuse_it(tmp_path):
    for call in (
        lambda: arenalos.precompute("depot", tmp_path, rules=near),
        lambda: bulk.Library(tmp_path).matrix(DEPOT, rules=near),
        lambda: bulk.write_matrix(DEPOT, tmp_path / "a.npz", rules=near, max_memory="4GB"),
        lambda: arenalos.sight_among(DEPOT, [0, 1], rules=near),
        lambda: arenalos.field_of_view(DEPOT, [0, 1], rules=near),
        lambda: moves.tracer(DEPOT, rules=near),
        lambda: moves.movement_graph(DEPOT, rules=near),
        lambda: arenalos.tabletop.unit_sight(TABLE, [0], [9], rules=near),
        lambda: arenalos.los_matrix(DEPOT, rules=near, rows=["0101@9"]),
        lambda: arenalos.line_of_sight(TABLE, 0, (7.3, 9), rules=near),
        lambda: arenalos.rank_moves(TABLE, (1.3, 1.3), enemies=[90], rules=near),
        lambda: arenalos.rank_moves(DEPOT, 0, enemies=[9], unit=Unit(kind="vtol"), rules=near),
    ):
        with pytest.raises(ArenaError, match="the function near "):
            call()
    assert not list(tmp_path.iterdir())
    with pytest.raises(ArenaError, match="own rules cannot be a function"):
        arenalos.join([DEPOT, DEPOT], rules=near)


def test_the_commands_take_a_function_in_a_file(file, tmp_path):
    lost = arenalos.compare(DEPOT, near).variants[1].lost
    found = json.loads(run("compare", "depot", "--rules", f"{file}:near", "--json").stdout)
    assert [found[0]["variants"][1][key] for key in ("name", "lost")] == ["near", lost]
    assert "(near)" in run("los", "depot", "0101", "0108", "--rules", f"{file}:near").stdout
    for words in (
        ["matrix", "-o", tmp_path / "a.npz"],
        ["show", "-o", tmp_path / "a.html"],
        ["compare", "--total"],
    ):
        assert run(words[0], "depot", *words[1:], "--rules", f"{file}:near").exit_code == 0
    assert "near" in run("info", tmp_path / "a.npz").stdout
    (tmp_path / "bad.py").write_text("def (")
    (tmp_path / "fails.py").write_text("\nimport nothing_at_all")
    for typed, message in {
        file: "my_rules.py:near",
        f"{file}:naer": "Did you mean 'near'?",
        f"{file}:reach": "reach must be a function",
        f"{file}:broken": f"the function broken raised KeyError: 'fog' ({file}, line 9)",
        tmp_path / "bad.py:f": "is not valid Python",
        tmp_path / "fails.py:f": "fails.py, line 2)",
        tmp_path / "absent.py:f": "absent.py",
    }.items():
        result = run("compare", "depot", "--rules", typed)
        assert result.exit_code == 2
        assert message in result.stderr


def test_a_worker_needs_no_copy_of_the_file(file):
    function, spawn = read_function(f"{file}:near"), multiprocessing.get_context("spawn")
    file.unlink()
    with concurrent.futures.ProcessPoolExecutor(1, spawn) as pool:
        found = arenalos.study("depot", function, executor=pool)
        with pytest.raises(ArenaError, match="<lambda> cannot be sent"):
            arenalos.study("depot", lambda *given: near(*given), executor=pool)
    assert found.total.variants[1].lost == arenalos.compare(DEPOT, near).variants[1].lost
