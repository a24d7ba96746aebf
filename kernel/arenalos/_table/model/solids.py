"""Pieces cut into convex upright prisms: all that sight, standing and moving ever test."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError
from arenalos._table.model.convex import convex_parts
from arenalos._table.model.pieces import Piece, Wall, Window, openings_of
from arenalos._table.model.shapes import Shapes, lines_of, polygons, polygons_of

SKY = 4000.0
"""The top of a forest: above any model on any piece."""
MAX_PRISMS = 20_000
_MITRE_LIMIT = 5  # as in Shapely's mitred buffer
_POINTS_A_CALL = 4000  # few enough that a table far past the limit is refused at once


@dataclass(frozen=True, eq=False)
class Solids:
    """A table's prisms, one entry of each array apiece.

    Attributes:
        shapes: The footprints, as convex Shapely polygons.
        bottom, top: The heights between which each stands.
        piece: The index of its piece.
        part: What it is: "wall", "floor", "container", "deck" or "forest". Among what blocks
            sight there is also a closed "window", and the `blockers.OUTLINES`.
        category: "exposed", "light" or "dense": a wall's own, or else its piece's.
    """

    shapes: NDArray[np.object_]
    bottom: NDArray[np.float64]
    top: NDArray[np.float64]
    piece: NDArray[np.int64]
    part: NDArray[np.str_]
    category: NDArray[np.str_]

    @lazy
    def tree(self) -> Any:
        """A spatial index of `shapes`."""
        return shapely.STRtree(self.shapes)


class Slab(NamedTuple):
    """A prism on a polygon that need not be convex, with the fields of `Solids`."""

    shape: Any
    bottom: float
    top: float
    piece: int
    part: str
    category: str


def cut(pieces: Sequence[Piece]) -> Solids:
    """The prisms of `pieces`."""
    outlines = polygons_of([piece.outline for piece in pieces])
    bodies = iter(_bodies([wall for piece in pieces for wall in piece.walls]))
    floors = iter(polygons_of([floor.outline for piece in pieces for floor in piece.floors]))
    return from_slabs(
        Slab(shape, bottom, top, number, part, category)
        for number, piece in enumerate(pieces)
        for part, category, shape, bottom, top in _slabs(piece, outlines[number], bodies, floors)
    )


def _in_batches(slabs: Iterable[Slab]) -> Iterator[list[Slab]]:
    """Runs of slabs, each with about _POINTS_A_CALL corners in all."""
    some, points = [], 0
    for slab in slabs:
        some.append(slab)
        points += shapely.get_num_coordinates(slab.shape)
        if points > _POINTS_A_CALL:
            yield some
            some, points = [], 0
    if some:
        yield some


def from_slabs(slabs: Iterable[Slab]) -> Solids:
    """Slabs cut into convex prisms."""
    rows: list[tuple[Any, ...]] = []
    for some in _in_batches(slabs):
        parts, owners = convex_parts(np.array([slab.shape for slab in some], object))
        rows += [(part, *some[n][1:]) for part, n in zip(parts, owners.tolist(), strict=True)]
        if len(rows) > MAX_PRISMS:
            raise ArenaError(
                f"the pieces make more convex parts than the limit of {MAX_PRISMS:,}: "
                "draw their outlines and walls with fewer points, or with fewer windows"
            )
    kinds = (object, np.float64, np.float64, np.int64, np.str_, np.str_)
    return Solids(*(np.array([row[n] for row in rows], kind) for n, kind in enumerate(kinds)))


def joined(*selections: tuple[Solids, Any]) -> Solids:
    """One `Solids` from parts of several. Each comes with a NumPy index that selects from it."""
    names = ("shapes", *Slab._fields[1:])
    return Solids(
        *(np.concatenate([getattr(each, name)[at] for each, at in selections]) for name in names)
    )


def closed_windows(pieces: Sequence[Piece], height: float) -> Iterator[Slab]:
    """What fills the windows and doors of dense walls up to `height`. A notch in a top is open."""
    for number, piece in enumerate(pieces):
        for wall, windows in zip(piece.walls, openings_of(piece), strict=True):
            if not windows or (wall.category or piece.category) != "dense":
                continue
            body = _bodies([wall])[0]
            for window, hole in zip(windows, _holes(windows, wall), strict=True):
                low, high = window.heights
                if high < (wall.height or piece.height) and low < height:
                    for shape in polygons(body & hole):
                        yield Slab(shape, low, min(high, height), number, "window", "dense")


def _bodies(walls: Sequence[Wall]) -> Shapes:
    """The ground that each wall covers."""
    lines, halves = lines_of([wall.path for wall in walls]), [wall.thickness / 2 for wall in walls]
    return shapely.buffer(lines, halves, cap_style="flat", join_style="mitre")


def _holes(windows: Sequence[Window], wall: Wall) -> Any:
    """The ground over which each window cuts through a wall: a strip wider than the wall."""
    lines = lines_of([window.path for window in windows])
    return shapely.buffer(lines, wall.thickness + 0.02, cap_style="flat", join_style="mitre")


def _slabs(
    piece: Piece, outline: Any, bodies: Iterator[Any], floors: Iterator[Any]
) -> Iterator[tuple[str, str, Any, float, float]]:
    """The part, category, shape, bottom and top of each slab of a piece.

    The ground under each of its walls is the next of `bodies`, and likewise with `floors`.
    """
    own = piece.category or "dense"
    if piece.kind == "forest":
        yield "forest", own, outline, 0.0, SKY
    elif piece.kind == "container":
        yield "container", own, outline, 0.0, piece.height
    elif piece.kind == "walkway":
        bottom = max(piece.height - piece.thickness, 0.0)
        yield "deck", own, outline, bottom, piece.height
    for wall, windows in zip(piece.walls, openings_of(piece), strict=True):
        category, top = wall.category or own, wall.height or piece.height
        for slab in _wall_slabs(wall, next(bodies), windows, top):
            yield "wall", category, *slab
    for floor in piece.floors:
        bottom = max(floor.height - floor.thickness, 0.0)
        yield "floor", own, next(floors), bottom, floor.height


def _stretches(
    wall: Wall, body: Any, windows: Sequence[Window]
) -> Iterator[tuple[Any, list[Window]]]:
    """A wall's ground, cut across at both ends of every window, with the windows in each part."""
    if not windows:
        yield from ((part, []) for part in polygons(body))
        return
    holes = _holes(windows, wall)
    # The cuts overshoot the wall a little, so that rounding cannot leave one short of its side.
    cuts = shapely.intersection(shapely.boundary(holes), body.buffer(0.005, join_style="mitre"))
    lines = shapely.get_parts(shapely.union_all([body.boundary, *cuts]))
    tree = shapely.STRtree(holes)
    shapely.prepare(body)
    for part in polygons(shapely.polygonize(lines)):
        if body.contains(inside := part.point_on_surface()):
            yield part, [windows[n] for n in tree.query(inside, "within").tolist()]


