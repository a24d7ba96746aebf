"""The report and its command, and the commands for a charge and a unit's shot."""

import csv
import dataclasses
import io
import itertools
import json
import math
import re

import numpy as np
import pytest
import shapely
import shapely.affinity
from click.testing import CliRunner

import arenalos
from arenalos import Model, Table, rank_moves, tabletop
from arenalos._api.games import checked_query
from arenalos._cli.main import main
from arenalos._report.measure import measure
from arenalos._report.picture import page
from arenalos.tabletop import Objective, Piece, Zone
from tests.ranges import shot_ranges
from tests.tables.generate import random_table


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def box(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


ZONES = Zone(name="west", outline=box(0, 0, 6, 20)), Zone(name="east", outline=box(30, 0, 36, 20))


def screened(name, length):
    """A tall screen in front of the west zone, and one in front of the east zone."""
    screens = [box(7, 10 - length / 2, 8, 10 + length / 2), box(28, 2, 29, 18)]
    pieces = [Piece(kind="container", outline=outline, height=9) for outline in screens]
    marks = [Objective(name="$mid$", at=(18, 10))]
    return Table(
        name=name, size=(36, 20), pieces=pieces, zones=ZONES, objectives=marks, grid_step=2
    )


@pytest.mark.parametrize(
    ("seed", "rules", "limit"),
    [(0, "house", None), (0, "house", 14), (1, "10th", 20), (2, "11th", None), (3, "11th", None)],
)
def test_the_report_agrees_with_single_moves_and_the_matrix(seed, rules, limit):
    pieces = random_table(seed, size=(36, 20), pieces=7).pieces
    marks = [Objective(name="mid", at=(18, 10)), Objective(name="near", at=(13, 5))]
    table = Table(
        size=(36, 20), pieces=pieces, zones=ZONES, objectives=marks, grid_step=2, rules=rules
    )
    shooter = Model(base=2, kind="vehicle") if seed == 3 else Model(has_shot=True)
    report = tabletop.layout_report(table, attacker=shooter, move=5, max_range=limit)
    ranges, labels = shot_ranges(table, attacker=shooter), np.array(table.labels)
    sees = (arenalos.los_matrix(table, attacker=shooter).cells != 0) & (ranges <= (limit or 99))
    x, _, z = table.coordinates.T
    stands = tabletop.fits(table, shooter) & ((z == 0) | (seed != 3))

    def moved(starts, model):
        found = starts.copy()
        for start in np.flatnonzero(starts).tolist():
            found[rank_moves(table, start, move=5, unit=model).positions] = True
        return found

    for zone, home, away in zip(report.zones, (x < 6, x > 30), (x > 30, x < 6), strict=True):
        now, later = sees[away & stands].any(axis=0), sees[moved(away & stands, shooter)]
        assert zone.safe == tuple(labels[home & ~now])
        assert zone.safe_after_move == tuple(labels[home & ~later.any(axis=0)])
        assert zone.threatened == pytest.approx(later.any(axis=0)[home].mean())
        assert zone.exposure == pytest.approx(later[:, home].mean())
        assert zone.sees_after_move == sees[moved(home & stands, shooter)].any(axis=0).mean()

        assert zone.lanes[0].range == (ranges * sees)[home & stands][:, ~home].max()
        for one, other in itertools.combinations(zone.lanes, 2):
            ends = table.ranges([one.origin, one.to], [other.origin, other.to])
            assert ends.diagonal().min() >= 5
        for lane in zone.lanes:
            origin, to = table.index(lane.origin), table.index(lane.to)
            assert (home[origin], sees[origin, to], sees[to, origin]) == (True, True, lane.mutual)
            assert lane.range == arenalos.line_of_sight(table, origin, to, attacker=shooter).range

        candidates = moved(home, Model()) & ~home & ~now
        assert bool(zone.staging) == candidates.any()
        for place in zone.staging:
            assert candidates[table.index(place.at)]
            assert place.exposure == pytest.approx(later[:, table.index(place.at)].mean())
        order = [(not place.objectives, place.exposure) for place in zone.staging]
        assert order == sorted(order)

        if rules != "11th":
            held = np.hypot(*(table.coordinates[:, :2] - (18, 10)).T) <= 3.63
            assert zone.holds_unseen["mid"] == (held & ~now).sum()
            assert zone.holds_unseen_after_move["mid"] == (held & ~later.any(axis=0)).sum()


def test_an_area_is_held_unseen_by_hidden_infantry_until_the_enemy_comes_near():
    area = Piece(kind="ruin", outline=box(10, 7, 13, 13), height=2)
    marks = [Objective(name="ruin", at=(11, 10))]
    table = Table(size=(36, 20), pieces=[area], zones=ZONES, objectives=marks, rules="11th")
    report = tabletop.layout_report(table, move=8)
    west, places = report.zones[0], report.objectives[0].positions
    assert (places, west.holds_unseen, west.holds_unseen_after_move) == (
        28,
        {"ruin": 28},
        {"ruin": 0},
    )
    assert tabletop.layout_report(table, target=Model(has_shot=True)).zones[0].holds_unseen == {
        "ruin": 0
    }
    staged = tabletop.layout_report(table, move=4).zones[0].staging[0]
    assert (staged.exposure, staged.objectives) == (0, ("ruin",))


def test_a_large_model_is_deployed_wholly_on_the_table_and_in_its_zone():
    table, knight = screened("a", 16), Model(base=4, height=6)
    west = tabletop.layout_report(table, target=knight).zones[0]
    places = {f"{x},{y}@0" for x in (2, 4) for y in range(2, 19, 2)}
    assert west.target_positions == len(places)
    assert west.safe and set(west.safe) <= places
    open_table = dataclasses.replace(table.with_grid(1), pieces=())
    near = tabletop.layout_report(open_table, target=knight, max_range=0).zones[0]
    assert set(near.safe) == {f"{x},{y}@0" for x in (2, 3, 4) for y in range(2, 19)}
    with pytest.warns(arenalos.ArenaWarning, match="where the target can be deployed"):
        assert "exposed" not in str(tabletop.layout_report(table, target=Model(base=6.5)))


def test_a_lane_is_drawn_along_a_line_that_sees():
    """The line between the centres meets the screen, and one between the bases' edges does not."""
    screen = Piece(kind="container", outline=box(9, 0, 11, 2.2), height=9)
    zones = [Zone(name="west", outline=box(1, 1, 3, 3))]
    table = Table(size=(20, 4), pieces=[screen], zones=zones, grid_step=2)
    query = checked_query(table)
    report = measure(query)
    assert (report.zones[0].lanes[0].origin, report.zones[0].lanes[0].to) == ("2,2@0", "18,2@0")
    patches = page(query, report).axes[0].patches
    drawn = next(p.get_path().vertices for p in patches if p.get_label() == "longest firing lanes")
    assert not shapely.LineString(drawn).intersects(shapely.Polygon(screen.outline))
    assert np.hypot(*(drawn - [(2, 2), (18, 2)]).T).max() <= 0.631


def test_the_set_up_sheet_places_every_piece(tmp_path):
    turned = shapely.affinity.rotate(shapely.box(10, 10, 16, 12), 30).exterior.coords
    pieces = [
        Piece(kind="container", name="crate", outline=box(1, 2, 6, 4), height=2.5),
        Piece(kind="ruin", outline=list(turned), height=5, category="light"),
    ]
    table = Table(size=(36, 20), pieces=pieces, zones=ZONES)
    cells = [text.get_text() for text in arenalos.plot.setup(table).axes[1].texts]
    assert cells[8:16] == ["1. crate (container)", "2.5", "5 x 2", "-", "1", "30", "16", "2"]
    assert cells[16:] == ["2. light ruin", "5", "6 x 2", "30°", "9.9", "19.9", "6.63", "8.63"]

    row = [Piece(kind="forest", outline=box(x, 1, x + 1, 2)) for x in range(30)]
    dataclasses.replace(table, pieces=row).save(path := tmp_path / "row.toml")
    for words, pages in (["--setup"], 2), ([], 1):
        assert run("show", path, *words, "-o", tmp_path / "sheet.pdf").exit_code == 0
        sizes = re.findall(
            rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", (tmp_path / "sheet.pdf").read_bytes()
        )
        assert [sorted(size) for size in sizes] == [[b"595", b"841"]] * pages


def test_the_verdict_names_the_exposed_zone():
    lopsided = dataclasses.replace(
        screened("a", 16), zones=(ZONES[0], Zone(name="open", outline=box(14, 0, 20, 20)))
    )
    assert "open is the most exposed zone" in str(tabletop.layout_report(lopsided))
    assert "equally exposed" in str(tabletop.layout_report(screened("a", 16)))


def test_a_zone_with_no_room_gets_a_warning_and_no_rank(tmp_path):
    zones = ZONES[0], Zone(name="tiny", outline=box(35.5, 0, 36, 0.5))
    dataclasses.replace(screened("a", 2), zones=zones).save(path := tmp_path / "a.toml")
    screened("b", 2).save(other := tmp_path / "b.toml")
    result = run("report", path, other, "--json")
    assert "the zone 'tiny' has no position" in result.stderr
    assert [(r["table"], r["rank"]) for r in json.loads(result.stdout)] == [("b", 1), ("a", None)]


@pytest.fixture
def files(tmp_path):
    for name, length in ("short", 2), ("=long", 16):
        screened(name, length).save(tmp_path / f"{length}.toml")
    (tmp_path / "bad.toml").write_text('grid = "table"\n')
    return [tmp_path / f"{name}.toml" for name in (2, "bad", 16)]


def test_many_tables_are_ranked_and_a_bad_one_is_reported(files):
    result = run("report", *files, "factory", "--move", 2)
    assert result.exit_code == 1
    assert "bad.toml" in result.stderr and "another game" in result.stderr
    assert [line.split()[:2] for line in result.stdout.splitlines()[1:3]] == [
        ["=long", "1"],
        ["short", "2"],
    ]
    listed = json.loads(run("report", *files, "--move", 2, "--json").stdout)
    assert [(each["rank"], each["table"]) for each in listed] == [(1, "=long"), (2, "short")]
    rows = list(csv.DictReader(io.StringIO(run("report", *files, "--move", 2, "--csv").stdout)))
    assert [row["arena"] for row in rows] == ["'=long", "'=long", "short", "short"]
    assert int(rows[0]["safe"]) == len(listed[0]["zones"][0]["safe"]) > 0


def test_a_pdf_has_an_a4_page_for_each_table(files, tmp_path):
    assert run("report", files[0], files[2], "-o", tmp_path / "all.pdf").exit_code == 0
    sizes = re.findall(rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", (tmp_path / "all.pdf").read_bytes())
    assert sizes == [(b"595", b"841")] * 2
    assert run("report", files[0], "-o", tmp_path / "one.svg").exit_code == 0
    assert "$mid$" in (tmp_path / "one.svg").read_text()


def test_on_hexes_the_starts_are_compared():
    arena, report = arenalos.load("factory"), json.loads(run("report", "factory", "--json").stdout)
    starts = arena.describe()["starts"]
    sees = arenalos.los_matrix(arena).visible
    walks = {}
    for start in starts:
        every = [rank_moves(arena, start, facing, 4) for facing in range(1, 7)]
        walks[start] = [arena.index(m.label) for ms in every for m in ms if m.mode != "run"]
    assert [zone["name"] for zone in report["zones"]] == starts
    for zone in report["zones"]:
        own, others = arena.index(zone["name"]), [s for s in starts if s != zone["name"]]
        assert zone["sees"] == sees[own].mean()
        assert bool(zone["safe"]) != sees[list(map(arena.index, others)), own].any()
        assert zone["threatened"] == any(sees[walks[start], own].any() for start in others)
    chosen = run("report", "depot", "--start", "0101", "--start", "1210").stdout
    assert re.search(r"Start +0101@0 +1210@", chosen)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("report", "at least one ARENA"),
        ("report tournament -o a.doc", "end the name in"),
        ("report tournament factory -o a.png", "write a .pdf"),
        ("report tournament --json -o a.pdf", "a.pdf"),
        ("report tournament --move far", "move must be"),
        ("report tournament --max-range -1", "range limit"),
        ("show factory --setup -o a.pdf", "needs a table"),
        ("show tournament --setup --exposure -o a.pdf", "shows the table alone"),
        ("report factory --move 2.5", "whole number"),
        ("charge factory 0101 0102", "needs a table"),
        ("charge tournament / 3,3", "FROM needs a place"),
        ("shoot tournament 2,2 16,22", "inside the container"),
        ("shoot tournament 2,2 4,4 --target base=1 --target base=2", "1 places but 2 models"),
    ],
)
def test_bad_input(words, message):
    result = run(*words.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_the_charge_command(tmp_path):
    told = run("charge", "tournament", "2,2/24,16.26", "24,8").stdout
    assert "a charge of 9" in told and "Hold Steady: overwatch hits on 5+" in told
    tower = Piece(kind="container", outline=box(4, 4, 9, 9), height=8)
    Table(size=(20, 12), pieces=[tower], rules="11th").save(path := tmp_path / "tower.toml")
    words = "charge", path, "15,6", "6,6@8", "--json"
    assert math.isclose(json.loads(run(*words).stdout)["climb"], 8)
    assert json.loads(run(*words, "--attacker", "kind=vehicle").stdout)["distance"] is None


def test_the_shoot_command():
    words = "shoot", "tournament", "12,22/12,27", "19,22/19,27"
    expected = tabletop.unit_sight(
        arenalos.load("tournament"), [(12, 22), (12, 27)], [(19, 22), (19, 27)]
    )
    assert json.loads(run(*words, "--json").stdout)["seen"] == list(expected.seen)
    assert "models that can shoot: 2 of 2 (12,22 / 12,27)" in run(*words).stdout


def test_a_picture_shows_categories_and_area_objectives():
    pieces = [
        Piece(kind="ruin", outline=box(x, 2, x + 4, 6), height=2, category=category)
        for x, category in ((1, "dense"), (7, "light"), (13, "exposed"))
    ]
    table = Table(size=(20, 8), pieces=pieces, objectives=[Objective(name="a", at=(9, 4))])
    for rules, areas in ("house", False), ("11th", True):
        figure = arenalos.plot.arena(dataclasses.replace(table, rules=rules))
        names = {text.get_text() for text in figure.legends[0].get_texts()}
        assert {"ruin", "light terrain", "exposed terrain"} <= names
        assert ("objective area" in names) == areas
