"""What a library shares, what it does with outdated answers, and finding a matrix by name."""

import dataclasses
import itertools
import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Rules, TableRules, Unit, precompute
from arenalos._api.games import checked_query
from arenalos._bulk import corrections
from arenalos._bulk.games import plainest
from arenalos._bulk.keys import key_of
from arenalos._cli.main import main
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.rules.hexes import KINDS
from arenalos.bulk import Library
from tests.arenas.making import arena as from_body
from tests.arenas.making import board
from tests.bulk.boards import TABLE, write_board
from tests.matrix.made import assert_same

TANK, TROOPS, HOVER = (Unit(kind=kind) for kind in ("tracked", "infantry", "hover"))
NINE = list(itertools.product([Unit(), TANK, TROOPS], repeat=2))
DRY = ["", "woods:1", "building:1;bldg_elev:1", "building:1;bldg_elev:2", "smoke:1", "geyser:2"]


def files(folder):
    return sorted(path.name for path in folder.glob("*.npz"))


def random_board(seed, *more):
    random, terrain = np.random.default_rng(seed), [*DRY, *more]
    hexes = [(random.integers(2), terrain[n % len(terrain)]) for n in random.permutation(30)]
    return board(*hexes, columns=5, interiors=True)


@pytest.mark.parametrize(
    ("more", "distinct"),
    [((), 3 + 3), (("planted_fields:1",), 3 + 5), (("water:1", "water:2", "water:2;ice:1"), 5 + 5)],
)
def test_units_on_hexes_share_only_if_their_matrices_are_equal(more, distinct):
    units = [Unit(height, kind) for height in (1, 2) for kind in KINDS]
    arenas, found = [random_board(0, *more), *[arenalos.load("depot")] * (not more)], set()
    for arena, end, unit in itertools.product(arenas, ("attacker", "target"), units):
        for known in arena, None:
            plain = plainest(known, arena.rules, unit, is_target=end == "target")
            one, other = (arenalos.los_matrix(arena, **{end: each}) for each in (unit, plain))
            assert np.array_equal(one.cells, other.cells), (end, unit)
            assert np.array_equal(one.modifier, other.modifier), (end, unit)
            if known is arenas[0]:
                found.add((end, plain))
    assert len(found) == distinct


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_models_share_only_if_their_matrices_are_equal(rules):
    table, rules = arenalos.load("tournament", grid_step=7), TableRules.named(rules)
    changes = {"fly": True, "wounds": 30, "facing": 40, "aircraft": True, "has_shot": True}
    changes |= {"towering": True, "kind": "monster", "base": 2}
    models = [Model(**{field: value}) for field, value in changes.items()]
    models += [dataclasses.replace(model, hull=(3, 2)) for model in models]
    shared = [(m, p) for m in models if (p := plainest(table, rules, m, is_target=True)) != m]
    assert (Model(fly=True), Model()) in shared and Model(base=2) not in dict(shared)
    for pair in shared:
        one, other = (arenalos.los_matrix(table, attacker=m, target=m, rules=rules) for m in pair)
        assert np.array_equal(one.cells, other.cells), pair


def test_alike_units_share_a_file_and_each_finds_it_under_its_own_name(out):
    arena = random_board(1)
    assert len(precompute(arena, out, units=NINE).written) == 9
    assert len(files(out)) == 4
    assert len(precompute(arena, out, units=(Unit(), Unit(1))).unchanged) == 1
    assert len(Library(out).entries()) == 10
    for attacker, target in [*NINE, (Unit(1), Unit(kind="wheeled"))]:
        expected = arenalos.los_matrix(arena, attacker=attacker, target=target)
        for given in arena, arena.name:
            found = Library(out).matrix(given, attacker=attacker, target=target)
            assert_same(pickle.loads(pickle.dumps(found)), expected)