def _wall_slabs(
    wall: Wall, body: Any, windows: Sequence[Window], top: float
) -> Iterator[tuple[Any, float, float]]:
    """The wall as stretches of full height, and the parts left above and below its windows."""
    for shape, through in _stretches(wall, body, windows):
        gaps = [window.heights for window in through]
        bottom = 0.0
        for low, high in [*sorted(gaps), (top, top)]:
            if bottom < low:
                yield shape, bottom, low
            bottom = max(bottom, high)


def edges(
    shapes: NDArray[np.object_], margin: float = 0.0
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The edges of convex polygons, and where each polygon's begin (with the end last).

    A row is a corner (x, y), the outward unit normal of the edge that leaves it, and the normal's
    product with any point on that edge. Each polygon is first grown by `margin`.
    """
    corners, owner = shapely.get_coordinates(shapely.orient_polygons(shapes), return_index=True)
    points = corners.view(complex)[:, 0]
    steps = np.diff(points)
    real = (owner[1:] == owner[:-1]) & (abs(steps) > 1e-7)
    starts, ways, owner = points[:-1][real], steps[real] / abs(steps[real]), owner[:-1][real]
    if margin:
        starts, ways, owner = _grown(starts, ways, owner, margin)
    rows = np.column_stack(
        [starts.real, starts.imag, ways.imag, -ways.real, (starts.conj() * ways).imag]
    )
    return rows, np.searchsorted(owner, np.arange(len(shapes) + 1))


def _grown(starts: Any, ways: Any, owner: Any, margin: float) -> tuple[Any, Any, Any]:
    """Edges, each a corner and a unit direction as complex numbers, moved out by `margin`.

    A corner that would reach more than _MITRE_LIMIT margins is cut square there, by a new edge.
    """
    before, lasts = np.arange(len(ways)) - 1, np.flatnonzero(np.diff(owner, append=-1))
    before[np.r_[0, lasts + 1][:-1]] = lasts
    halves = abs(np.angle(ways * ways[before].conj())) / 2  # of the turn at each corner
    is_cut = np.cos(halves) * _MITRE_LIMIT < 1
    past = np.tan(halves)  # how far each moved edge runs on past the corner, in margins
    past[is_cut] = (_MITRE_LIMIT - np.cos(halves[is_cut])) / np.sin(halves[is_cut])
    cuts = starts + margin * ways[before] * (past - 1j), ways[before] * np.exp(1j * halves)
    moved = starts - margin * ways * (past + 1j), ways
    kept = np.column_stack([is_cut, np.ones_like(is_cut)])
    starts, ways = (np.column_stack(both)[kept] for both in zip(cuts, moved, strict=True))
    return starts, ways, owner.repeat(1 + is_cut)
