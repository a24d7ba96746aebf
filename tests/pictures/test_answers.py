"""Each position's colour against the whole matrix."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import arenalos
from arenalos import ArenaError, Model, Unit, los_matrix, plot, tabletop
from arenalos._core.blocks import BLOCK_PAIRS
from arenalos._draw import looks
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.games import map_of
from tests.pictures.reading import colour, covers, legend, pixels, shades, words

DEPOT, FACTORY = arenalos.load("depot"), arenalos.load("factory")
TABLE = arenalos.load("tournament", grid_step=2)


def hills(pairs):
    """A square board with just over this many pairs."""
    side = int(pairs**0.25) + 1
    return arenalos.from_arrays(np.random.default_rng(0).choice([0] * 18 + [1, 3], (side, side)))


def places(arena, figure):
    """Each position's panel and point."""
    locate = map_of(arena).locate
    return [(figure.axes[storey], point) for storey, *point in map(locate, arena.labels)]


@pytest.fixture
def painted(monkeypatch):
    """The paint of each picture that is drawn."""
    found, draw = [], TopView.draw
    monkeypatch.setattr(TopView, "draw", lambda *given: found.append(given[3]) or draw(*given))
    return found


@pytest.mark.parametrize(
    ("arena", "origin", "options"),
    [
        (DEPOT, "0310", {}),
        (DEPOT, "0704@20", {"target": Unit(1), "rules": "geometric"}),
        (FACTORY, "0613w@4", {}),
        (TABLE, (16, 22, 2.5), {"target": Model(base=3)}),
    ],
)
def test_a_view_shows_its_row(arena, origin, options):
    figure = plot.view(arena, origin, **options)
    row = los_matrix(arena, rows=[origin], **options).row(0)
    table = arena.grid == "table"
    stands = tabletop.fits(arena, options["target"]) if table else np.ones_like(row.visible)
    count = row.modifier if table else row.hindrance
    expected = {
        "not seen": ~row.visible & stands,
        "seen": row.visible & ~row.cover & (count == 0),
        "seen, in cover": row.cover & (count == 0),
        "seen, -1 to hit" if table else "seen, hindrance +1": count == 1,
        "seen, hindrance +2": count == 2,
        "and in cover": row.cover & (count > 0),
    }
    where = places(arena, figure)
    for name, mask in expected.items():
        assert [covers(axes, name, point) for axes, point in where] == mask.tolist(), name
        assert (name in legend(figure)) == mask.any()
    assert f"{row.visible.sum()} of {stands.sum()} positions" in words(figure)


def test_a_view_reaches_the_pixels():
    figure = plot.view(DEPOT, "0310")
    image, where = pixels(figure), places(DEPOT, figure)
    found = [colour(image, *where[DEPOT.index(label)]) for label in ("0101", "0910", "0708")]
    assert found == [looks.HIDDEN.face, looks.CLEAR.face, looks.COVERED.face]


@pytest.mark.parametrize(
    ("arena", "options"),
    [(FACTORY, {"attacker": Unit(1), "target": Unit(3)}), (TABLE, {"attacker": Model(base=3)})],
)
def test_exposure_is_the_share_that_sees(arena, options, painted):
    told = []
    plot.exposure(arena, progress=lambda *step: told.append(step), **options)
    visible = los_matrix(arena, **options).visible
    if arena.grid == "table":
        visible = visible[tabletop.fits(arena, options["attacker"])]
    np.testing.assert_allclose(np.nan_to_num(painted[0].values), visible.mean(axis=0))
    assert told[-1] == (len(visible), len(visible))


def test_exposure_adds_up_its_blocks(painted):
    arena, told = hills(BLOCK_PAIRS), []
    plot.exposure(arena, area="0101-0303", progress=lambda *step: told.append(step))
    visible = los_matrix(arena).visible
    np.testing.assert_allclose(np.nan_to_num(painted[0].values), visible.mean(axis=0))
    assert len(told) > 1 and told == sorted(told) and told[-1] == visible.shape


def test_exposure_to_a_zone_agrees_with_the_report(painted):
    figure = plot.exposure(TABLE, origins="west")
    west = tabletop.layout_report(TABLE).zones[0]
    ((_, hidden),) = painted[0].classes
    assert tuple(np.array(TABLE.labels)[hidden]) == west.hidden
    assert f"seen by {west.typical:.0%} of the positions in the zone west" in words(figure)


@pytest.mark.parametrize("arena", [DEPOT, TABLE], ids=["hexes", "table"])
def test_exposure_takes_any_selection(arena, painted):
    mask = np.zeros(len(arena.labels), bool)
    mask[2:8:2] = True
    masked = np.ma.masked_equal([2, 999_999, 4, 6], 999_999)
    for origins in [2, 4, 6], arena.labels[2:8:2], slice(2, 8, 2), range(2, 8, 2), mask, masked:
        assert "of the 3 chosen positions" in words(
            plot.exposure(arena, origins=origins, storeys=0)
        )
    expected = los_matrix(arena, rows=[2, 4, 6]).visible.mean(axis=0)
    for paint in painted:
        np.testing.assert_allclose(np.nan_to_num(paint.values), expected)


