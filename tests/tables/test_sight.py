"""Each rule of sight and cover, and each reading, on a case worked out from the rules."""

import csv

import numpy as np
import pytest

import arenalos
from arenalos import Model, Table, TableRules, line_of_sight, los_matrix
from arenalos.tabletop import Piece
from tests.shared import SHARED, needs_shared

HIDDEN, CLEAR, COVER = (False, False, 0), (True, False, 0), (True, True, 0)
SCREENED = True, False, 1
PLANE, GIANT = Model(aircraft=True), Model(wounds=18)
TANK = Model(hull=(6, 2), height=2)


def case(why, origin, to, expected, attacker=None, target=None, **rules):
    keywords = {"attacker": attacker, "target": target, "rules": TableRules(**rules)}
    return pytest.param(origin, to, expected, keywords, id=why)


@pytest.mark.parametrize(
    ("origin", "to", "expected", "keywords"),
    [
        case("open ground", (2, 16), (46, 16), CLEAR),
        case("one place", (2, 16), (2, 16), CLEAR),
        case("behind a container", (4, 8), (15, 8), HIDDEN),
        case("touching it", (7.37, 8), (11.63, 8), HIDDEN),
        case("as tall as it", (4, 8), (15, 8), HIDDEN, Model(height=3), Model(height=3)),
        case("taller", (4, 8), (15, 8), COVER, target=Model(height=6)),
        case("a sliver shows", (4, 11.4), (15, 11.4), COVER),
        case("not even a sliver", (4, 11.35), (15, 11.35), HIDDEN),
        case("on a container", (4, 8), (9, 8, 3), CLEAR),
        case("cover on a container", (4, 8), (9, 8, 3), COVER, container_top_cover=True),
        case("from a container", (9, 8, 3), (20, 8), CLEAR),
        case("at its foot", (9.5, 8, 3), (11.7, 8), COVER),
        case("a hull end on", (4, 8), (15, 10), HIDDEN, target=TANK),
        case("a hull side on", (4, 11), (15, 11), COVER, target=Model(hull=(6, 2), facing=90)),
        case("a deck hides a base", (12, 21, 9), (12, 31), COVER, target=Model(height=6)),
        case("under a deck", (12, 21), (12, 31), CLEAR, target=Model(height=12)),
        case(
            "a deck hides a hull", (12, 21), (12, 31), COVER, target=Model(hull=(2, 2), height=12)
        ),
        case("across a forest", (20, 8), (36, 8), HIDDEN),
        case("high across it", (20, 8, 30), (36, 8, 30), HIDDEN),
        case("an open forest", (20, 8), (36, 8), CLEAR, forest_blocks=False),
        case("at an aircraft", (20, 8), (36, 8), CLEAR, target=PLANE),
        case("from an aircraft", (20, 8), (36, 8), CLEAR, PLANE),
        case("only at one", (20, 8), (36, 8), HIDDEN, PLANE, aircraft="target"),
        case("only from one", (20, 8), (36, 8), HIDDEN, target=PLANE, aircraft="attacker"),
        case("round a forest", (20, 12), (33, 12), COVER),
        case("with no cover", (20, 12), (33, 12), CLEAR, forest_cover=False),
        case("into a forest", (20, 8), (31, 8), SCREENED, target=Model(wounds=17)),
        case("too large", (20, 8), (31, 8), CLEAR, target=GIANT),
        case("larger yet", (20, 8), (31, 8), SCREENED, target=GIANT, forest_wounds=18),
        case("thicker", (20, 8), (31, 8), (True, False, 2), forest_penalty=2),
        case("out of a forest", (31, 8), (20, 8), CLEAR, GIANT),
        case("at a cost", (31, 8), (20, 8), SCREENED, GIANT, shooting_out_penalty=1),
        case("for giants only", (31, 8), (20, 8), CLEAR, shooting_out_penalty=1),
        case("within a forest", (25, 8), (31, 8), SCREENED),
        case("freely", (25, 8), (31, 8), CLEAR, same_forest_penalty=False),
        case("the far rim in a forest", (15, 8), (23.7, 8), COVER),
        case("is behind the model", (15, 8), (23.7, 8), CLEAR, own_base_hidden=True),
        case("a toe in", (20, 8), (32.3, 8), HIDDEN),
        case("is enough", (20, 8), (32.3, 8), SCREENED, inside="touching"),
        case("a toe out", (20, 8), (31.7, 8), HIDDEN, inside="wholly"),
        case("into a ruin", (25, 23), (33, 23), COVER),
        case("out of a ruin", (33, 23), (25, 23), CLEAR),
        case("within a ruin", (33, 23), (33, 23, 3), COVER),
        case("no cover in a ruin", (25, 23), (33, 23), CLEAR, ruin_cover=False),
        case("its own wall", (25, 23), (33, 23), HIDDEN, ruin_proxy=False),
        case("its own floor", (33, 23), (33, 23, 3), HIDDEN, ruin_proxy=False),
        case("across a ruin", (25, 23), (44, 23), HIDDEN),
        case("through its window", (25, 29), (44, 29), CLEAR, Model(height=2)),
        case("under the sill", (25, 29), (44, 29), HIDDEN, Model(height=0.9), Model(height=0.9)),
        case("along its open side", (37, 17), (37, 34), CLEAR),
        case("over a ruin", (25, 23), (33, 23, 9), CLEAR, Model(height=10)),
        case("onto a walkway", (12, 16), (12, 25, 5), COVER),
        case("along the shooter's own", (6, 26, 5), (18, 26, 5), CLEAR),
        case("unless that counts", (6, 26, 5), (18, 26, 5), COVER, own_walkway_cover=True),
        case("from above a walkway", (6, 26, 8), (18, 26, 5), COVER),
        case("a bare walkway", (6, 26, 8), (18, 26, 5), CLEAR, walkway_cover=False),
        case("off a walkway", (12, 26, 5), (12, 31), CLEAR),
        case("with its cover", (12, 26, 5), (12, 31), COVER, own_walkway_cover=True),
        case("other cover still", (9, 24.7, 5), (9, 3), HIDDEN),
        case("straight down", (12, 26, 5), (12, 26), HIDDEN),
    ],
)
def test_rule(yard, origin, to, expected, keywords):
    sight = line_of_sight(yard, origin, to, **keywords)
    assert (sight.visible, sight.cover, sight.modifier) == expected, str(sight)
    assert (sight.hindrance, sight.save_bonus) == (0, sight.cover)
    los = los_matrix(yard, rows=[origin], columns=[to], **keywords)
    assert (los.visible[0, 0], los.cover[0, 0], los.modifier[0, 0]) == expected


