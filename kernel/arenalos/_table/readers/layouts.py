"""Tables from the public layouts in the `wh40kdc` package. None of its data is kept here.

Its layouts are areas with scenery on them. An area becomes a ruin, and its scenery that ruin's
walls and floors; scenery that is closed all round, or stands on no area, becomes a container.

The package draws a wall as a line along the edge of its scenery's footprint, so all of its
thickness lies on the inner side. Its towers are walls that are closed all round, under a roof.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from arenalos._base.errors import ArenaError, unknown
from arenalos._base.toml import located
from arenalos._core.rules.tables import TableRules, inches
from arenalos._table.model.pieces import CATEGORIES, Floor, Objective, Piece, Wall, Zone, mirrored
from arenalos._table.model.shapes import Points
from arenalos._table.model.table import Table

Entry = dict[str, Any]

_SEAM = 0.1  # linked areas with a gap of up to twice this are joined
_SMOOTHING = 0.05  # the outlines trace every nub of a cardboard plate, in hundreds of points


@dataclass(frozen=True)
class _Heights:
    """The heights that stand in where the package gives none: see `import_layout`."""

    tall: float
    low: float
    storey: float


@functools.cache
def _dataset() -> Any:
    """The package's data, loaded once."""
    try:
        import wh40kdc
    except ImportError:
        raise ArenaError(
            'importing layouts needs the wh40kdc package: run `pip install ".[wh40kdc]"` in a '
            "clone of arenalos"
        ) from None
    return wh40kdc.Dataset.embedded()


def layout_names() -> tuple[str, ...]:
    """The layouts that `import_layout` knows. It needs the `wh40kdc` extra.

    >>> "kotc-colosseum" in layout_names()
    True
    """
    return tuple(layout["id"] for layout in _dataset().terrain_layouts.all)


def import_layout(
    name: str,
    *,
    tall: float | str = 5.0,
    low: float | str = 2.0,
    storey: float | str = 3.0,
    rules: TableRules | str | None = None,
) -> Table:
    """A layout of the `wh40kdc` package, with its deployment zones and objectives.

    Most of its scenery has no height: the first three keywords stand in where it gives none, either
    for the piece or for its namesake in the package's catalogue.
    Linked areas that touch become one ruin, and linked objectives one, midway. Outlines are
    smoothed to 0.05 inches. The table is the same way up as the layout's card: the package
    measures y down from the top edge, so its y is the table's depth minus the y here.

    Args:
        tall: The height of open scenery that has an upper floor.
        low: The height of all other scenery, and of an area with nothing on it.
        storey: The height of each storey, and so of a tower, whose roof is its upper floor.
        rules: The table's own rules. By default, the edition that the layout is for.

    >>> table = import_layout("kotc-colosseum")
    >>> table.size, table.rules.name
    ((36.0, 36.0), '11th')
    """
    given = {"tall": tall, "low": low, "storey": storey}
    heights = _Heights(*(inches(what, value, 0.1, 48) for what, value in given.items()))
    known = layout_names()
    if not isinstance(name, str) or name.lower() not in known:
        raise unknown("layout", name, known)
    layout = _dataset().terrain_layouts.get(name.lower())
    board = layout.get("board") or {"width": 60, "height": 44}
    if not isinstance(rules, TableRules):
        rules = TableRules.named(layout["game_version"]["edition"] if rules is None else rules)
    with located(layout["id"]):
        # Pictures measure y up, and the package measures it down.
        flipped = functools.partial(mirrored, width=None, depth=board["height"])
        return Table(
            name=layout["id"],
            size=(board["width"], board["height"]),
            pieces=tuple(map(flipped, _pieces(layout, heights))),
            zones=tuple(map(flipped, _zones(layout))),
            objectives=tuple(map(flipped, _objectives(layout))),
            rules=rules,
        )


def _points(entries: list[Entry]) -> Points:
    """Points from the package's {"x": ..., "y": ...} entries."""
    return tuple((point["x"], point["y"]) for point in entries)


