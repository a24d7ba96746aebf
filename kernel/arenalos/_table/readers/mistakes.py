"""What a valid table file says that its author is unlikely to have meant."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import shapely

from arenalos._base.toml import Mistake
from arenalos._table.model import shapes
from arenalos._table.model.pieces import Piece, Zone
from arenalos._table.model.table import Table

Named = Sequence[tuple[str, Any]]
"""Pairs of what messages call an entry of the file, and that entry or the value made from it."""

_SLACK = 0.1  # inches, for rounded coordinates


def mistakes(table: Table, typed: Named, made: Mapping[str, Named]) -> Iterator[Iterable[Mistake]]:
    """The mistakes of each kind.

    `typed` has every entry as the file gives it. `made` has the values that were made of them,
    under "piece", "zone" and "objective".
    """
    yield _boxes_as_sizes(typed, table.size)
    yield _twice([*made["piece"], *made["objective"]])
    yield _windows_off_walls(made["piece"])
    # Only the editions read a category, and under them a bare footprint is an area of terrain.
    if table.rules.footprints == "none" and not any("category" in entry for _, entry in typed):
        yield _ruins_without_walls(typed, made["piece"])
    yield _overlapping(made["zone"])


def _boxes_as_sizes(typed: Named, size: tuple[float, float]) -> Iterator[Mistake]:
    """Boxes that seem to be typed as x, y, width and depth.

    Any two opposite corners make a box, so only one that reads better as a size is named.
    """
    for where, entry in typed:
        for part in (entry, *entry.get("floors", ())):
            box = part.get("box")
            if box is None:
                continue
            (x, y), (width, depth) = shapes.point("box", box[:2]), shapes.point("box", box[2:])
            backwards = (width < x) + (depth < y)
            smaller = width * depth < abs((width - x) * (depth - y))
            fits = 0 < width <= size[0] - x and 0 < depth <= size[1] - y
            if fits and (backwards == 2 or (backwards and smaller)):
                meant = _box(x, y, x + width, y + depth)
                as_read = _box(min(x, width), min(y, depth), max(x, width), max(y, depth))
                text = (
                    f"a box is two corners, so {_box(x, y, width, depth)} is read as {as_read}. "
                    f"For {width:g} by {depth:g} inches write {meant}. If you meant "
                    "two corners, put the lower numbers first"
                )
                yield where, text


def _box(*numbers: float) -> str:
    """Numbers as a file writes a box."""
    return f"[{', '.join(f'{number:g}' for number in numbers)}]"


def _twice(values: Named) -> Iterator[Mistake]:
    """Pieces or objectives that repeat an earlier one in the same place."""
    seen: dict[object, str] = {}
    for where, value in values:
        key: object = frozenset(value.outline or [value.at])
        if isinstance(value, Piece):
            key = key, value.kind, value.height, len(value.walls), len(value.floors)
        if (first := seen.setdefault(key, where)) != where:
            yield where, f"it is in the same place as {first}. Move or remove one"


def _windows_off_walls(pieces: Named) -> Iterator[Mistake]:
    """Windows that run past the end of their wall."""
    for where, piece in pieces:
        if not piece.windows:
            continue
        lines = [shapely.LineString(wall.path) for wall in piece.walls]
        reach = [wall.thickness / 2 + _SLACK for wall in piece.walls]
        bodies = shapely.union_all(shapely.buffer(lines, reach, quad_segs=2))
        shapely.prepare(bodies)
        paths = [shapely.LineString(window.path) for window in piece.windows]
        for index in (~shapely.covers(bodies, paths)).nonzero()[0].tolist():
            text = f"only part of window {index + 1} lies on a wall"
            yield where, f"{text}. Shorten its path, or extend the wall"


def _ruins_without_walls(typed: Named, pieces: Named) -> Iterator[Mistake]:
    """Ruins that have no floors and do not mention walls, and so hide nothing."""
    silent = {where for where, entry in typed if "walls" not in entry}
    for where, piece in pieces:
        if piece.kind == "ruin" and where in silent and not piece.floors:
            text = (
                "a ruin with no walls hides nothing under these rules. Add its walls, name rules "
                'under which a footprint blocks (rules = "11th"), or write walls = [] to keep it so'
            )
            yield where, text


def _overlapping(zones: Sequence[tuple[str, Zone]]) -> Iterator[Mistake]:
    """Deployment zones that share ground."""
    if len(zones) < 2:
        return
    areas = [shapely.Polygon(zone.outline) for _, zone in zones]
    cores = shapely.buffer(areas, -_SLACK, join_style="mitre")
    for later, earlier in shapely.STRtree(cores).query(cores, "intersects").T.tolist():
        if earlier < later:
            yield zones[later][0], f"it overlaps {zones[earlier][0]}. Move an edge of either"
