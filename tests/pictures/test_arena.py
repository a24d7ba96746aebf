"""The arena itself: its panels, its legend, and what is drawn where."""

import dataclasses
import io
import random

import matplotlib
import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, events, plot
from arenalos._draw import looks
from arenalos._draw.canvas.panel import _glyph
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.games import map_of
from arenalos._draw.hexes import shapes
from arenalos._hex.model import grid
from arenalos._hex.model.arena import locate_place
from tests.arenas.making import FIXTURES
from tests.pictures.reading import captions, colour, covers, drawn, legend, pixels, words
from tests.shared import SHARED, needs_shared

FACTORY, DEPOT = arenalos.load("factory"), arenalos.load("depot")


def spot(arena, label):
    return shapes.spots([locate_place(arena, label)])[0]


def flat(columns, rows, folder, more=""):
    (folder / "a.toml").write_text(f'format = 1\ngrid = "hex"\nsize = [{columns}, {rows}]\n{more}')
    return arenalos.load(folder / "a.toml")


def test_a_panel_for_each_storey():
    assert captions(plot.arena(FACTORY)) == [
        "Ground, levels 0 to 3", "Storey 1, level 4", "Storey 2, level 8 (roof at 12)",
    ]  # fmt: skip
    assert captions(plot.arena(arenalos.load("tournament"))) == [
        "Ground", "Storey 1, 2.5 to 4 inches up", "Storey 2, 6 inches up",
    ]  # fmt: skip


def test_the_legend_holds_what_is_shown_and_no_more():
    assert set(legend(plot.arena(DEPOT))) == {
        "water", "light woods", "heavy woods", "change of level", "wall", "low wall", "window",
        "floor or deck", "hole", "light smoke",
    }  # fmt: skip
    assert set(legend(plot.arena(DEPOT, storeys=2))) == {"floor or deck", "hole"}
    assert legend(plot.arena(DEPOT, area="1008-1109")) == ["water"]


def test_holes_floors_and_windows_are_on_their_own_storeys():
    figure = plot.arena(FACTORY)
    panels, image = figure.axes[:3], pixels(figure)
    hole = spot(FACTORY, "0514")
    assert [covers(axes, "hole", hole) for axes in panels] == [False, True, False]
    assert [covers(axes, "floor or deck", hole) for axes in panels] == [False, False, True]
    halves = [spot(FACTORY, f"0613{half}") for half in "we"]
    assert [covers(panels[1], "floor or deck", half) for half in halves] == [True, False]
    middle = np.mean(halves, axis=0)
    found = [colour(image, axes, middle) for axes in panels]
    assert found == [looks.WALL.edge, looks.WINDOW.edge, looks.WINDOW.edge]


def test_events_show():
    arena = events.destroy(FACTORY, "0613@4", rng=np.random.default_rng(0)).arena
    arena = events.move_lift(events.light_fire(arena, "0909@8").arena, "small", 8).arena
    panels = plot.arena(arena).axes[:3]
    assert [bool(drawn(axes, "destroyed wall")) for axes in panels] == [False, True, False]
    assert [bool(drawn(axes, "fire")) for axes in panels] == [False, False, True]
    assert [bool(drawn(axes, "heavy smoke")) for axes in panels] == [True, False, True]
    (car,) = drawn(panels[2], "lift, with its car here")
    np.testing.assert_allclose(car.get_xydata(), [spot(arena, "0509")])
    breach = np.mean([spot(arena, f"0613{half}") for half in "we"], axis=0)
    (windows,) = drawn(panels[1], "window")
    assert np.hypot(*(windows.get_path().vertices - breach).T).min() > 0.45


def test_a_large_map_has_rulers_and_its_areas_have_numbers(tmp_path):
    arena = flat(110, 100, tmp_path)
    whole, part = plot.arena(arena), plot.arena(arena, area="050050-060060")
    assert max(whole.get_size_inches()) < 25
    assert not whole.axes[0].collections
    assert "050" in [tick.get_text() for tick in whole.axes[0].get_xticklabels()]
    assert sum(len(digits.get_offsets()) for digits in part.axes[0].collections) >= 6 * 11 * 11
    with pytest.raises(ArenaError, match=r"too many hexes.*Name an area"):
        plot.arena(flat(400, 400, tmp_path))


def test_many_storeys_are_cut_short_but_not_the_attackers(tmp_path):
    floors = "".join(f'[[floor]]\nlevel = {3 * n}\nhexes = "0101"\n' for n in range(1, 20))
    figure = plot.view(flat(2, 1, tmp_path, floors), "0101@54")
    assert (len(captions(figure)), captions(figure)[-1]) == (12, "Storey 18, level 54")
    assert "12 of 20 storeys" in words(figure)


