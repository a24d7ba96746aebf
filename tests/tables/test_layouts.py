"""Importing the layouts of wh40kdc, and the two commands for tables."""

import json
import sys

import numpy as np
import pytest
import shapely
from click.testing import CliRunner

import arenalos
from arenalos._cli.main import main
from arenalos._table.model.table import areas_of, solids_of
from arenalos._table.moves.deployment import TableDeployment
from arenalos._table.readers import layouts
from arenalos.tabletop import import_layout, layout_names


@pytest.fixture
def dataset():
    return pytest.importorskip("wh40kdc").Dataset.embedded()


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words])


def test_every_layout_loads_and_gets_a_matrix(dataset):
    assert len(layout_names()) == len(dataset.terrain_layouts.all) > 40
    for name in layout_names():
        table = import_layout(name).with_grid(3)
        assert len(table.zones) == 2, name
        assert 5 <= len(table.objectives) <= 6, name
        house = arenalos.los_matrix(table, rules="house").visible.mean()
        assert 0.2 < house < 0.8, name
        assert 0.1 < arenalos.los_matrix(table).visible.mean() < house, name


@pytest.mark.parametrize("name", ["bm-take-vs-take-01", "kotc-colosseum"])
def test_scenery_stands_where_the_package_puts_it(dataset, name):
    table = import_layout(name)
    parts, shapes = solids_of(table).part, solids_of(table).shapes
    upright = shapely.union_all(shapes[parts != "floor"])
    scenery = []

    def drawn(points):
        """The package measures y down the card, and a picture measures it up."""
        return [(point["x"], table.size[1] - point["y"]) for point in points]

    for entry in dataset.resolve_terrain(dataset.terrain_layouts.get(name)):
        if entry["piece_type"] == "feature":
            area = shapely.Polygon(drawn(entry["vertices"]))
            paths = [shapely.LineString(drawn(w["points"])) for w in entry.get("walls", [])]
            assert all(upright.buffer(0.01).covers(shape) for shape in paths or [area])
            scenery.append(area.buffer(0.01, join_style="mitre"))
    assert shapely.union_all(scenery).covers(upright)


def test_a_tower_is_a_block_with_a_view_from_its_roof(dataset):
    table = import_layout("bm-take-vs-take-01")
    towers = [piece for piece in table.pieces if piece.name == "Tower"]
    assert [(piece.kind, piece.height) for piece in towers] == [("container", 3)] * 2
    assert arenalos.los_matrix(table, rows=[(15.25, 7, 3)]).visible.sum() > 100


@pytest.mark.usefixtures("dataset")
@pytest.mark.parametrize("name", ["bm-take-vs-take-01", "kotc-colosseum"])
def test_a_model_can_walk_to_every_position(name):
    table = import_layout(name)
    ground, model = TableDeployment(table, table.rules), arenalos.Model()
    assert ground.after_move(model, ground.zones(model)["attacker"], 200).all()
    assert arenalos.los_matrix(table, rules="true-sight").visible.sum(axis=1).min() > 20


def test_zones_and_objectives_are_not_mirrored(dataset):
    name = "bm-take-vs-take-01"
    table, layout = import_layout(name), dataset.terrain_layouts.get(name)
    pattern = dataset.deployment_patterns.get(layout["deployment_pattern_id"])
    for ours, theirs in zip(table.zones, pattern["zones"], strict=True):
        corners = np.add(layouts._footprint(theirs["shape"]), layouts._points([theirs["position"]]))
        assert shapely.Polygon(ours.outline).equals(shapely.Polygon(abs(corners - (0, 44))))
    ruins = shapely.union_all(areas_of(table).shapes)
    assert all(ruins.covers(shapely.Point(mark.at)) for mark in table.objectives)


@pytest.mark.usefixtures("dataset")
def test_linked_areas_are_one_ruin():
    table = import_layout("bm-take-vs-take-01", rules="house")
    assert arenalos.tabletop.shooting_range(table, (27, 20), (33, 24)) == 0
    assert sum(piece.kind == "ruin" for piece in table.pieces) == 16 - 1


@pytest.mark.usefixtures("dataset")
def test_the_default_heights_can_be_changed():
    def heights(table):
        return sorted({round(top, 6) for top in solids_of(table).top})

    assert heights(import_layout("bm-take-vs-take-01")) == [2, 3, 5]
    assert heights(import_layout("bm-take-vs-take-01", tall=9, low="25.4mm", storey=4)) == [
        1,
        3,
        4,
        9,
    ]
    assert heights(import_layout("kotc-colosseum", tall=9)) == [3, 6]


@pytest.mark.usefixtures("dataset")
def test_the_import_command(tmp_path):
    assert run("import-layout", "--list").stdout.split() == list(layout_names())
    result = run("import-layout", "bm-take-vs-take-01", "-o", tmp_path / "t.toml", "--tall", 7)
    assert result.exit_code == 0, result.output
    assert arenalos.load(tmp_path / "t.toml") == import_layout("bm-take-vs-take-01", tall=7)
    result = run("import-layout", "kotc-coloseum", "-o", tmp_path / "u.toml")
    assert (result.exit_code, "Did you mean 'kotc-colosseum'" in result.stderr) == (2, True)
    assert run("import-layout", "kotc-colosseum").exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["t.toml"]


def test_the_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "wh40kdc", None)
    layouts._dataset.cache_clear()
    with pytest.raises(arenalos.ArenaError, match=r'pip install "\.\[wh40kdc\]"'):
        import_layout("kotc-colosseum")


def test_the_report_command():
    options = "report", "tournament", "--grid-step", 2, "--rules", "true-sight"
    expected = arenalos.tabletop.layout_report(
        arenalos.load("tournament", grid_step=2), rules="true-sight"
    )
    assert run(*options).stdout == f"{expected}\n"
    assert json.loads(run(*options, "--json").stdout)["zones"][0]["hidden"] == list(
        expected.zones[0].hidden
    )


def test_the_los_command_on_a_table():
    answer = json.loads(run("los", "tournament", "2,10", "8,10", "--json").stdout)
    assert (answer["cover"], answer["save_bonus"], answer["range"]) == (True, 1, 2.37)


@pytest.mark.parametrize(
    ("to", "verdict"),
    [
        ("2,20", "visible, no cover"),
        ("8,10", "visible, cover (+1 to save)"),
        ("24,4", "visible, no cover, -1 to hit"),
        ("32,6", "no line of sight"),
    ],
)
def test_a_shot_is_told_in_a_table_players_words(to, verdict):
    headline = run("los", "tournament", "2,2", to).stdout.splitlines()[0]
    assert headline.rpartition(", at ")[0] == f"2,2@0 -> {to}@0 (house): {verdict}"


def test_a_model_in_a_bay_of_a_footprint_has_no_cover_from_its_envelope():
    pytest.importorskip("wh40kdc")
    table = arenalos.tabletop.import_layout("bm-take-vs-take-01")
    los = arenalos.los_matrix(table, rules="11th")
    for shooter, target in ("13,7", "13,5"), ("30,11", "31,9"):
        pair = table.index(shooter), table.index(target)
        assert los.visible[pair] and not los.cover[pair]
