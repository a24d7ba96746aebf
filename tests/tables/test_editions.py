"""The 10th and 11th editions: each rule on a case worked out by hand, and against the reference."""

import csv
import dataclasses
import itertools

import numpy as np
import pytest
import shapely

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, line_of_sight, los_matrix, tabletop
from arenalos._cli.options import read_unit
from arenalos._table.game import TABLES
from arenalos._table.model.table import areas_of
from arenalos._table.sight.ray import open_ray
from arenalos._table.sight.units import both
from arenalos.tabletop import Floor, Objective, Piece, Wall, Window
from tests.reference.table import SKIN, Density, Reference, _sees_any, inches_between
from tests.shared import SHARED, needs_shared
from tests.tables.accuracy import EDITIONS, SHARES, differences
from tests.tables.generate import categorised, random_table

BLOCKED, CLEAR, SAVE, PENALTY = (
    (False, False, 0),
    (True, False, 0),
    (True, True, 0),
    (True, True, 1),
)
TANK, PLANE = Model(hull=(4, 2), height=2), Model(aircraft=True, kind="vehicle")
KNIGHT, SHOT = Model(kind="monster", towering=True), Model(has_shot=True)
CAR, TALL = Model(kind="vehicle"), Model(kind="monster", height=5)


def box(x1, y1, x2, y2):
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]


def ruin(*corners, height=8, **fields):
    return Piece(kind="ruin", outline=box(*corners), height=height, **fields)


def lane(y, category=None, window=None, **wall):
    """A ruin across x = 20 to 30, with a wall on its west side."""
    walls = [Wall(path=[(20, y - 4), (20, y + 4)], category=category, **wall)]
    windows = [Window(path=[(20, y - 2), (20, y + 2)], heights=window)] if window else []
    return ruin(20, y - 4, 30, y + 4, walls=walls, windows=windows)


FIELD = Table(
    size=(60, 130),
    pieces=[
        ruin(20, 1, 30, 9, floors=[Floor(outline=box(26, 1, 30, 3), height=z) for z in (3, 6)]),
        ruin(20, 11, 30, 19, category="light"),
        ruin(20, 21, 30, 29, category="exposed"),
        Piece(kind="forest", outline=box(20, 31, 30, 39)),
        lane(45, height=0.5),
        lane(55, "light", height=0.5),
        lane(65, window=(0, 2.5)),
        lane(75, "light", window=(0, 2.5)),
        lane(85, window=(0.2, 4), height=4),
        lane(95, window=(1, 5)),
        ruin(20, 101, 30, 109, category="exposed"),
        Piece(kind="container", outline=box(24, 101, 26, 109), height=1),
        Piece(
            kind="ruin",
            height=2,
            outline=[(20, 111), (30, 111), (30, 113), (22, 113), (22, 129), (20, 129)],
        ),
    ],
)


def case(why, edition, origin, to, expected, attacker=None, target=None, **rules):
    keywords = {"attacker": attacker, "target": target, "rules": TableRules.named(edition, **rules)}
    return pytest.param(origin, to, expected, keywords, id=f"{edition}: {why}")