def test_shapes_agree_with_the_arena():
    np.testing.assert_allclose(shapes.spots(FACTORY._layout.positions), FACTORY.coordinates[:, :2])
    found = shapes.hexes_at(FACTORY.coordinates[:, :2])
    np.testing.assert_array_equal(found, FACTORY._layout.positions[:, :2])
    plane = np.random.default_rng(1).integers(0, 3, (7, 6))
    hexes = list(np.ndindex(plane.shape))
    middles = {
        tuple(shapes.centres([a, b]).mean(axis=0).round(4))
        for a in hexes
        for b in hexes
        if plane[a] != plane[b] and arenalos._hex.model.grid.distance(*a, *b) == 1
    }
    sides = shapes.borders(plane).mean(axis=1).round(4)
    assert sorted(map(tuple, sides)) == sorted(middles)


def test_names_are_not_mathematics():
    figure = plot.arena(dataclasses.replace(DEPOT, name=r"$\oops$ 50%"), storeys=2)
    figure.savefig(io.BytesIO())
    assert r"$\oops$ 50%" in words(figure)


def test_the_users_style_neither_changes_nor_shows():
    plain = pixels(plot.arena(DEPOT))
    dark = {"text.color": "w", "axes.facecolor": "k", "figure.facecolor": "k", "axes.grid": True}
    with matplotlib.rc_context(dark | {"figure.constrained_layout.use": True}):
        before = matplotlib.rcParams.copy()
        styled = pixels(plot.arena(DEPOT))
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    np.testing.assert_array_equal(plain, styled)


@pytest.mark.parametrize("name", ["factory", "tournament"])
def test_panels_and_words_stay_apart_and_on_the_sheet(name):
    figure = plot.arena(arenalos.load(name))
    pixels(figure)
    parts = [*figure.axes, *figure.legends, *(text for text in figure.texts if text.get_text())]
    boxes = [part.get_tightbbox() for part in parts]
    for n, box in enumerate(boxes):
        assert all(figure.bbox.contains(*corner) for corner in box.corners())
        assert not any(box.fully_overlaps(other) for other in boxes[:n])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"storeys": 3}, "a storey of factory must be a whole number from 0 to 2"),
        ({"storeys": "1"}, "whole number"),
        ({"storeys": range(10**12)}, "from 0 to 2, not 3"),
        ({"storeys": []}, "from 1 to 12 storeys"),
        ({"area": "0101-9999"}, "off the map"),
        ({"area": "0101 0505"}, "one block of hexes, such as '0101-2018'"),
        ({"area": 5}, "one block of hexes"),
        ({"area": "0101-0202", "storeys": 1}, "no position in that area"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ArenaError, match=message):
        plot.arena(FACTORY, **options)


def test_what_is_no_arena_or_has_no_areas():
    with pytest.raises(ArenaError, match="expected an arena"):
        plot.arena("factory")
    with pytest.raises(ArenaError, match="is a table"):
        plot.arena(arenalos.load("tournament"), area="0101-0202")


@needs_shared
def test_every_position_of_a_real_board_has_a_panel():
    for path in random.Random(0).sample(sorted((SHARED / "boards").glob("[123]?x??-*.board")), 4):
        arena = arenalos.load(path)
        top = TopView(map_of(arena))
        top.draw("", "")
        for label in arena.labels[::7]:
            storey, *point = top.map.locate(label)
            assert top.panels[storey].box.meets(np.array([[point]]))[0], (path.name, label)


def test_no_minus_sign_is_lost_between_pixels():
    figure = plot.arena(arenalos.from_arrays(-1 - np.indices((1, 30))[1] % 2))
    figure.set_dpi(60)
    axes, whole = figure.axes[0], pixels(figure).copy()
    (signs,) = (each for each in axes.collections if each.get_paths()[0] is _glyph("-"))
    signs.set_visible(False)
    inked = (pixels(figure) != whole).any(axis=(1, 2))
    assert np.count_nonzero(inked[1:] > inked[:-1]) == 30


def test_terrain_for_movement_is_in_the_legend():
    names = legend(plot.arena(arenalos.load(FIXTURES / "crossing.board")))
    expected = "road, road on a bridge, pavement, cliff, jungle, ultra rough, ultra rubble, swamp, "
    expected += "mud, ice, sand, deep snow, magma crust, liquid magma, torrent, dormant geyser, "
    expected += "fire, hazardous liquid, bottomless pit, heavy building, hangar, armoured building"
    assert set(names) >= set(expected.split(", "))


@pytest.mark.parametrize("way", range(6))
def test_roads_and_cliffs_face_their_neighbours(way):
    plane = np.zeros((3, 3), int)
    plane[1, 1] = 1 << way
    here, there = shapes.centres([(1, 1), grid.neighbour(1, 1, way + 1)])
    assert np.allclose(shapes.spokes(np.argwhere(plane), plane), [[here, (here + there) / 2]])
    assert np.allclose(shapes.sides(plane).mean(axis=1), (here + there) / 2, atol=0.05)
