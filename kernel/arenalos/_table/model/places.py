"""Where models stand: labels, the grid of positions, and the ground that a base covers.

The pieces that a model counts as in or on, by the rules, are in `sight/kernel/placing.py`.
"""

import copy
import re
import reprlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.positions import Indices
from arenalos._core.rules.tables import MAX_INCHES, Model, inches
from arenalos._table.model import shapes
from arenalos._table.model.pieces import CATEGORIES, Floor, Piece
from arenalos._table.model.solids import Solids
from arenalos._table.model.tolerances import ON_EDGE, SKIN

Place = str | Sequence[float] | NDArray[np.floating[Any]]
"""A label such as "12.5,30@0", or (x, y) on the ground, or (x, y, z)."""
Spots = NDArray[np.float64]
"""Rows of (x, y, z): the centres of bases."""

OVERHANG = 0.5
"""Scenery may reach this far past the edge of the area that it stands on."""
HEX_LABEL = re.compile(r"\d{4,6}[nsew]?(@-?\d+)?", re.IGNORECASE)
_SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_CIRCLE = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(64) * np.pi / 32])
_PLACE = 'a label such as "12.5,30@0", or (x, y) or (x, y, z) in inches'


def number(value: float) -> str:
    """A length as labels write it."""
    return f"{value:.6f}".rstrip("0").rstrip(".")


def labels(spots: Spots) -> tuple[str, ...]:
    """The label of each spot."""
    text = {value: number(value) for value in np.unique(spots).tolist()}
    return tuple(f"{text[x]},{text[y]}@{text[z]}" for x, y, z in spots.tolist())


def terms(place: object) -> Sequence[object]:
    """The x and y of a place, and its z if it gives one, not yet checked."""
    if not isinstance(place, str):
        return shapes.listed("a place on a table", place, _PLACE, 2, 3)
    if HEX_LABEL.fullmatch(place.strip()):
        raise ArenaError(f"{place!r} names a hex, but this is a table: give {_PLACE}")
    point, at, level = place.strip().removeprefix("(").removesuffix(")").partition("@")
    parts = point.split(",") if "," in point else point.split()
    if len(parts) not in ((2,) if at else (2, 3)):
        raise ArenaError(f"a place on a table must be {_PLACE}, not {reprlib.repr(place)}")
    return [*parts, level] if at else parts


def parse(place: object, size: tuple[float, float]) -> tuple[float, float, float]:
    """The spot that `place` names, which is on the table."""
    parts = terms(place)
    try:
        x, y = shapes.point("a place", parts[:2])
        z = inches("z in a place", parts[2], 0, MAX_INCHES) if len(parts) == 3 else 0.0
    except ArenaError as error:
        raise ArenaError(f"{reprlib.repr(place)}: {error}") from None
    if not (0 <= x <= size[0] and 0 <= y <= size[1]):
        raise ArenaError(f"{place!r} is off the table, which is {size[0]:g} by {size[1]:g} inches")
    return round(x, 6), round(y, 6), round(z, 6)


def half_axes(model: Model, shrink: float, facing: float) -> NDArray[np.float64]:
    """A row from a model's centre to its front, and one to its left side, at some `facing`."""
    half = np.array(model.sides) / 2 - shrink
    angle = np.radians(facing)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return half[:, None] * turn


def hull_corners(model: Model, shrink: float = 0.0) -> NDArray[np.float64]:
    """The corners of a hull, or 64 points round a base, in order, as offsets from its centre."""
    return (_SQUARE if model.hull else _CIRCLE) @ half_axes(model, shrink, model.facing)


def footprints(spots: Spots, model: Model, shrink: float = 0.0) -> tuple[Any, float]:
    """The ground that `model` covers at each spot: a shape, and a radius all round that shape."""
    if model.is_round:
        return shapely.points(spots[:, :2]), model.base / 2 - shrink
    return shapely.polygons(spots[:, None, :2] + hull_corners(model, shrink)), 0.0


def collisions(solids: Solids, spots: Spots, model: Model) -> NDArray[np.int64]:
    """For each spot, a prism that `model` would be inside there, or -1.

    This lays out the grid and refuses bad input, neither of which may wait for Numba. Kernels that
    place models themselves use `placing.fits`.
    """
    if model.is_round:
        reach = model.base / 2 - SKIN
    else:
        reach = np.hypot(*hull_corners(model, SKIN).T).max()
    centres = shapely.points(spots[:, :2])
    spot, prism = solids.tree.query(centres, predicate="dwithin", distance=reach)
    z = spots[spot, 2]
    level = (solids.top[prism] > z + SKIN) & (solids.bottom[prism] < z + model.height - SKIN)
    level &= solids.part[prism] != "forest"
    spot, prism, found = spot[level], prism[level], np.full(len(spots), -1)
    if not model.is_round:  # outlines are slow to make, so the plain cases go first
        apart = _in_half_axes(model, spots, solids.shapes, spot, prism)
        found[spot[apart < 0.99]] = prism[apart < 0.99]
        # On that plan a base is a circle of radius 1, and a hull's corners are root 2 away.
        is_close = (found[spot] < 0) & (apart < (1.42 if model.hull else 1.001))
        spot, prism = spot[is_close], prism[is_close]
        doubtful, each = np.unique(spot, return_inverse=True)
        outlines = footprints(spots[doubtful], model, SKIN)[0][each]
        meets = shapely.intersects(outlines, solids.shapes[prism])
        spot, prism = spot[meets], prism[meets]
    found[spot] = prism
    return found


