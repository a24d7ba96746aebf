"""Table files and the values in them, and what is refused."""

import dataclasses
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, Unit, line_of_sight, los_matrix
from arenalos._base import memory
from arenalos._cli.main import main
from arenalos._core.rules.tables import VARIANTS
from arenalos._table.model import places, solids
from arenalos._table.model.convex import convex_parts
from arenalos._table.model.table import estimated_positions
from arenalos.tabletop import Floor, Objective, Piece, Wall, Window, Zone
from tests.tables.generate import random_table

FORMAT_1 = Path(__file__).parent / "fixtures" / "format1.toml"
HEAD = 'format = 1\ngrid = "table"\nsize = [30, 20]\n'
CRATE = '[[piece]]\nkind = "container"\nbox = [2, 2, 6, 4]\n'
RUIN = '[[piece]]\nkind = "ruin"\nbox = [2, 2, 8, 8]\nheight = 4\n'
WALL = RUIN + "walls = [{ path = [[2, 2], [8, 2]] }]\n"
FOREST = '[[piece]]\nkind = "forest"\n'


def test_format_1_reads_as_written():
    table = arenalos.load(FORMAT_1)
    ruin, container, walkway, forest = table.pieces
    assert (table.name, table.size, table.grid_step) == ("old quarry", (30, 22), 2)
    assert table.rules == TableRules(inside="touching", forest_slows=3)
    assert (ruin.name, ruin.height) == ('the "kiln"', 5)
    assert ruin.outline == ((10, 2), (10, 10), (6, 10), (6, 2))
    assert ruin.walls == (Wall(path=[(10, 2), (10, 10)], thickness=0.5, height=4),)
    assert ruin.windows == (Window(path=[(10, 4), (10, 6)], heights=(1, 2)),)
    assert ruin.floors == (
        Floor(outline=[(10, 2), (10, 6), (6, 6), (6, 2)], height=3, thickness=0.25),
        Floor(outline=ruin.outline, height=5),
    )
    assert container.outline == ((20, 2), (20, 7), (18, 7), (18, 2))
    assert (len(walkway.outline), walkway.thickness, forest.kind) == (6, 0.5, "forest")
    assert table.zones == (Zone(name="zone 1", outline=[(0, 0), (4, 0), (4, 22), (0, 22)]),)
    assert table.objectives == (Objective(name="pit", at=(15, 11), radius=3),)
    assert line_of_sight(table, (2, 2), (3, 4)).rules == "toe-in with forest_slows=3.0"


@pytest.mark.parametrize(
    "table",
    [arenalos.load(FORMAT_1), arenalos.load("tournament"), random_table(0), Table(size=(4, 4))],
)
def test_a_table_is_a_value(table, tmp_path):
    table.save(tmp_path / "copy.toml")
    los_matrix(table, rows=[0])
    for copy in arenalos.load(tmp_path / "copy.toml"), pickle.loads(pickle.dumps(table)):
        assert "coordinates" not in vars(copy)
        assert (copy, hash(copy), copy.name) == (table, hash(table), table.name)
        assert json.dumps(copy.describe()) == json.dumps(table.describe())
    assert dataclasses.replace(table, name="other").fingerprint == table.fingerprint
    changes = {"grid_step": 0.5}, {"rules": "open-forests"}, {"size": (70, 50)}
    for change in changes:
        assert dataclasses.replace(table, **change).fingerprint != table.fingerprint
    with pytest.raises(dataclasses.FrozenInstanceError):
        table.size = 1, 1


def test_a_file_as_windows_saves_it(tmp_path):
    text = FORMAT_1.read_text().replace('kind = "ruin"', 'Kind\t=\t"Ruin"').replace("\n", "\r\n")
    (tmp_path / "t.toml").write_bytes(text.encode("utf-8-sig"))
    assert arenalos.load(tmp_path / "t.toml") == arenalos.load(FORMAT_1)


