"""Sight and cover to 0.02 inches, by planted lines and by geometry that is not the kernel's."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import shapely

from arenalos import Model, Table, TableRules, line_of_sight, los_matrix, sight_among
from arenalos._core.rules.tables import VARIANTS
from arenalos._table.sight.ray import open_ray
from arenalos._table.sight.units import both
from arenalos.tabletop import Piece, Wall, Window, fits
from tests.reference.table import Density, Reference, _sees_any, footprint, outline_faces
from tests.tables.generate import categorised, random_table

TOLERANCE = 0.02
SHAPES = [
    {},
    {"base": "100mm", "height": 4},
    {"base": "75x42mm", "height": 2},
    {"base": "170x105mm", "height": 6},
    {"hull": (4.6, 3), "height": 2},
    {"hull": (8, 1), "height": 3.5},
]


def any_model(rng):
    return Model(**SHAPES[rng.integers(len(SHAPES))], facing=rng.uniform(0, 360), kind="vehicle")


def box(x1, y1, x2, y2):
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]


class Planted:
    """A line between random points on two random models, and pieces that just clear it.

    Each piece stands across the line at a random angle, and is far larger than the models.
    """

    def __init__(self, rng):
        self.rng, self.models = rng, (any_model(rng), any_model(rng))
        way = np.exp(1j * rng.uniform(0, 7)) * rng.uniform(11, 20)
        self.spots = [
            np.array([100 + end.real, 100 + end.imag, rng.choice([0, rng.uniform(0, 5)])]).round(3)
            for end in (way, -way)
        ]
        self.start, self.end = (
            np.append(
                rng.choice(footprint(spot, model, 64, skin=0)),
                spot[2] + model.height * rng.choice([1, rng.uniform(0.2, 1)]),
            )
            for spot, model in zip(self.spots, self.models, strict=True)
        )

    def pieces(self, kind, clearance):
        """Pieces that leave only a slit round the line, or that close if `clearance` is < 0."""
        rng, step = self.rng, self.end - self.start
        length, at = np.hypot(*step[:2]), self.start + step * rng.uniform(0.42, 0.58)
        turn, slope, thick = rng.uniform(-0.3, 0.3), step[2] / length, 0.05
        way = complex(*step[:2]) / length * np.exp(1j * turn)
        aside = clearance / np.cos(turn) + thick * abs(np.tan(turn)) * np.sign(clearance)
        up = clearance * np.hypot(1, slope / np.cos(turn))
        up += thick * abs(slope) / np.cos(turn) * (clearance > 0)

        def placed(points):
            moved = [complex(*at[:2]) + complex(*point) * way for point in points]
            return [(point.real, point.imag) for point in moved]

        def block(y1, y2, height, **fields):
            outline = placed(box(-thick, y1, thick, y2))
            return Piece(outline=outline, height=height, **({"kind": "container"} | fields))

        if kind == "lane":
            return [block(aside, 9, 40), block(-9, -aside, 40)]
        if kind == "letterbox" or clearance < 0:
            lintel = block(-9, 9, 40, kind="walkway", thickness=40 - at[2] - up)
            return [block(-9, 9, max(at[2] - up, 0.1)), lintel]
        wall = Wall(path=placed([(0, -9), (0, 9)]), thickness=2 * thick)
        wide = max(aside, 0.06)
        window = Window(path=placed([(0, -wide), (0, wide)]), heights=(at[2] - up, at[2] + up))
        fields = {"walls": [wall], "windows": [window], "category": "exposed"}
        return [block(-9, 9, 40, kind="ruin", **fields)]

    def sight(self, pieces, rules):
        table = Table(size=(200, 200), pieces=pieces, grid_step=50)
        return sight_among(table, self.spots, self.models, rules=rules).visible[[0, 1], [1, 0]]


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_planted_line_is_found_until_its_gap_closes(rules):
    rng = np.random.default_rng(list(VARIANTS).index(rules))
    gaps = [["lane"], ["lane"] * 3, ["window"], ["letterbox"], ["window", "lane", "letterbox"]]
    for kinds in gaps * 4:
        line = Planted(rng)
        pieces = [piece for kind in kinds for piece in line.pieces(kind, TOLERANCE)]
        if set(kinds) != {"lane"}:  # or their footprints would close the gap
            pieces = [replace(piece, category="exposed") for piece in pieces]
        assert line.sight(pieces, rules).all(), kinds
        assert not line.sight(pieces + line.pieces(kinds[0], -0.001), rules).any(), kinds


def test_two_hulls_see_each_other_down_a_lane():
    walls = [box(0, 19, 19.75, 21), box(20.25, 19, 40, 21)]
    table = Table(
        size=(40, 40), pieces=[Piece(kind="container", outline=w, height=9) for w in walls]
    )
    tank = Model(hull=(4.6, 3), height=2)
    assert line_of_sight(table, (20, 11), (20.5, 29), attacker=tank, target=tank).cover


def test_a_line_runs_straight_up_through_a_hole():
    decks = [box(0, 0, 10, 20), box(10.05, 0, 20, 20), box(0, 0, 20, 10), box(0, 10.05, 20, 20)]
    table = Table(size=(20, 20), pieces=[Piece(kind="walkway", outline=d, height=4) for d in decks])
    tank = Model(hull=(4.6, 3), height=2, facing=20)
    assert line_of_sight(table, (10.3, 9.6), (9.7, 10, 4), attacker=tank, target=tank)
    assert not line_of_sight(table, (10.3, 7), (9.7, 7, 4), attacker=tank, target=tank)


class Grown(Reference):
    """The reference, with its solids larger all round, or smaller."""

    def __init__(self, table, rules, by):
        super().__init__(table, rules, Density(rim=128, heights=7, an_inch=10))
        slabs = [
            (piece, area.buffer(by, join_style="mitre"), bottom - by, top + by, category)
            for piece, area, bottom, top, category in self.slabs
        ]
        self.slabs = [slab for slab in slabs if not slab[1].is_empty]
        self.faces = [outline_faces(slab[1]) for slab in self.slabs]


def brinks(table, rules, models, rng, count):
    """(origin, two targets a thousandth of an inch apart, their views) where the view changes.

    A view is 0 if the target is unseen, 1 if it has cover, and 2 if it has none. Both models stand
    well clear of every solid, and neither place is within a piece where the other is not.
    """
    keywords = {"attacker": models[0], "target": models[1], "rules": rules}

    def views(origin, places):
        los = los_matrix(table, rows=[origin], columns=places, **keywords)
        return (2 * np.asarray(los.visible[0]) - np.asarray(los.cover[0])).tolist()

    def roomy(model, places):
        sides = [side + 0.1 for side in model.sides]
        size = {"hull": sides} if model.hull else {"base": sides}
        return fits(table, Model(**size, height=model.height + 0.1, facing=model.facing), places)

    spots = table.coordinates + (table.coordinates[:, 2:] > 0) * [0, 0, 0.03]
    origins, starts = (rng.permutation(spots[roomy(model, spots)]) for model in models)
    origins = origins[np.argsort(rng.random(len(origins)) - 0.3 * (origins[:, 2] > 0))]
    edges = shapely.union_all([shapely.LinearRing(piece.outline) for piece in table.pieces])
    for origin, near in itertools.islice(zip(origins, starts, strict=False), count):
        far = np.append(rng.uniform(1, np.array(table.size) - 1), near[2])
        while np.abs(far - near).max() > 0.001:
            places = np.linspace(near, far, 40).round(6)
            places = places[roomy(models[1], places)]
            found = views(origin, places) if len(places) else []
            changes = np.flatnonzero(np.diff(found))
            steps = np.abs(np.diff(places, axis=0)).max(axis=1, initial=0)
            if not len(changes) or steps[changes[0]] > np.abs(far - near).max() / 2:
                break
            first = changes[0]
            near, far = places[first : first + 2]
        else:
            rim = shapely.LinearRing(footprint(near, models[1]))
            if (
                edges.distance(shapely.Point(near[:2])) > 0.01
                and not 0 < edges.distance(rim) < 0.01
            ):
                yield origin, (near, far), found[first : first + 2]


SETTINGS = {
    "house": TableRules(),
    "true-sight": TableRules(ruin_proxy=False, ruin_cover=False),
    "10th": TableRules.named("10th", forest_screens=False, ruin_cover=False),
    "11th": TableRules.named("11th"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_where_the_answer_changes_it_is_within_the_tolerance_of_the_reference(name):
    """The reference samples points, so it may miss a line, but it is right about those it finds."""
    rules, rng, changes = SETTINGS[name], np.random.default_rng(len(name)), set()
    for seed in range(4):
        table = categorised(random_table(seed, (36, 30), 7), seed)
        larger, smaller = (Grown(table, rules, by) for by in (TOLERANCE, -TOLERANCE))
        exact = Reference(table, rules)
        models = (Model(kind="vehicle"),) * 2 if seed == 0 else (any_model(rng), any_model(rng))
        for origin, places, views in brinks(table, rules, models, rng, 10):
            changes.add(frozenset(views))
            for to, view in zip(places, views, strict=True):
                visible, cover, _ = larger.sight(origin, to, *models)
                assert view >= 2 * visible - cover, (seed, origin, to, models)
                if view == 2:
                    assert smaller.sight(origin, to, *models)[:2] == (True, False), (
                        seed,
                        origin,
                        to,
                    )
                elif view:
                    assert_a_line_joins(exact, origin, to, models)
    assert {frozenset([0, 1]), frozenset([1, 2])} <= changes


def assert_a_line_joins(reference, origin, to, models):
    """The kernel's line starts and ends on the two bodies, and the reference finds it free."""
    table, rules = reference.table, reference.rules
    (one,), (other,) = both(table, tuple(origin), tuple(to), *models, rules)
    line = open_ray(one, other)
    for point, side in zip(line, (one, other), strict=True):
        spot, ruin = side.spots[0], side.proxy[0]
        outline = table.pieces[ruin].outline if ruin >= 0 else footprint(spot, side.model, skin=0)
        low, tall = (0, table.pieces[ruin].height) if ruin >= 0 else (spot[2], side.model.height)
        assert shapely.Polygon(outline).distance(shapely.Point(point[:2])) < 1e-4
        assert low <= point[2] <= low + tall
    ends = line[:1], line[1:]
    assert _sees_any(*ends, *reference.solids(reference.ignored(origin, to, *models), *ends))


@pytest.mark.parametrize(("share", "cover"), [(0.32, True), (0.345, False)])
def test_a_hidden_share_is_measured(share, cover):
    """From far off, a wall that touches a flat hull hides it up to the wall's own height."""
    wall = Piece(kind="container", outline=box(89.8, 0, 89.95, 20), height=1)
    table, flat = Table(size=(100, 20), pieces=[wall], grid_step=10), Model(hull=(0.1, 6), height=3)
    rules = TableRules(cover_share=share)
    assert line_of_sight(table, (2, 10), (90, 10), target=flat, rules=rules).cover == cover
