"""Pieces cut into convex upright prisms: all that sight, standing and moving ever test."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._table.model.pieces import Piece, Wall
from arenalos._table.model.shapes import convex_parts

SKY = 4000.0
"""The top of a forest: above any model on any piece."""
MAX_PRISMS = 20_000


@dataclass(frozen=True, eq=False)
class Solids:
    """A table's prisms, one entry of each array apiece.

    Attributes:
        shapes: The footprints, as convex Shapely polygons.
        bottom, top: The heights between which each stands.
        piece: The index of its piece.
        part: What it is: "wall", "floor", "container", "deck" or "forest".
        tree: A spatial index of `shapes`.
    """

    shapes: NDArray[np.object_]
    bottom: NDArray[np.float64]
    top: NDArray[np.float64]
    piece: NDArray[np.int64]
    part: NDArray[np.str_]
    tree: Any


def cut(pieces: Sequence[Piece]) -> Solids:
    """The prisms of `pieces`."""
    rows = [
        (convex, bottom, top, number, part)
        for number, piece in enumerate(pieces)
        for part, shape, bottom, top in _slabs(piece)
        for convex in convex_parts(shape)
    ]
    if len(rows) > MAX_PRISMS:
        raise ArenaError(
            f"the pieces make {len(rows):,} convex parts, over the limit of {MAX_PRISMS:,}: "
            "draw their outlines and walls with fewer points"
        )
    kinds = (object, np.float64, np.float64, np.int64, np.str_)
    shapes, *rest = (np.array([row[n] for row in rows], kind) for n, kind in enumerate(kinds))
    bottom, top, piece, part = rest
    return Solids(shapes, bottom, top, piece, part, shapely.STRtree(shapes))


def _slabs(piece: Piece) -> Iterator[tuple[str, Any, float, float]]:
    footprint = shapely.Polygon(piece.outline)
    if piece.kind == "forest":
        yield "forest", footprint, 0.0, SKY
    elif piece.kind == "container":
        yield "container", footprint, 0.0, piece.height
    elif piece.kind == "walkway":
        yield "deck", footprint, max(piece.height - piece.thickness, 0.0), piece.height
    for wall in piece.walls:
        yield from (("wall", *slab) for slab in _wall_slabs(piece, wall))
    for floor in piece.floors:
        bottom = max(floor.height - floor.thickness, 0.0)
        yield "floor", shapely.Polygon(floor.outline), bottom, floor.height


def _wall_slabs(piece: Piece, wall: Wall) -> Iterator[tuple[Any, float, float]]:
    """The wall in level bands, between the heights at which its windows start and end.

    A band that no window opens stays whole, so that one prism can hide a whole model.
    """
    top = wall.height or piece.height
    body = shapely.LineString(wall.path).buffer(
        wall.thickness / 2, cap_style="flat", join_style="mitre"
    )
    openings = [
        (shapely.LineString(window.path).buffer(wall.thickness + 0.02, cap_style="flat"), window)
        for window in piece.windows
        if piece.opens(window, wall)
    ]
    heights = {0.0, top, *(min(h, top) for _, window in openings for h in window.heights)}
    for low, high in itertools.pairwise(sorted(heights)):
        holes = [hole for hole, w in openings if w.heights[0] <= low and high <= w.heights[1]]
        yield (body.difference(shapely.union_all(holes)) if holes else body), low, high


def edges(shapes: NDArray[np.object_]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The edges of convex polygons, and where each polygon's begin (with the end last).

    A row is a corner (x, y), the outward unit normal of the edge that leaves it, and the normal's
    product with any point on that edge.
    """
    corners, owner = shapely.get_coordinates(shapely.orient_polygons(shapes), return_index=True)
    step = np.diff(corners, axis=0)
    length = np.hypot(*step.T)
    real = (owner[1:] == owner[:-1]) & (length > 1e-7)
    start = corners[:-1][real]
    normal = step[real][:, ::-1] * (1, -1) / length[real, None]
    rows = np.column_stack([start, normal, (start * normal).sum(axis=1)])
    return rows, np.searchsorted(owner[:-1][real], np.arange(len(shapes) + 1))