def _in_half_axes(
    model: Model, spots: Spots, prisms: shapes.Shapes, spot: Indices, prism: Indices
) -> NDArray[np.float64]:
    """The distance from each `spot` to its `prism`, on a plan that makes `model` 2 by 2."""
    to_axes = np.linalg.inv(half_axes(model, SKIN, model.facing))
    used, each = np.unique(prism, return_inverse=True)
    squeezed = shapely.transform(prisms[used], lambda points: points @ to_axes)
    return shapely.distance(shapely.points(spots[:, :2] @ to_axes)[spot], squeezed[each])


def within(area: Any, spots: Spots, model: Model, reading: str = "centre") -> NDArray[np.bool_]:
    """Whether each base is in `area`: by its `centre`, by `touching` it, or `wholly`."""
    area = copy.copy(area)  # Shapely prepares it in place, which is not safe among threads
    shapely.prepare(area)
    found = shapely.intersects_xy(area, spots[:, :2])
    if reading == "centre":
        found[~found] = shapely.dwithin(area, shapely.points(spots[~found, :2]), ON_EDGE)
    if reading == "touching":
        cores, radius = footprints(spots[~found], model, SKIN)
        found[~found] = shapely.dwithin(area, cores, radius)
    if reading == "wholly":
        cores, radius = footprints(spots[found], model, SKIN)
        edge = area.boundary
        shapely.prepare(edge)
        found[found] = ~shapely.dwithin(edge, cores, radius)
    return found


def surfaces(size: tuple[float, float], pieces: Sequence[Piece]) -> Iterator[tuple[float, Any]]:
    """Each height at which models can stand, with its area. Surfaces that meet are joined."""
    yield 0.0, shapely.box(0, 0, *size)
    tops: list[Piece | Floor] = [p for p in pieces if p.kind in ("container", "walkway")]
    tops += [floor for piece in pieces for floor in piece.floors]
    found: dict[float, list[Any]] = {}
    for top, area in zip(tops, shapes.polygons_of([top.outline for top in tops]), strict=True):
        found.setdefault(round(top.height, 6), []).append(area)
    for height, areas in found.items():
        yield height, shapely.union_all(areas)


def grid(size: tuple[float, float], step: float, pieces: Sequence[Piece], solids: Solids) -> Spots:
    """The multiples of `step`, on every surface, where the default model fits: by x, y and z."""
    xs, ys = (np.round(np.arange(int(side / step) + 1) * step, 6) for side in size)
    found = []
    for height, area in surfaces(size, pieces):
        west, south, east, north = area.bounds
        axes = _between(xs, west, east), _between(ys, south, north), [height]
        spots = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
        found.append(spots[within(area, spots, Model(), "wholly")] if height else spots)
    spots = np.concatenate(found)
    spots = spots[collisions(solids, spots, Model()) < 0]
    return spots[np.lexsort(spots.T[::-1])]


def _between(ticks: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """The grid lines between two edges at which a default base is clear of both."""
    radius = Model.base / 2 - SKIN
    return ticks[(ticks > low + radius) & (ticks < high - radius)]


class Areas:
    """The footprints of a table's pieces, with the envelope, kind, category and height of each.

    A container that stands on a ruin's footprint is scenery of that area, and not a `separate`
    one. Nor is a walkway with no category, which is open underneath. An area takes the densest
    category of its scenery.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.shapes = shapes.polygons_of([piece.outline for piece in pieces])
        self.kinds = np.array([piece.kind for piece in pieces], np.str_)
        self.categories = np.array([_densest(piece) for piece in pieces], "U7")
        self.heights = np.array([piece.height for piece in pieces], np.float64)
        self.envelopes = shapely.convex_hull(self.shapes)
        self.separate = np.array([piece.category is not None for piece in pieces], np.bool_)
        ruins, boxes = (np.flatnonzero(self.kinds == kind) for kind in ("ruin", "container"))
        if len(ruins) and len(boxes):
            grounds = shapely.buffer(self.shapes[ruins], OVERHANG, join_style="mitre")
            ruin, box = shapely.STRtree(self.shapes[boxes]).query(grounds, "covers")
            self.separate[boxes[box]] = False
            for area, scenery in zip(ruins[ruin], boxes[box], strict=True):
                both = self.categories[[area, scenery]]
                self.categories[area] = max(both, key=CATEGORIES.index)


def _densest(piece: Piece) -> str:
    """The densest category among a piece's own and those of its walls."""
    own = [wall.category for wall in piece.walls if wall.category]
    return max([piece.category or "dense", *own], key=CATEGORIES.index)