def _footprint(shape: Entry) -> Points:
    """The corners of one of the package's shapes, in its own frame."""
    from wh40kdc.terrain.resolve import footprint_vertices

    return _points(footprint_vertices(shape))


def _placed(layout: Entry) -> Iterator[Entry]:
    """Each area and piece of scenery, as one dict: its template's keys, its own, and its place."""
    templates = _dataset().terrain_templates
    entries = []
    for piece in layout["pieces"]:
        template = templates.get(piece["template"]) if "template" in piece else {}
        entries.append({**template, **piece})
        entries += [templates.get(part["template"]) for part in template.get("features", [])]
    for entry, resolved in zip(entries, _dataset().resolve_terrain(layout), strict=True):
        yield {**entry, **resolved, "shape": shapely.Polygon(_points(resolved["vertices"]))}


def _pieces(layout: Entry, heights: _Heights) -> Iterator[Piece]:
    """A ruin for each area with the scenery on it, and a piece for all other scenery."""
    placed = [entry for entry in _placed(layout) if entry.get("terrain", True)]
    areas = list(_linked([entry for entry in placed if entry["piece_type"] == "area"]))
    scenery: list[list[Entry]] = [[] for _ in areas]
    standing: list[list[Entry]] = [[] for _ in areas]  # the scenery, and the containers too
    for entry in (entry for entry in placed if entry["piece_type"] != "area"):
        under = [n for n, area in enumerate(areas) if _stands_on(entry, area)]
        block = _container_outline(entry)
        if under:
            standing[under[0]].append(entry)
        if block is not None:
            yield Piece(
                kind="container",
                name=_plain_name(entry),
                outline=block,
                height=_height(entry, heights),
                category=_densest([entry]),
            )
        elif under:
            scenery[under[0]].append(entry)
        else:
            yield _ruin(entry, [entry], heights, _densest([entry]))
    for area, parts, everything in zip(areas, scenery, standing, strict=True):
        yield _ruin(area, parts, heights, _densest([area, *everything]))


def _densest(entries: list[Entry]) -> Any:
    """The densest category that the entries give, or the default if they give none."""
    given = [entry["terrain_category"] for entry in entries if "terrain_category" in entry]
    return max(given, key=CATEGORIES.index, default="dense")


def _linked(areas: list[Entry]) -> Iterator[Entry]:
    """The areas, with those that are linked and touch made one."""
    groups: dict[object, list[Entry]] = {}
    for number, area in enumerate(areas):
        groups.setdefault(area.get("link_group", number), []).append(area)
    for group in groups.values():
        grown = shapely.buffer([area["shape"] for area in group], _SEAM, join_style="mitre")
        whole = shapely.union_all(grown).buffer(-_SEAM, join_style="mitre")
        if len(group) > 1 and whole.geom_type == "Polygon":
            yield {**group[0], "shape": shapely.set_precision(whole, 1e-4)}
        else:
            yield from group


def _stands_on(entry: Entry, area: Entry) -> bool:
    """Whether some scenery lies within an area, give or take half an inch."""
    return area["shape"].intersects(entry["shape"]) and (
        area["shape"].simplify(_SMOOTHING).buffer(0.5).covers(entry["shape"])
    )


def _plain_name(entry: Entry) -> str:
    """What some scenery is, without its maker: "Generator"."""
    return str(entry.get("name") or "").removeprefix("Battlemaster ")


def _height(entry: Entry, heights: _Heights) -> float:
    """The height of some scenery: the package's, or else the default for its kind."""
    namesake = _dataset().terrain_templates.get(_plain_name(entry).lower()) or {}
    given = entry.get("height_inches") or {**namesake, **entry}.get("default_height_inches")
    if given or "upper_floor" not in entry:
        return given or heights.low
    level = _level(entry, heights)
    return level if _container_outline(entry) else max(heights.tall, level)


def _level(entry: Entry, heights: _Heights) -> float:
    """The height of some scenery's upper floor."""
    return entry["upper_floor"].get("floor", 1) * heights.storey