@pytest.mark.parametrize(
    ("origin", "to", "expected", "keywords"),
    [
        case("a dense area", "11th", (15, 5), (35, 5), BLOCKED),
        case("a light area", "11th", (15, 15), (35, 15), BLOCKED),
        case("an exposed area", "11th", (15, 25), (35, 25), CLEAR),
        case("no way past for aircraft", "11th", (15, 5), (35, 5), BLOCKED, KNIGHT, PLANE),
        case("a toe sees out", "11th", (19.4, 5), (35, 5), CLEAR),
        case("a base at the edge does not", "11th", (19.37, 5), (35, 5), BLOCKED),
        case("along that edge", "11th", (19.37, 2), (19.37, 8), CLEAR),
        case("an oval's tip", "11th", (18, 5), (35, 5), CLEAR, Model("120x50mm")),
        case("an oval side on", "11th", (18, 5), (35, 5), BLOCKED, Model("120x50mm", facing=90)),
        case("at 15 inches", "11th", (8.74, 5), (25, 5), PENALTY),
        case("beyond", "11th", (8.73, 5), (25, 5), BLOCKED),
        case("from a hull's nose", "11th", (7.38, 5), (25, 5), PENALTY, TANK),
        case("just short of that", "11th", (7.36, 5), (25, 5), BLOCKED, TANK),
        case("height counts", "11th", (9, 5, 4), (25, 5), BLOCKED),
        case("after a shot", "11th", (2, 5), (25, 5), PENALTY, target=SHOT),
        case("light hides", "11th", (2, 15), (25, 15), BLOCKED),
        case("or does not", "11th", (2, 15), (25, 15), PENALTY, hidden_in="dense"),
        case("exposed never hides", "11th", (2, 25), (25, 25), PENALTY),
        case("a vehicle in an area", "11th", (2, 5), (25, 5), CLEAR, target=CAR),
        case("gone to ground", "11th", (8, 45), (22, 45), BLOCKED),
        case("found at 12", "11th", (8.74, 45), (22, 45), PENALTY),
        case("not behind light scenery", "11th", (8, 55), (22, 55), PENALTY),
        case("a door is solid", "11th", (17, 65), (23, 65), BLOCKED),
        case("a door is open", "10th", (17, 65), (23, 65), SAVE),
        case("not in a light wall", "11th", (17, 75), (23, 75), PENALTY),
        case("nor a notch", "11th", (17, 85), (23, 85), PENALTY),
        case("open above 3 inches", "11th", (17, 95, 3), (23, 95, 3), PENALTY),
        case("a container makes it dense", "11th", (15, 105), (35, 105), BLOCKED),
        case("but has no footprint there", "11th", (21, 105), (35, 105), PENALTY),
        case("within a bay", "11th", (24, 115), (24, 122), CLEAR),
        case("out of a bay", "11th", (24, 115), (40, 125), CLEAR),
        case("through its back", "11th", (24, 118), (10, 118), BLOCKED),
        case("a ruin", "10th", (15, 15), (35, 15), BLOCKED),
        case("a toe does not see out", "10th", (19.4, 5), (35, 5), BLOCKED),
        case("but is seen", "10th", (35, 5), (19.4, 5), CLEAR),
        case("and sees in", "10th", (19.4, 5), (25, 5), SAVE),
        case("Towering sees out", "10th", (19.4, 5), (35, 5), CLEAR, KNIGHT),
        case("but not across", "10th", (15, 5), (35, 5), BLOCKED, KNIGHT),
        case("from an aircraft", "10th", (15, 5), (35, 5), CLEAR, PLANE),
        case("across woods", "10th", (15, 35), (35, 35), SAVE),
        case("with a penalty", "10th", (15, 35), (35, 35), PENALTY, cover_penalty=1),
        case("out of woods", "10th", (25, 35), (35, 35), CLEAR),
        case("from their edge", "10th", (20, 35), (35, 35), SAVE),
        case("Towering over woods", "10th", (15, 35), (35, 35), CLEAR, target=KNIGHT),
        case("but not in them", "10th", (15, 35), (25, 35), SAVE, target=KNIGHT),
        case("infantry in a crater", "10th", (15, 25), (25, 25), SAVE),
        case("a vehicle in a crater", "10th", (15, 25), (25, 25), CLEAR, target=CAR),
        case("a floor hides a chest", "11th", (40, 2), (24, 2), PENALTY, target=TALL),
        case("but no base", "11th", (40, 2), (24, 2), CLEAR, target=TALL, whole_body=False),
        case("footprints for a club", "house", (15, 5), (35, 5), BLOCKED, footprints="ruins"),
        case(
            "a quarter is hidden",
            "true-sight",
            (2, 45),
            (21, 45),
            SAVE,
            ruin_cover=False,
            cover_share=0.25,
        ),
        case(
            "but not a half",
            "true-sight",
            (2, 45),
            (21, 45),
            CLEAR,
            ruin_cover=False,
            cover_share=0.5,
        ),
    ],
)
def test_each_rule(origin, to, expected, keywords):
    sight = line_of_sight(FIELD, origin, to, **keywords)
    assert (sight.visible, sight.cover, sight.modifier) == expected, sight
    assert any(reason.startswith("cover") for reason in sight.reasons) == sight.cover


@needs_shared
def test_the_worked_cases():
    table = arenalos.load(SHARED / "cases/editions.toml")
    rows = list(csv.DictReader((SHARED / "cases/editions.csv").read_text("utf-8").splitlines()))
    assert rows
    for row in rows:
        models = {
            end: read_unit(TABLES, row[end].replace(" ", ",")) for end in ("attacker", "target")
        }
        sight = line_of_sight(table, row["from"], row["to"], rules=row["rules"], **models)
        for answer in "visible", "cover", "modifier":
            assert row[answer] in ("", str(int(getattr(sight, answer)))), row["why"]


@pytest.mark.parametrize(
    ("rules", "origin", "to", "attacker", "expected"),
    [
        ("11th", (28, 2, 3), (45, 2), None, (1, 0)),
        ("11th", (28, 2, 3), (45, 2, 1), None, (0, 0)),
        ("11th", (28, 2, 3), (45, 2), PLANE, (0, 0)),
        ("11th", (35, 2), (48, 2), KNIGHT, (1, 0)),
        ("11th", (35, 2), (49, 2), KNIGHT, (0, 0)),
        ("10th", (28, 2, 3), (45, 2), None, (0, 0)),
        ("10th", (28, 2, 6), (45, 2), None, (0, 1)),
        ("10th", (35, 2, 6), (45, 2), None, (0, 0)),
        ("house", (28, 2, 6), (45, 2), None, (0, 0)),
    ],
)
def test_plunging_fire_is_apart_from_the_modifier(rules, origin, to, attacker, expected):
    for ask in line_of_sight, tabletop.unit_sight:
        sight = ask(FIELD, origin, to, attacker=attacker, rules=rules)
        assert (sight.plunging_hit, sight.plunging_penetration, sight.modifier) == (*expected, 0)


