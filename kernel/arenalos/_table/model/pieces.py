"""What stands on a table, as plain values.

Every length is in inches and every point is in the table's own coordinates: a piece that a file
rotates is stored as it ends up. Heights are measured from the table top.
"""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import shapely

from arenalos._base.checks import NOT_TEXT
from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError, unknown
from arenalos._core.rules.tables import inches
from arenalos._table.model import shapes
from arenalos._table.model.shapes import Point, Points

KINDS = ("ruin", "container", "walkway", "forest")
CATEGORIES = ("exposed", "light", "dense")
Category = Literal["exposed", "light", "dense"]
MAX_PARTS = 500
MAX_OPENINGS = 20_000
"""On one table. A window makes an opening in each wall that it runs along."""
_FROM_OUTLINE: Any = None  # the default of `Objective.at`, typed so that `at` is never None
_THINNEST = 0.01


def set_fields(value: object, **checked: Any) -> None:
    """Store the checked fields of a frozen value."""
    vars(value).update(checked)


def name_of(value: object) -> str:
    """`value` as a name: one short line of text."""
    if not isinstance(value, str) or len(value) > 200 or NOT_TEXT.search(value):
        raise ArenaError(f"name must be one short line of text, not {reprlib.repr(value)}")
    return value


def _category(value: object) -> str:
    """`value` as one of the CATEGORIES."""
    if not isinstance(value, str) or value.strip().lower() not in CATEGORIES:
        raise unknown("category", value, CATEGORIES)
    return value.strip().lower()


def all_of(what: str, value: object, kind: type, most: int = MAX_PARTS) -> tuple[Any, ...]:
    """`value` as a tuple of at most `most` instances of `kind`."""
    form = f"a list of {kind.__name__} values"
    items = tuple(shapes.listed(what, value, form, 0, most))
    for item in items:
        if not isinstance(item, kind):
            raise ArenaError(f"{what} must be {form}, but holds {reprlib.repr(item)}")
    return items


@dataclass(frozen=True, kw_only=True)
class Wall:
    """A wall of a ruin, centred on `path`. Its `height` and `category` default to the ruin's.

    >>> Wall(path=[(0, 0), (6, 0)], thickness="12.7mm").thickness
    0.5
    """

    path: Points
    thickness: float = 0.1
    height: float | None = None
    category: Category | None = None

    def __post_init__(self) -> None:
        set_fields(
            self,
            path=shapes.path(self.path),
            thickness=inches("thickness", self.thickness, _THINNEST, 12),
            height=None if self.height is None else inches("height", self.height, _THINNEST),
            category=None if self.category is None else _category(self.category),
        )


@dataclass(frozen=True, kw_only=True)
class Window:
    """An opening in the walls along `path`, between two `heights`. A door starts at 0.

    >>> Window(path=[(2, 0), (3, 0)], heights=(1, 2.5)).heights
    (1.0, 2.5)
    """

    path: Points
    heights: tuple[float, float]

    def __post_init__(self) -> None:
        given = shapes.listed("heights", self.heights, "[bottom, top]", 2, 2)
        bottom, top = (inches("heights", height) for height in given)
        if bottom >= top:
            raise ArenaError(f"heights must be [bottom, top], the lower first, not {list(given)}")
        set_fields(self, path=shapes.path(self.path), heights=(bottom, top))


@dataclass(frozen=True, kw_only=True)
class Floor:
    """An upper floor of a ruin. Models stand at `height`, and its `thickness` lies below that.

    >>> Floor(outline=[(0, 0), (4, 0), (0, 4)], height=3).thickness
    0.1
    """

    outline: Points
    height: float
    thickness: float = 0.1

    def __post_init__(self) -> None:
        set_fields(
            self,
            outline=shapes.outline(self.outline),
            height=inches("height", self.height, _THINNEST),
            thickness=inches("thickness", self.thickness, _THINNEST),
        )


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A piece of terrain.

    Attributes:
        kind: "ruin", "container", "walkway" or "forest".
        outline: The corners of its footprint, a simple polygon.
        height: Of the ruin, the container's top or the walkway's deck. A forest needs none.
        name: What explanations call it. It may be empty.
        thickness: Of a walkway's deck, below `height`.
        walls, windows, floors: Those of a ruin.
        category: "exposed", "light" or "dense", for the rules of the 10th and 11th editions. As
            an area, a ruin counts as no less dense than its densest wall. It is "dense" unless
            given, but a walkway's stays None: it counts as dense, and its footprint never blocks.

    >>> Piece(kind="container", outline=[(0, 0), (5, 0), (5, 2), (0, 2)], height=2.5).height
    2.5
    """

    kind: Literal["ruin", "container", "walkway", "forest"]
    outline: Points
    height: float = 0.0
    name: str = ""
    thickness: float = 0.1
    walls: Sequence[Wall] = ()
    windows: Sequence[Window] = ()
    floors: Sequence[Floor] = ()
    category: Category | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise unknown("kind", self.kind, KINDS)
        default = None if self.kind == "walkway" else "dense"
        set_fields(
            self,
            outline=shapes.outline(self.outline),
            height=inches("height", self.height, 0 if self.kind == "forest" else _THINNEST),
            name=name_of(self.name),
            thickness=inches("thickness", self.thickness, _THINNEST),
            walls=all_of("walls", self.walls, Wall),
            windows=all_of("windows", self.windows, Window),
            floors=all_of("floors", self.floors, Floor),
            category=default if self.category is None else _category(self.category),
        )
        if self.kind != "ruin" and (self.walls or self.windows or self.floors):
            raise ArenaError(f"only a ruin has walls, windows and floors, not a {self.kind}")
        if self.kind != "walkway" and self.thickness != Piece.thickness:
            raise ArenaError(f"only a walkway has a thickness of its own, not a {self.kind}")
        if self.walls or self.windows or self.floors:
            self._check_ruin()

    def _check_ruin(self) -> None:
        """Refuse a wall or a floor outside the ruin or above it, and a window on no wall."""
        # An inch of slack lets a wall or a floor overhang the footprint, as real scenery does.
        footprint = shapely.Polygon(self.outline).buffer(1, join_style="mitre")
        parts = [(f"wall {n}", wall.path, wall.height) for n, wall in enumerate(self.walls, 1)]
        parts += [(f"floor {n}", f.outline, f.height) for n, f in enumerate(self.floors, 1)]
        shapely.prepare(footprint)
        for part, points, height in parts:
            if (height or 0) > self.height:
                raise ArenaError(
                    f"{part} has height {height:g}, above the ruin's {self.height:g}: "
                    "raise the ruin's height"
                )
            if not footprint.covers(shapely.LineString(points)):
                raise ArenaError(
                    f"{part} lies outside the ruin. Its points are in the table's coordinates, "
                    "as the ruin's are"
                )
        used = {window for windows in self._openings for window in windows}
        for number, window in enumerate(self.windows, 1):
            if window not in used:
                raise ArenaError(
                    f"window {number} is on no wall: its path must run along one of the ruin's "
                    "walls, below the top"
                )

    @lazy
    def _openings(self) -> tuple[tuple[Window, ...], ...]:
        return _openings(self.walls, self.windows, self.height)

    def opens(self, window: Window, wall: Wall) -> bool:
        """Whether `window` runs along `wall`, rather than across or past it."""
        return bool(_openings([wall], [window], self.height)[0])


def openings_of(piece: Piece) -> tuple[tuple[Window, ...], ...]:
    """For each of a piece's walls, the windows that open it."""
    return piece._openings