def test_a_look_up_imports_no_numba(out):
    precompute("depot", out, units=(Unit(), Unit(1)))
    precompute("tournament", out, grid_step=9)
    script = f"""
import sys
from arenalos import Model, Unit
from arenalos.bulk import Library
Library({str(out)!r}).matrix("depot", target=Unit(kind="tracked")).pair(0, 1)
Library({str(out)!r}).matrix("tournament", target=Model(fly=True)).pair(0, 1)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_format_1_is_written_on_request_and_then_left_alone(out):
    def run(**options):
        written = precompute("depot", out, **options).written
        with np.load(out / files(out)[0]) as file:
            return len(written), file["format"]

    assert [run(), run(compress=False), run()] == [(1, 2), (1, 1), (0, 1)]


def store_as_of_version_2(folder, arena, **asked):
    """Put a matrix in which nobody sees where the release of that version would have put it."""
    los = arenalos.los_matrix(arena, **asked)
    key = key_of(checked_query(arena, **asked), Form(), 2)
    folder.mkdir(exist_ok=True)
    name = f"{arena.name}.{los.rules.name}.{key}.npz"
    Matrix(los.cells * 0, lambda: provenance_of(los)).save(folder / name)
    return los


HALF_FLOOR = '[[wall]]\npath = "0303:12 0303:6"\nlevels = [0, 4]\n[[floor]]\nlevel = 2\nhexes = '


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("make", "asked", "is_outdated"),
    [
        (lambda: board("", "water:3", "water:3"), {"target": HOVER}, True),
        (lambda: board("", "water:3", "water:3"), {"attacker": Unit(kind="vtol")}, True),
        (lambda: board("", "water:3", "water:3"), {"target": TANK}, False),
        (lambda: board("", "water:1", "water:1"), {"target": HOVER}, False),
        (lambda: board("", "water:1", "water:1"), {"attacker": TANK, "target": HOVER}, True),
        (lambda: board("", "water:3", "water:3"), {"attacker": HOVER, "target": HOVER}, False),
        (lambda: from_body(HALF_FLOOR + '"0303w"'), {"rules": "geometric"}, True),
        (lambda: from_body(HALF_FLOOR + '"0303w"'), {"rules": "total-warfare"}, False),
        (lambda: from_body(HALF_FLOOR + '"0303"'), {"rules": "geometric"}, False),
    ],
)
def test_a_correction_outdates_only_what_it_can_change(out, make, asked, is_outdated):
    arena = make()
    right = store_as_of_version_2(out, arena, **asked)
    before = files(out)
    for _ in range(2):
        found = Library(out).matrix(arena, **asked)
        assert np.array_equal(found.cells, right.cells * is_outdated) and right.visible.any()
        assert found.target == right.target
        units = right.attacker, right.target
        precompute(arena, out, rules=right.rules, units=units)
        assert len(files(out)) == 1 and (files(out) != before) == is_outdated


@pytest.mark.parametrize(
    ("setting", "labels", "is_outdated"),
    [
        (("table", TableRules(), Model(), Model(), None), ("1,1@0",), True),
        (("hex", Rules(), Unit(), TANK, 9), ("0101@0", "0102@3"), False),
        (("hex", Rules(), Unit(), HOVER, 9), ("0101@0", "0102@3"), True),
        (("hex", Rules(), Unit(), TANK, 9), ("0101@0", "0101@3"), True),
        (("hex", Rules(), Unit(), TANK, 9), ("0101w@0", "0101e@0"), True),
        (("hex", Rules(floors="ignored"), Unit(), TANK, 9), ("0101w@0", "0101e@0"), False),
    ],
)
def test_with_no_arena_the_setting_and_the_labels_decide(setting, labels, is_outdated):
    subject = corrections.Subject(*setting)
    assert corrections.may_have_changed(subject, 2, labels) == is_outdated
    assert corrections.may_have_changed(subject, 1, labels)


def test_boards_with_one_fingerprint_but_other_answers_do_not_share(boards, out):
    paths = [boards / twin / "twin.board" for twin in "xy"]
    for path, exits in zip(paths, ([""] * 3, [":8", ":9", ":1"]), strict=True):
        hexes = "".join(f'hex 0101 0 "building:1{each};bldg_elev:2" ""\n' for each in exits)
        path.write_text(f"size 1 3\n{hexes}end")
    twins = [arenalos.load(path, interiors=True) for path in paths]
    right = [arenalos.los_matrix(twin) for twin in twins]
    assert twins[0].fingerprint == twins[1].fingerprint
    assert not np.array_equal(right[0].cells, right[1].cells)
    assert len(precompute(paths, out, interiors=True).written) == 2
    assert len(precompute(paths, out, interiors=True).unchanged) == 2
    for twin, expected in zip(twins, right, strict=True):
        assert_same(Library(out).matrix(twin), expected)
    with pytest.raises(ArenaError, match="several arenas"):
        Library(out).matrix("twin")


def test_places_with_no_room_stay_marked_and_read_only(out):
    table, tank = arenalos.load("tournament", grid_step=5), Model(hull=(5, 3))
    precompute(table, out, units=(Model(), tank))
    found = Library(out).matrix(table, target=tank).visible
    assert found.mask.any()
    assert found.tolist() == arenalos.los_matrix(table, target=tank).visible.tolist()
    for value in False, np.ma.masked:
        with pytest.raises(ValueError, match="read-only"):
            found[:] = value


def test_a_name_serves_with_no_source_at_hand(boards, out):
    changed = Rules.named("diagram", blocking_points=2)
    precompute(boards, out, rules=[changed, None])
    precompute(boards / "b.BOARD", out, max_range=2, interiors=True)
    arenas = {name: arenalos.load(boards / name) for name in ("a.board", "x/same.board")}
    shutil.rmtree(boards)
    library = Library(out)
    for rules in None, "total-warfare", changed:
        expected = arenalos.los_matrix(arenas["a.board"], rules=rules)
        assert_same(library.matrix("a", rules=rules), expected)
    assert library.matrix("b", max_range=2).max_range == 2
    found = library.matrix(boards / "x/same.board")
    assert found.fingerprint == arenas["x/same.board"].fingerprint
    for name, asked, message in [
        ("same", {}, r"several arenas named 'same', from: .*x.same.board; .*y.same.board"),
        ("sane", {}, "neither a file nor an arena of .* Did you mean 'same'"),
        ("a", {"target": TANK}, "no matrix of 'a', for its own rules, .* It has: diagram with"),
        ("a", {"rules": "diagram"}, "no matrix of 'a', for diagram,"),
        ("a", {"rules": "11th"}, "unknown rules"),
        ("a", {"target": Model()}, "must be a Unit"),
    ]:
        with pytest.raises(ArenaError, match=message):
            library.matrix(name, **asked)
    precompute(write_board(boards / "new.board", 5), out, rules="diagram")
    assert library.matrix("new", rules="diagram").rules.name == "diagram"
    with pytest.raises(ArenaError, match="for its own rules"):
        library.matrix("new")


def info(*words):
    result = CliRunner().invoke(main, ["info", *map(str, words)])
    return result.stdout if result.exit_code == 0 else result.stderr


def test_a_name_never_gives_answers_that_may_be_outdated(boards, out, monkeypatch):
    (written, _) = precompute(boards / "a.board", out, rules=[None, "diagram"]).written
    right = arenalos.los_matrix(arenalos.load(boards / "a.board"))
    Matrix(right.cells * 0, lambda: provenance_of(right)).save(out / written.file)
    later = corrections.Correction(99, "hex", lambda subject: subject.rules == right.rules)
    monkeypatch.setattr(corrections, "CORRECTIONS", [*corrections.CORRECTIONS, later])
    assert_same(Library(out).matrix("a"), right)
    assert "may be outdated  1. Run" in info(out)
    write_board(boards / "a.board", 99)
    with pytest.raises(ArenaError, match=r"before a correction .* 'a' is not at hand"):
        Library(out).matrix("a")
    assert Library(out).matrix("a", rules="diagram").fingerprint == right.fingerprint


def test_info_describes_a_library(boards, out):
    (boards / "t.toml").write_text(TABLE)
    precompute(boards, out, units=[(Unit(), Unit(1)), (Unit(), TANK)])
    (out / files(out)[0]).unlink()
    facts = json.loads(info(out, "--json"))
    counted = [facts[key] for key in ("arenas", "matrices", "files", "missing", "outdated")]
    assert counted == [5, 9, 4, 2, 0]
    assert facts["bytes"] == sum((out / name).stat().st_size for name in files(out))
    assert "total-warfare, height=2 against height=1,kind=tracked, bytes: 4" in info(out)
    assert info(out, "--labels").split() == ["a", "b", "same", "t"]
    assert "is a folder with no index.json" in info(boards)
    assert "is a library, and those options" in info(out, "--interiors")