def test_loading_does_not_import_numba():
    code = (
        "import arenalos, arenalos.tabletop, sys; arenalos.load('tournament').describe();"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("seed", range(10))
def test_convex_parts_make_up_any_polygon(seed):
    rng = np.random.default_rng(seed)
    blobs = shapely.buffer(shapely.points(rng.integers(8, size=(12, 2))), 1.5, quad_segs=2)
    shapes = np.tile([*shapely.get_parts(shapely.union_all(blobs)), blobs[0]], 2)  # twins too
    parts, owners = convex_parts(shapes)
    assert all(part.convex_hull.area == pytest.approx(part.area) for part in parts)
    assert sorted(owners) == owners.tolist()
    for n, shape in enumerate(shapes):
        own = parts[owners == n]
        assert sum(part.area for part in own) == pytest.approx(shape.area)
        assert shapely.union_all(own).symmetric_difference(shape).area < 1e-6


def test_grown_edges_are_those_of_a_mitred_buffer():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 30, (300, 5, 2)) * rng.choice([1, 0.1, 0.002], (300, 1, 2))
    shapes = shapely.convex_hull(shapely.multipoints(points))
    edges, first = solids.edges(shapes, 0.001)
    plain, bevelled = solids.edges(shapes), 0
    for n, expected in enumerate(shapely.buffer(shapes, 0.001, join_style="mitre")):
        corners, normals, offsets = np.split(edges[first[n] : first[n + 1]], [2, 4], axis=1)
        assert shapely.Polygon(corners).hausdorff_distance(expected) < 1e-5
        for ends in corners, np.roll(corners, -1, axis=0):
            assert (ends * normals).sum(axis=1) == pytest.approx(offsets[:, 0], abs=1e-9)
        assert (normals @ corners.T < offsets + 1e-9).all()
        bevelled += len(corners) > plain[1][n + 1] - plain[1][n]
    assert 50 < bevelled < 250


def test_too_many_parts_are_refused_before_the_rest_are_cut(monkeypatch):
    star = (3 + np.arange(500) % 2) * np.exp(2j * np.pi * np.arange(500) / 500) + 5 + 5j
    forest, cut = Piece(kind="forest", outline=np.column_stack([star.real, star.imag])), []
    monkeypatch.setattr(solids, "MAX_PRISMS", 300)
    monkeypatch.setattr(solids, "convex_parts", lambda some: cut.extend(some) or convex_parts(some))
    with pytest.raises(ArenaError, match="more convex parts than the limit of 300"):
        solids.cut([forest] * 100)
    assert len(cut) < 10


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (FOREST + "outline = [[0, 0], [4, 4], [4, 0], [0, 4]]", r"crosses itself at \(2, 2\)"),
        (FOREST + "outline = [[0, 0], [1, 1], [2, 2]]", "no area"),
        (FOREST + "outline = [[0, 0], [1, 1]]", "3 or more"),
        (FOREST + "outline = [[0, 0], [1, 1], [2]]", r"must be \[x, y\]"),
        (FOREST + "box = [2, 2, 2, 6]", "no area"),
        (FOREST + "box = [25, 2, 31, 6]", r"the forest \(piece 1\) is off the table at \(31, 2\)"),
        (FOREST + "box = [0, 0, 6, 2]\nrotate = 45", "off the table"),
        (FOREST + "box = [1, 1, 6, 2]\nrotate = nan", "rotate must be"),
        (FOREST, "either box"),
        (CRATE, "'height' is missing"),
        *(
            (f"{CRATE}height = {h}", "height must be from")
            for h in ("-1", "0", "nan", "inf", "true")
        ),
        (CRATE + 'height = "2,5"', "not '2,5'"),
        (CRATE + f"height = {'9' * 400}", "height must be from"),
        (CRATE + "hieght = 2", "Did you mean 'height'"),
        (CRATE + "height = 2\nthickness = 1", "only a walkway"),
        (CRATE + "height = 2\nfloors = [{ height = 1 }]", "only a ruin"),
        ('[[piece]]\nkind = "ruins"\nbox = [1, 1, 2, 2]', "Did you mean 'ruin'"),
        ("[[piece]]\nkind = [1]\nbox = [1, 1, 2, 2]", "unknown kind"),
        ('[piece]\nkind = "ruin"', r"\[\[piece\]\]"),
        (RUIN + "walls = [[2, 2], [8, 2]]", "walls must be a list of tables"),
        (RUIN + "walls = [{ path = [[2, 2], [2, 2]] }]", "wall 1: path must be 2 or more"),
        (RUIN + "walls = [{ path = [[0, 0], [6, 0]] }]", "wall 1 lies outside the ruin"),
        (RUIN + "floors = [{ height = 5 }]", "floor 1 has height 5, above the ruin's 4"),
        (WALL + "windows = [{ path = [[3, 5], [4, 5]], heights = [1, 2] }]", "on no wall"),
        (WALL + "windows = [{ path = [[3, 1], [3, 3]], heights = [1, 2] }]", "on no wall"),
        (WALL + "windows = [{ path = [[3, 2], [4, 2]], heights = [2, 1] }]", "the lower first"),
        ("[[objective]]\nat = [40, 2]", "'objective 1' is off the table"),
        ('[[zone]]\nname = "a"\nbox = [0, 0, 1, 1]\n' * 2, "2 zones are called 'a'"),
        ('rules = "diagram"', "unknown table rules 'diagram'"),
        ("rules = { ruin_cover = 1 }", "ruin_cover must be true or false"),
        ("grid_step = 0.001", "too fine for memory"),
        ("name = 3", "name must be"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, body, message):
    (tmp_path / "bad.toml").write_text(HEAD + body)
    with pytest.raises(ArenaError, match=rf"bad\.toml: .*{message}"):
        arenalos.load(tmp_path / "bad.toml")