@pytest.mark.parametrize("arena", [DEPOT, TABLE], ids=["hexes", "table"])
def test_an_index_draws_what_its_label_does(arena):
    rules = arena.rules
    for draw in (
        lambda a, _: plot.view(arena, a, storeys=0),
        lambda a, _: plot.difference(arena, rules, rules, origin=a, storeys=0),
        lambda a, b: plot.line(arena, a, b),
    ):
        text = words(draw(np.int64(2), 7))
        assert arena.labels[2] in text and text == words(draw(arena.labels[2], arena.labels[7]))


def test_more_exposed_is_darker():
    share, figure = los_matrix(DEPOT).visible.mean(axis=0), plot.exposure(DEPOT)
    found, locate = shades(figure), map_of(DEPOT).locate
    cells = [(storey, *np.round(point, 3)) for storey, *point in map(locate, DEPOT.labels)]
    lightness = np.array([sum(found[cell][:3]) for cell in cells])[share.argsort()]
    assert (np.diff(lightness) <= 1e-9).all() and lightness[0] > lightness[-1] + 1


@pytest.mark.parametrize(
    ("arena", "variants"),
    [
        (FACTORY, ("two-segment", "geometric")),
        (DEPOT, ("total-warfare", "master-rules")),
        (TABLE, ("house", "true-sight")),
        (hills(BLOCK_PAIRS / 2), ("two-segment", "diagram")),  # two blocks of both matrices
    ],
)
def test_difference_counts_every_change(arena, variants, painted):
    figure = plot.difference(arena, *variants)
    old, new = (los_matrix(arena, rules=rules) for rules in variants)
    layers = ("visible", "cover", "hindrance", "modifier")
    differs = np.any([getattr(old, name) != getattr(new, name) for name in layers], axis=0)
    assert differs.any()
    np.testing.assert_array_equal(np.nan_to_num(painted[0].values), differs.sum(axis=0))
    gained, lost = (new.visible & ~old.visible).sum(), (old.visible & ~new.visible).sum()
    assert f"Lines of sight gained: {gained:,}; lost: {lost:,};" in words(figure)


def test_difference_from_one_position():
    variants = "two-segment", "geometric"
    figure = plot.difference(FACTORY, *variants, origin="0710@8")
    old, new = (los_matrix(FACTORY, rules=rules).row("0710@8").visible for rules in variants)
    where = places(FACTORY, figure)
    for name, mask in zip(variants, (old & ~new, new & ~old), strict=True):
        assert mask.any()
        assert [covers(axes, f"seen only under {name}", at) for axes, at in where] == mask.tolist()


def test_no_difference_has_no_scale():
    figure = plot.difference(DEPOT, "diagram", "diagram")
    assert "no difference" in legend(figure) and len(figure.axes) == 3


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def least_contrast(colours, eyes):
    """The smallest distance in CIELAB between two of the colours, as those eyes see them."""
    seen = np.clip(np.array([to_rgb(each) for each in colours]) ** 2.2 @ np.transpose(eyes), 0, 1)
    to_xyz = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
    x, y, z = np.cbrt(to_xyz @ seen.T)
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    return np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(lab), 1)].min()


@pytest.mark.parametrize("kind", EYES)
def test_colour_blind_readers_can_tell_the_answers_apart(kind):
    view = [looks.HIDDEN.face, looks.CLEAR.face, looks.COVERED.face, *looks.HINDERED]
    change = [looks.NEITHER_SEES.face, looks.BOTH_SEE.face, looks.LOST, looks.GAINED, looks.ALTERED]
    for colours in view, change, [looks.LOWER.edge, looks.UPPER.edge]:
        assert least_contrast(colours, EYES[kind]) > 15
    assert least_contrast(["#d62728", "#2ca02c"], EYES["deutan"]) < 15  # red and green would fail


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.view(DEPOT, "9999"), "off the map"),
        (lambda: plot.view(DEPOT, None), "neither a label"),
        (lambda: plot.view(DEPOT, "0101", rules="diagramm"), "Did you mean 'diagram'"),
        (lambda: plot.view(TABLE, (16, 22)), "inside the container"),
        (lambda: plot.view(TABLE, (2, 2), target=Unit()), "the target must be a Model"),
        (lambda: plot.exposure(DEPOT, origins=[]), "needs a position to be seen from"),
        (lambda: plot.exposure(DEPOT, progress=3), "progress must be a function"),
        (lambda: plot.exposure(TABLE, origins="north"), "Or name a zone: west, east"),
        (lambda: plot.difference(TABLE, "house", "diagram"), "unknown table rules"),
        (lambda: plot.line(DEPOT, "0101", "0101@-3"), "under the ground"),
    ],
)
def test_bad_input(draw, message):
    with pytest.raises(ArenaError, match=message):
        draw()