def check_openings(count: int) -> None:
    """Refuse a table whose windows make this many openings, if that is over the limit."""
    if count > MAX_OPENINGS:
        raise ArenaError(
            f"{count:,} openings in walls are over the limit of {MAX_OPENINGS:,} in all: use fewer "
            "windows, and no walls or windows that lie on top of others"
        )


def _openings(
    walls: Sequence[Wall], windows: Sequence[Window], height: float
) -> tuple[tuple[Window, ...], ...]:
    """For each wall of a ruin of this height, the windows that run along it below its top."""
    if not (walls and windows):
        return ((),) * len(walls)
    lines = np.array([shapely.LineString(window.path) for window in windows])
    thickness = np.array([wall.thickness for wall in walls])
    paths = [shapely.LineString(wall.path) for wall in walls]
    bodies = shapely.buffer(paths, thickness / 2 + 0.01, cap_style="flat")
    wall, window = shapely.STRtree(lines).query(bodies, "intersects")
    check_openings(len(wall))
    sills = np.array([each.heights[0] for each in windows])
    tops = np.array([each.height or height for each in walls])
    along = shapely.length(shapely.intersection(lines[window], bodies[wall]))
    least = np.minimum(shapely.length(lines)[window] / 2, 2 * thickness[wall] + 0.1)
    opens = (along > least) & (sills[window] < tops[wall])
    found: list[list[Window]] = [[] for _ in walls]
    for number, opening in zip(wall[opens].tolist(), window[opens].tolist(), strict=True):
        found[number].append(windows[opening])
    return tuple(map(tuple, found))


@dataclass(frozen=True, kw_only=True)
class Zone:
    """A deployment zone.

    >>> Zone(name="west", outline=[(0, 0), (12, 0), (12, 44), (0, 44)]).name
    'west'
    """

    name: str
    outline: Points

    def __post_init__(self) -> None:
        set_fields(self, name=name_of(self.name), outline=shapes.outline(self.outline))


@dataclass(frozen=True, kw_only=True)
class Objective:
    """An objective marker `at` a point, held by the bases within `radius` of that point.

    With an `outline` it is an area, held by the bases that touch it, and needs no `at`.

    >>> Objective(name="centre", at=(30, 22)).radius
    3.0
    >>> Objective(name="yard", outline=[(0, 0), (4, 0), (4, 2), (0, 2)]).at
    (2.0, 1.0)
    """

    name: str
    at: Point = _FROM_OUTLINE
    radius: float = 3.0
    outline: Points | None = None

    def __post_init__(self) -> None:
        if self.outline is not None:
            set_fields(self, outline=shapes.outline(self.outline))
            if self.at is _FROM_OUTLINE:
                middle = shapely.Polygon(self.outline).representative_point()
                set_fields(self, at=(round(middle.x, 6), round(middle.y, 6)))
        at, radius = shapes.point("at", self.at), inches("radius", self.radius)
        set_fields(self, name=name_of(self.name), at=at, radius=radius)


def mirrored(part: Any, width: float | None, depth: float | None) -> Any:
    """The mirror image of a piece, a part of one, a zone or an objective.

    Each x becomes `width - x`, and each y becomes `depth - y`, unless that length is None.
    """
    scale = [1 if side is None else -1 for side in (width, depth)]
    changes: dict[str, Any] = {}
    for key, value in vars(part).items():
        if key in ("outline", "path", "at") and value is not None:
            points = np.add(np.multiply(value, scale), (width or 0, depth or 0))
            changes[key] = points.round(6).tolist()
        elif key in ("walls", "windows", "floors"):
            changes[key] = tuple(mirrored(inner, width, depth) for inner in value)
    return replace(part, **changes)