@pytest.mark.parametrize(
    ("category", "visible"), [(None, True), ("dense", False), ("light", False)]
)
def test_a_walkway_is_open_underneath_unless_it_has_a_category(category, visible, tmp_path):
    deck = Piece(kind="walkway", outline=box(9, 0, 12, 10), height=4, category=category)
    Table(size=(20, 10), pieces=[deck], rules="11th").save(tmp_path / "deck.toml")
    table = arenalos.load(tmp_path / "deck.toml")
    assert line_of_sight(table, (2, 5), (18, 5)).visible == visible
    assert not line_of_sight(table, (10.5, 5, 4), (10.5, 5))


def test_units():
    def shot(origin, to, rules):
        return tabletop.unit_sight(FIELD, origin, to, rules=rules)

    assert (
        shot((40, 5), [(29, 5), (29, 7)], "11th").modifier,
        shot((40, 5), [(29, 5), (33, 7)], "11th").modifier,
    ) == (1, 0)
    assert shot([(29, 5), (28, 2, 6)], [(45, 2), (45, 5)], "10th").plunging == (1,)
    assert shot([(29, 5), (28, 2, 6)], [(45, 2), (45, 5, 2)], "10th").plunging == ()


def test_explanations_name_the_rule():
    for origin, to, words in [
        ((15, 5), (35, 5), "blocked by the footprint of"),
        ((2, 5), (25, 5), "visible only within 15 inches"),
        ((8, 45), (22, 45), "gone to ground"),
        ((17, 65), (23, 65), "counts as solid"),
    ]:
        assert words in str(line_of_sight(FIELD, origin, to, rules="11th"))


def small(seed):
    return categorised(random_table(seed, size=(36, 26), pieces=7, grid_step=2), seed)


def test_under_one_pair_in_a_hundred_differs_from_the_dense_reference():
    settings = enumerate((EDITIONS | SHARES).values())
    found = [differences(small(n), *setting, 100, n, Density(32, 7))[1] for n, setting in settings]
    assert np.mean(found) < 0.01


MIXED = TableRules.named(
    "11th", inside="centre", ruin_proxy=True, forest_screens=True, cover_share=0.3
)


@pytest.mark.parametrize("rules", ["10th", "11th", MIXED], ids=["10th", "11th", "mixed"])
@pytest.mark.parametrize("model", [Model(), Model("75x42mm", 2, facing=20)], ids=["round", "oval"])
def test_every_way_of_asking_agrees(rules, model):
    table, rng = small(3), np.random.default_rng(0)
    keywords = {"rules": rules, "attacker": model, "target": model}
    whole = los_matrix(table, **keywords)
    assert (whole.visible != whole.visible.T).any()
    order = rng.permutation(len(table.labels))
    assert (los_matrix(table, rows=order, **keywords).cells == whole.cells[order]).all()
    for row, column in rng.choice(order, (25, 2)).tolist():
        sight = line_of_sight(table, row, column, **keywords)
        assert (sight.visible, sight.cover) == (
            whole.cells[row, column] != 0,
            whole.cover[row, column],
        )


def test_hidden_range_is_between_the_nearest_points():
    table = Table(size=(60, 60), pieces=[ruin(1, 1, 59, 59)], rules="11th")
    spots = np.random.default_rng(0).uniform((10, 10, 0), (50, 50, 6), (150, 3)).round(3)
    models = Model(), Model("120x50mm", facing=70), Model(hull=(6, 2), facing=25, kind="infantry")
    for attacker, target in itertools.product(models, repeat=2):
        los = los_matrix(table, rows=[(30, 30, 3)], columns=spots, attacker=attacker, target=target)
        inches = np.array(
            [inches_between(np.array([30, 30, 3]), s, attacker, target) for s in spots[:40]]
        )
        assert ((los.visible[0, :40] == (inches <= 15)) | (abs(inches - 15) < 0.01)).all()


@pytest.mark.parametrize(("gap", "visible"), [(0.03, True), (0.005, False), (0, False)])
def test_a_slit_between_footprints_is_found_however_it_lies(gap, visible):
    table = Table(
        size=(40, 20), pieces=[ruin(15, 0, 20, 10), ruin(15, 10 + gap, 20, 20)], rules="11th"
    )
    spots = [(x, y) for x in (3, 12) for y in np.arange(9.5, 10.5, 0.07)]
    los = los_matrix(table, rows=spots, columns=[(40 - x, y) for x, y in spots])
    assert (los.visible == visible).all()