def test_names_may_hold_any_text(tmp_path):
    table = Table(size=(4, 4), name="Ba\u00fal\u00a0\U0001f468\u200d\U0001f3a8 \\ \u2028")
    table.save(tmp_path / "t.toml")
    assert arenalos.load(tmp_path / "t.toml").name == table.name


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "new.toml").write_text(HEAD.replace("= 1", "= 2") + "hills = 3")
    with pytest.raises(ArenaError, match="upgrade arenalos"):
        arenalos.load(tmp_path / "new.toml")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda t: line_of_sight(t, (9, 8), (2, 2)), "inside the container 'crate'.*height 3"),
        (lambda t: line_of_sight(t, (2, 2), (30.3, 23)), "target .* inside a wall of the ruin"),
        (lambda t: line_of_sight(t, (2, 2), (12, 26, 4)), "inside the deck of the walkway"),
        (lambda t: los_matrix(t, rows=[(2, 2), "9,8@0"]), "inside the container"),
        (lambda t: line_of_sight(t, "0512", (2, 2)), "names a hex, but this is a table"),
        (lambda t: los_matrix(t, columns=["0612w@4"]), "names a hex"),
        (lambda t: t.index("0101@0"), "names a hex"),
        (lambda t: t.index("2.2,2"), "the nearest is '2,2@0'"),
        (lambda t: line_of_sight(t, (2, 2), (49, 2)), "off the table"),
        (lambda t: line_of_sight(t, (2, 2), (2, 2, -1)), "z in a place must be"),
        (lambda t: line_of_sight(t, (2, np.nan), (2, 2)), "y in a place must be"),
        (lambda t: line_of_sight(t, 3.5, (2, 2)), "3.5 is neither a label nor an index"),
        (lambda t: line_of_sight(t, "1,2,3@4", (2, 2)), "a place on a table must be"),
        (lambda t: los_matrix(t, rows=[-1]), "rows: index -1 is out of range"),
        (lambda t: los_matrix(t, rows=[1.5]), "rows: 1.5 is neither"),
        (lambda t: los_matrix(t, rows=np.array([True])), "rows: a mask needs a flag for each"),
        (lambda t: los_matrix(t, rows=np.array([10**6])), "rows: index 1000000 is out of range"),
        (lambda t: los_matrix(t, columns=range(10**12)), "columns: index 9+ is out of range"),
        (lambda t: los_matrix(t, attacker=Unit()), "must be a Model"),
        (lambda t: los_matrix(t, rules=arenalos.Rules()), "a name or TableRules"),
        (lambda t: t.with_grid(0.01), "too fine for memory"),
        (lambda t: t.with_grid(0), "grid_step must be"),
        (lambda _: Model(height=-1), "height must be from"),
        (lambda _: Model(height=np.inf), "height must be from"),
        (lambda _: Model(base=32), "'32mm'"),
        (lambda _: Model(hull=4), r"\(length, width\)"),
        (lambda _: Model(aircraft="no"), "true or false"),
        (lambda _: TableRules.named("house", cover=2), "unknown field"),
    ],
)
def test_a_bad_question_is_refused(yard, ask, message):
    with pytest.raises(ArenaError, match=message):
        ask(yard)