def _container_outline(entry: Entry) -> Points | None:
    """The outline of scenery that no model can enter, or None for any other."""
    walls = [_points(wall["points"]) for wall in entry.get("walls", [])]
    if any(path[0] != path[-1] for path in walls):
        return None
    has_inside = "upper_floor" in entry or "parent_area_id" in entry
    if not walls and has_inside and entry.get("ground_accessible", True):
        return None
    return walls[0] if len(walls) == 1 else _points(entry["vertices"])


def _ruin(area: Entry, parts: list[Entry], heights: _Heights, category: Any) -> Piece:
    """The ruin on an area, with the walls and floors of its scenery, `parts`."""
    walls = []
    for part in parts:
        own = part.get("terrain_category", category)
        for wall in _walls(part, _height(part, heights)):
            walls.append(wall if own == category else replace(wall, category=own))
    floors = [_floor(part, heights) for part in parts if "upper_floor" in part]
    tops = [_height(part, heights) for part in parts or [area]]
    return Piece(
        kind="ruin",
        name=area.get("id") or "",
        outline=tuple(area["shape"].simplify(_SMOOTHING).exterior.coords),
        height=max(tops + [floor.height for floor in floors]),
        walls=tuple(walls),
        floors=tuple(floors),
        category=category,
    )


def _walls(entry: Entry, height: float) -> Iterator[Wall]:
    """The walls of some scenery."""
    for wall in entry.get("walls", []):
        thickness = wall.get("thickness", Wall.thickness)
        line = shapely.LineString(_points(wall["points"]))
        sides = [line.offset_curve(way * thickness / 2, join_style="mitre") for way in (1, -1)]
        middle = min(sides, key=lambda side: (side - entry["shape"]).length)
        path = shapely.get_coordinates(middle).round(4).tolist()
        yield Wall(path=path, thickness=thickness, height=height)
    if "walls" not in entry:
        # The wall is drawn as an outline. Its own thickness, laid along the inside, fills it.
        shape = entry["shape"]
        half = shapely.maximum_inscribed_circle(shape, 0.001).length / 2
        for ring in shapely.get_rings(shapely.get_parts(shape.buffer(-half, join_style="mitre"))):
            path = shapely.get_coordinates(ring).round(4).tolist()
            yield Wall(path=(*path, path[1]), thickness=round(2 * half, 4), height=height)


def _floor(entry: Entry, heights: _Heights) -> Floor:
    """The upper floor of some scenery, on the table.

    The package places only the footprint. The affine map that took that from its own frame to the
    table is found by least squares, and applied to the floor.
    """
    local = np.insert(np.array(_footprint(entry["footprint"]), float), 2, 1, axis=1)
    carry = np.linalg.lstsq(local, np.array(_points(entry["vertices"])))[0]
    upper = np.insert(np.array(_footprint(entry["upper_floor"]["footprint"]), float), 2, 1, axis=1)
    return Floor(outline=(upper @ carry).round(4).tolist(), height=_level(entry, heights))


def _zones(layout: Entry) -> Iterator[Zone]:
    """The zones of the layout's deployment pattern."""
    pattern = _dataset().deployment_patterns.get(layout.get("deployment_pattern_id")) or {}
    for zone in pattern.get("zones", []):
        corners = np.array(_footprint(zone["shape"]), float) + _points([zone["position"]])
        yield Zone(name=zone["player"], outline=corners.round(4).tolist())


def _objectives(layout: Entry) -> Iterator[Objective]:
    """An objective for each marked area, or for each group of linked ones."""
    groups: dict[str, list[Entry]] = {}
    for piece in layout["pieces"]:
        if piece.get("is_objective") or "objective_role" in piece:
            groups.setdefault(piece.get("link_group", piece["id"]), []).append(piece)
    for name, pieces in groups.items():
        markers = [{"position": p["position"], **p.get("objective", {})} for p in pieces]
        at = np.mean(_points([marker["position"] for marker in markers]), axis=0)
        role = pieces[0].get("objective_role")
        yield Objective(
            name=f"{role} {name}" if role and role not in name else name,
            at=at.round(4).tolist(),
            radius=markers[0].get("control_range_inches", Objective.radius),
        )
