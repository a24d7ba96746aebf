"""The side view: the path that is drawn must fit the scenery that is drawn."""

import random
from itertools import pairwise

import numpy as np
import pytest

import arenalos
from arenalos import Model, plot
from arenalos._draw.hexes.polyline import polyline
from arenalos._draw.hexes.side_view import section_of
from arenalos._hex.model.arena import layout_of
from arenalos._hex.model.layout import levels_at
from arenalos._hex.sight.explain import trace_of
from tests.pictures.reading import captions, drawn, legend, pixels, words
from tests.sight.fuzz import keywords, load, trial

FACTORY, DEPOT = arenalos.load("factory"), arenalos.load("depot")


def points(axes, name):
    (artist,) = drawn(axes, name)
    return artist.get_xydata() if hasattr(artist, "get_xydata") else artist.get_path().vertices


def column_at(axes, x):
    return axes.get_xticklabels()[np.abs(axes.get_xticks() - x).argmin()].get_text()


def collisions(section, path):
    """Where a path of level runs and upright rises passes through a wall or a floor."""
    found, floors = [], layout_of(section.arena).floors
    for (x, y), (far_x, far_y) in pairwise(path):
        for wall in section.walls if y == far_y else ():
            if x < wall.middle < far_x and y - 0.5 in wall.voxels:
                found.append(("wall", x, y))
        for n, at in enumerate(section.hexes):
            for left, right, half in section.parts(n) if y < far_y else ():
                if left < x < right and any(y < z < far_y for z in levels_at(floors, *at, half)):
                    found.append(("floor", x, y))
    return found


@pytest.mark.parametrize("ends", [("0610@8", "0512@4"), ("0512@4", "0610@8")])
def test_two_segments_meet_in_the_hole(ends):
    figure = plot.line(FACTORY, *ends)
    side = figure.axes[0]
    ((x, height),) = points(side, "where the line rises")
    assert (column_at(side, x), height) == ("0511", 9.5)
    lower, upper = points(side, "lower segment"), points(side, "upper segment")
    assert (column_at(side, lower[0, 0]), lower[0, 1]) == ("0512", 5.5)
    assert (column_at(side, upper[-1, 0]), upper[-1, 1]) == ("0610", 9.5)
    assert column_at(side, side.get_xlim()[0]) == ends[0][:4]  # the attacker is on the left
    assert "blocked here" not in legend(figure)
    assert captions(figure)[1:] == ["Storey 1, level 4", "Storey 2, level 8 (roof at 12)"]


@pytest.mark.parametrize(
    ("ends", "rules", "hexes", "height", "reason"),
    [
        (("0303", "0603"), None, ("0402", "0403", "0503"), 1.5, "Blocked by a wall"),
        (("0803", "0805@3"), None, ("0805",), 3, "Blocked by the floor at level 3"),
        (("1201", "1204"), None, ("1202", "1201"), 1.5, "the ground in 1202"),
        (("0210", "0205"), None, ("0208",), 1.5, "Blocked by 4 points"),
        (("0803", "0805@3"), "geometric", ("0804",), 3, "the floor at level 3 in 0804"),
    ],
)
def test_what_blocked_it_is_marked(ends, rules, hexes, height, reason):
    figure = plot.line(DEPOT, *ends, rules=rules)
    ((x, y),) = points(figure.axes[0], "blocked here")
    assert column_at(figure.axes[0], x) in hexes and y == pytest.approx(height)
    assert "No line of sight." in words(figure) and reason in words(figure)


def test_hindrance_is_written_where_it_is_met():
    side = plot.line(DEPOT, "0310", "0305").axes[0]
    marks = [(t.get_text(), column_at(side, t.get_position()[0])) for t in side.texts]
    assert [mark for mark in marks if "+" in mark[0]] == [("+1", "0308"), ("+1", "0307")]


def test_no_path_on_the_factory_passes_through_a_wall_or_floor():
    pairs = np.argwhere(arenalos.los_matrix(FACTORY).visible).tolist()
    rises = 0
    from_halves = [("0209e@4", "0904@0"), ("0613e@0", "1510@8"), ("0316@8", "1807w@0")]
    for pair in [*from_halves, ("1414@0", "1307@8"), *random.Random(0).sample(pairs, 150)]:
        sight = arenalos.line_of_sight(FACTORY, *pair)
        section = section_of(FACTORY, sight, "adjacent")
        path = polyline(section, sight, "adjacent")
        assert not collisions(section, path.reached), str(sight)
        assert [path.reached[0][1], path.reached[-1][1]] == [
            z + 0.5 for z in sorted(trace_of(sight).eyes)
        ]
        assert (np.diff(path.reached, axis=0) >= 0).all(), str(sight)
        rises += bool(path.cuts)
    assert rises > 50


@pytest.mark.parametrize(
    ("ends", "kind"), [(("0303", "0603"), "wall"), (("0805", "0805@3"), "floor")]
)
def test_the_check_for_collisions_finds_them(ends, kind):
    section = section_of(DEPOT, arenalos.line_of_sight(DEPOT, *ends), "adjacent")
    start, end = section.units
    path = [(start, 1.5), (end, 1.5 if kind == "wall" else 4.5)]
    assert {found[0] for found in collisions(section, path)} == {kind}


@pytest.mark.parametrize(
    "ends",
    [("0512", "0512"), ("0512@0", "0512@4"), ("0613w@0", "0613e@0"), ("0101@90", "2001@0")],
)
def test_odd_lines(ends):
    figure = plot.line(FACTORY, *ends)
    side = figure.axes[0]
    bodies = [text.xy for text in side.texts if text.get_text() in ("A", "T")]
    assert len(bodies) == 2
    assert all(side.bbox.contains(*side.transData.transform(top)) for top in bodies)
    pixels(figure)  # matplotlib finds some faults only as it renders
    assert arenalos.line_of_sight(FACTORY, *ends).reasons[-1][:30] in words(figure)


@pytest.mark.parametrize("kind", ["board", "halves"])
@pytest.mark.parametrize("seed", range(7))
def test_random_lines_are_marked_if_an_obstacle_ends_them(kind, seed):
    _, scene, rules, heights = trial(kind, seed)
    arena, options = load(scene), keywords(rules, heights)
    ends = random.Random(seed).choices(arena.labels, k=2)
    sight = arenalos.line_of_sight(arena, *ends, **options)
    blocked = trace_of(sight).obstacle is not None or "points; it takes" in str(sight)
    assert bool(drawn(plot.line(arena, *ends, **options).axes[0], "blocked here")) == blocked


def test_a_table_shows_its_blocker_to_scale():
    figure = plot.line(arenalos.load("tournament"), (3, 22), (18, 22))
    outline = points(figure.axes[0], "in the way")
    np.testing.assert_allclose([*outline.min(0), *outline.max(0)], [11.75, 0, 14.25, 2.5], atol=0.1)
    assert "blocked by the container 'west yard'" in words(figure)


def test_a_ruin_stands_for_its_model_only_if_the_rules_say_so():
    table, name = arenalos.load("tournament"), "ruin that stands for a model"
    ends, tank = ((10, 10, 3), (30, 25)), Model(hull=(4, 2), facing=30)
    assert name in legend(plot.line(table, *ends, target=tank))
    assert name not in legend(plot.line(table, *ends, rules="true-sight"))
    assert "Visible" in words(plot.line(table, (2, 2), (2, 2)))