def test_footprints_hide_nothing_that_any_of_many_lines_can_see():
    rng = np.random.default_rng(1)
    stars = np.exp(1j * np.arange(7) * np.pi * 2 / 7) * rng.uniform(0.5, 2.5, (14, 7))
    stars += rng.uniform(3, 27, (14, 2)) @ [[1], [1j]]
    pieces = [Piece(kind="ruin", outline=np.c_[s.real, s.imag], height=1) for s in stars]
    table = Table(size=(30, 30), pieces=pieces, rules="11th")
    model, ground = Model(kind="monster"), shapely.union_all(areas_of(table).shapes)
    spots = table.coordinates[shapely.distance(ground, shapely.points(table.coordinates)) > 0.64]
    spots = rng.permutation(spots)[:20]
    visible = los_matrix(table, rows=spots, columns=spots, attacker=model, target=model).visible
    rim = np.exp(1j * np.arange(40) * np.pi / 20) * (0.63 - 2 * SKIN)
    rims = spots[:, None, :2] + np.c_[rim.real, rim.imag]
    grown = ground.buffer(0.006)
    shapely.prepare(grown)
    for a, b in np.argwhere(np.triu(~visible)):
        lines = np.stack(np.broadcast_arrays(rims[a][:, None], rims[b]), axis=2).reshape(-1, 2, 2)
        assert shapely.intersects(grown, shapely.linestrings(lines)).all()
    for a, b in np.argwhere(np.triu(visible, 1)):
        (one,), (other,) = both(table, spots[a], spots[b], model, model, None)
        ray = open_ray(one, other)
        assert not ground.intersects(shapely.LineString(ray))
        assert (np.hypot(*(ray - spots[[a, b]])[:, :2].T) < 0.63).all()


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_a_pictures_ray_really_sees(rules):
    table, rng = small(5), np.random.default_rng(0)
    reference = Reference(table, TableRules.named(rules))
    for row, column in rng.choice(np.argwhere(los_matrix(table, rules=rules).cover), 30).tolist():
        (one,), (other,) = both(table, row, column, None, None, rules)
        ray = open_ray(one, other)
        ignored = reference.forests | reference.footprints | {*one.proxy, *other.proxy}
        assert _sees_any(ray[:1], ray[1:], *reference.solids(ignored, ray[:1], ray[1:]))


def test_models():
    oval = Model(base="120x92mm")
    assert oval == Model("92 X 120 mm") == Model(("12cm", "92mm")) == dataclasses.replace(oval)
    assert oval.sides == pytest.approx((4.7244, 3.622), abs=1e-4)
    assert Model("32x32mm") == Model("32mm")
    assert (Model().kind, TANK.kind) == ("infantry", "vehicle")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Model(kind="tank"), "monster"),
        (lambda: Model(base="1x2x3"), "120x92mm"),
        (lambda: Model(base="120x92"), "24 inches"),
        (lambda: ruin(0, 0, 1, 1, category="thick"), "exposed"),
        (lambda: Wall(path=[(0, 0), (1, 0)], category=1), "exposed"),
        (lambda: TableRules(cover_share=25), "from 0 to 1"),
        (lambda: Objective(name="nowhere"), "at must be"),
    ],
)
def test_bad_values_are_named(make, words):
    with pytest.raises(ArenaError, match=words):
        make()


def test_files_keep_the_new_values(tmp_path):
    yard = Objective(name="yard", outline=box(1, 1, 5, 3))
    table = dataclasses.replace(FIELD, objectives=[yard], rules="11th", grid_step=8)
    table.save(tmp_path / "field.toml")
    assert 'rules = "11th"' in (tmp_path / "field.toml").read_text("utf-8")
    assert arenalos.load(tmp_path / "field.toml") == table
    models = Model("120x92mm", towering=True), Model(hull=(2, 1), kind="infantry", has_shot=True)
    los = los_matrix(table, attacker=models[0], target=models[1])
    los.save(tmp_path / "field.npz")
    again = arenalos.load_matrix(tmp_path / "field.npz")
    assert (again.rules, again.attacker, again.target) == (table.rules, *models)
    assert (again.modifier == los.cover).all()


def test_an_imported_layout_has_its_edition_and_categories():
    pytest.importorskip("wh40kdc")
    table = tabletop.import_layout("bm-take-vs-take-01")
    categories = {piece.name: piece.category for piece in table.pieces}
    assert (table.rules.name, categories["area-05"], categories["area-13"]) == (
        "11th",
        "light",
        "dense",
    )
    assert "light" in {wall.category for piece in table.pieces for wall in piece.walls}