def containers(*boxes, height=3):
    outlines = [[(a, b), (c, b), (c, d), (a, d)] for a, b, c, d in boxes]
    return [Piece(kind="container", outline=corners, height=height) for corners in outlines]


def test_on_the_shooters_own_walkway_only_other_pieces_give_cover():
    decks = [[(2, y), (28, y), (28, y + 6), (2, y + 6)] for y in (2, 12)]
    pillar = Piece(kind="container", outline=[(14, 2), (16, 2), (16, 3), (14, 3)], height=8)
    walkways = [Piece(kind="walkway", outline=deck, height=4) for deck in decks]
    table = Table(size=(30, 20), pieces=[*walkways, pillar])
    targets = {"20,7@4": False, "17,3@4": True, "20,15@4": True}
    row = los_matrix(table).cover[table.index("10,3@4")]
    for label, cover in targets.items():
        sight = line_of_sight(table, "10,3@4", label)
        assert (sight.visible, sight.cover, row[table.index(label)]) == (True, cover, cover)
    assert "hidden by the container" in str(line_of_sight(table, "10,3@4", "17,3@4"))


def test_other_pieces_give_cover_against_a_shooter_on_a_walkway(yard):
    table = Table(size=yard.size, pieces=[*yard.pieces, *containers((10, 30, 14, 30.3), height=1)])
    sight = line_of_sight(table, (12, 27, 5), (12, 31))
    assert sight.cover
    assert sight.blockers == (4,)


def test_a_ruin_with_the_most_corners_allowed():
    turns = np.arange(2000) * np.pi / 1000
    star = 100 + np.column_stack([np.cos(turns), np.sin(turns)]) * np.resize([60, 90], (2000, 1))
    ruin = Piece(kind="ruin", outline=star, height=3)
    table = Table(size=(200, 200), pieces=[ruin, *containers((4, 98, 6, 102))])
    assert line_of_sight(table, (100, 100), (2, 100))


def test_no_ray_slips_between_pieces_that_touch():
    # The rays between the middles of the hulls' sides run down the seam itself.
    table = Table(size=(20, 12), pieces=containers((9, 0, 11, 5), (9, 5, 11, 12)))
    sight = line_of_sight(table, (4, 5), (16, 5), attacker=TANK, target=TANK)
    assert not sight
    assert sight.blockers in ((0, 1), (1, 0))
    assert "together" in str(sight)


@pytest.mark.parametrize(
    ("origin", "to", "words"),
    [
        ((4, 8), (36, 8), "every line is blocked by the container 'crate'\n"),
        ((36, 8), (4, 8), "every line is blocked by the forest 'copse'\n"),
        ((25, 23), (44, 23), "blocked by the walls of the ruin 'mill'"),
        ((12, 26, 5), (12, 26), "blocked by the deck of the walkway 'bridge'"),
        ((4, 12), (15, 12), "part of the target's base is hidden by the container 'crate'"),
        ((25, 23), (33, 23), "(+1 to the armour save): the target is in the ruin 'mill'"),
        ((25, 23), (33, 23), ", at 4.37 inches\n"),
        ((4, 8), (9, 8, 3), "no cover: the target is on top of the container 'crate'"),
        ((20, 8), (31, 8), "-1 to hit: the target is in a forest"),
    ],
)
def test_explanation(yard, origin, to, words):
    assert words in f"{line_of_sight(yard, origin, to)}\n"


def test_the_save_bonus_follows_the_rules(yard):
    assert line_of_sight(yard, (25, 23), (33, 23), rules=TableRules(cover_save=2)).save_bonus == 2


def test_every_spelling_of_a_place(yard):
    spellings = [(9, 8, 3), [9.0, 8, 3], "9,8@3", " 9 8 3 ", "(9, 8, 3)", ("9in", 8, "76.2mm")]
    assert {line_of_sight(yard, "4,8", place).target for place in spellings} == {"9,8@3"}


@needs_shared
def test_the_worked_cases():
    def model(text):
        key, _, value = text.partition("=")
        return Model(**{key: bool(value) if key == "aircraft" else int(value)}) if text else None

    with (SHARED / "cases" / "table.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        table = arenalos.load(SHARED / "cases" / row["file"])
        models = {end: model(row[end]) for end in ("attacker", "target")}
        sight = line_of_sight(table, row["from"], row["to"], **models)
        expected = tuple(int(row[key]) for key in ("visible", "cover", "modifier"))
        assert (sight.visible, sight.cover, sight.modifier) == expected, row["why"]