def test_a_matrix_too_large_is_refused_before_its_grid_is_laid_out(yard, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 8 << 30)
    fine = yard.with_grid(0.1)
    with pytest.raises(ArenaError, match=r"0.1-inch grid.* needs .* GB.*larger grid step"):
        los_matrix(fine)
    assert "coordinates" not in vars(fine)


def test_the_command_refuses_it_as_soon(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 8 << 30)
    monkeypatch.delattr(places, "grid")
    result = CliRunner().invoke(main, ["matrix", "tournament", "--grid-step", "0.1"])
    assert result.exit_code == 2
    assert re.search(r"0.1-inch grid.* needs [\d.]+ GB.*--max-memory", result.stderr)


def test_upper_floors_count_towards_the_size_of_a_grid():
    outline = [(0, 0), (30, 0), (30, 30), (0, 30)]
    floors = [Floor(outline=outline, height=height) for height in (3, 6, 9)]
    tower = Piece(kind="ruin", outline=outline, height=9, floors=floors)
    table = Table(size=(30, 30), pieces=[tower], grid_step=0.5)
    assert estimated_positions(table) == pytest.approx(len(table.labels), rel=0.05)
    with pytest.raises(ArenaError, match=r"too fine for memory: its matrix needs [\d.]+ TB"):
        table.with_grid(0.05)


def test_models_and_rules_are_values():
    model = Model("32mm", "5cm", hull=["100mm", 2], facing=-90)
    assert (model.base, model.height, model.facing) == (1.259843, 1.968504, 270)
    assert Model(**json.loads(json.dumps(dataclasses.asdict(model)))) == model
    assert pickle.loads(pickle.dumps(model)) == model
    assert [rules.name for rules in VARIANTS.values()] == list(VARIANTS)


def test_flags_may_come_from_arrays_and_a_models_from_spreadsheets():
    assert repr(Model(aircraft=1, fly=np.False_)) == repr(Model(aircraft=True))
    assert arenalos.TableRules(ruin_cover=np.False_).ruin_cover is False
    with pytest.raises(arenalos.ArenaError, match="fly must be true or false, not 2"):
        Model(fly=2)


def test_a_report_too_large_for_memory_gives_only_advice_that_fits_it(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 1 << 30)
    with pytest.raises(arenalos.ArenaError, match=r"is free\. Use a larger grid step$"):
        arenalos.tabletop.layout_report(arenalos.load("tournament", grid_step=0.1))


def test_the_manual_runs_and_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    manual, names = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(), {}
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w*)\n(.*?)```", manual, re.DOTALL)
    assert {"toml", "python", "text"} <= {language for language, _ in blocks}
    for language, block in blocks:
        if language == "toml":
            Path("shown.toml").write_text(block)
            assert arenalos.load("shown.toml").pieces
        elif block.startswith(">>> "):
            call, _, shown = block[4:].partition("\n")
            exec(call, names)
            assert capsys.readouterr().out == shown
        elif language == "python":
            exec(block, names)
        elif language == "text":
            assert capsys.readouterr().out == block
