"""One panel, and the few ways to draw on it. Each makes one artist for thousands of shapes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, AffineDeltaTransform
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.scenery.looks import FAINT, INK, MUTED, Look

Floats = NDArray[np.float64]
FONT = "DejaVu Sans"  # it comes with matplotlib
HALO = [withStroke(linewidth=2, foreground="#ffffffd0")]
_ADVANCE = {"@": 1.0, "-": 0.4, "+": 0.84}  # in ems; a digit's is 0.636


class Box(NamedTuple):
    """A rectangle in a panel's own units."""

    left: float
    right: float
    low: float
    high: float

    @classmethod
    def around(cls, points: ArrayLike, margin: float) -> Box:
        flat = np.reshape(points, (-1, 2))
        (left, low), (right, high) = flat.min(axis=0) - margin, flat.max(axis=0) + margin
        return cls(left, right, low, high)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.high - self.low

    def within(self, other: Box) -> Box:
        left, low = max(self.left, other.left), max(self.low, other.low)
        return Box(left, min(self.right, other.right), low, min(self.high, other.high))

    def meets(self, shapes: Floats) -> NDArray[np.bool_]:
        """For shapes as [shape, corner, x or y], whether the bounds of each reach into the box."""
        (left, low), (right, high) = shapes.min(axis=1).T, shapes.max(axis=1).T
        return (left < self.right) & (right > self.left) & (low < self.high) & (high > self.low)


class Panel:
    """Axes that show `box` at `size` inches. Whatever is drawn inside the box enters `legend`."""

    def __init__(
        self, axes: Axes, box: Box, size: tuple[float, float], legend: dict[str, list[Look]]
    ) -> None:
        self.axes, self.box, self.size, self._legend = axes, box, size, legend
        self.points = 72 * size[0] / box.width
        """Typographic points per unit."""
        self.line_scale = 1.0
        """A factor for the widths of lines, below 1 where the map is small."""
        self.tick_room = 0.0
        """The inches that its ticks need beneath it."""
        axes.set(xlim=box[:2], ylim=box[2:], facecolor="none")
        axes.set_axis_off()

    def rulers(self) -> None:
        """Show the axes' ticks."""
        self.axes.set_axis_on()
        self.tick_room = 0.25
        self.axes.grid(False)
        self.axes.spines[:].set_visible(False)
        self.axes.tick_params(length=2, pad=2, color=FAINT, labelcolor=MUTED, labelsize=7.5)

    def add_to_legend(self, look: Look) -> None:
        """Put `look` in the legend. Those of one name are shown on top of each other."""
        if look.name and look not in self._legend.setdefault(look.name, []):
            self._legend[look.name].append(look)

    def fill(self, shapes: ArrayLike, look: Look) -> None:
        """Polygons with equal numbers of corners, as [shape, corner, x or y]."""
        corners = self._inside(shapes)
        self._patch(np.concatenate([corners, corners[:, :1]], axis=1), look, closed=True)

    def stroke(self, lines: ArrayLike, look: Look, cap: str = "round") -> None:
        """Lines with equal numbers of points, as [line, point, x or y]."""
        self._patch(self._inside(lines), look, closed=False, cap=cap)

    def shade(self, shapes: Floats, colours: Floats, layer: float) -> None:
        """Polygons, each with a colour of its own."""
        inside = self.box.meets(shapes)
        tiles = PolyCollection(
            list(shapes[inside]), facecolors=colours[inside], edgecolors="face", linewidths=0.3
        )
        tiles.set_zorder(layer)
        self.axes.add_collection(tiles, autolim=False)

    def geometry(self, shapes: Any, look: Look, cap: str = "round") -> None:
        """Shapely polygons or lines."""
        paths = []
        for part in shapely.get_parts(shapely.orient_polygons(shapes)):
            area = part.geom_type == "Polygon"
            if part.length and self.box.meets(shapely.get_coordinates(part)[None])[0]:
                rings = shapely.get_rings(part) if area else [part]
                paths += [Path(shapely.get_coordinates(ring), closed=area) for ring in rings]
        if paths:
            self._add(Path.make_compound_path(*paths), look, cap)

    def markers(self, spots: ArrayLike, look: Look, points: float | None = None) -> None:
        """The look's symbol at each spot: `points` across, or else its own size."""
        x, y = self._inside(np.reshape(spots, (-1, 1, 2)))[:, 0].T
        if len(x):
            symbols = symbol(look, points or look.size * self.points, self.line_scale)
            symbols.set_data(x, y)
            self.axes.add_line(symbols)
            self.add_to_legend(look)

    def numbers(self, texts: Sequence[str], spots: Floats, em: float, colours: Any) -> None:
        """Many short numbers, `em` units high. Text objects would take a millisecond each."""
        found: dict[str, list[tuple[int, float]]] = {}
        for n in np.flatnonzero(self.box.meets(spots[:, None])).tolist():
            for character, offset in _spaced(texts[n]):
                found.setdefault(character, []).append((n, offset))
        data: Any = self.axes.transData
        upright = -em if self.axes.yaxis_inverted() else em
        for character, uses in found.items():
            which, offsets = map(np.array, zip(*uses, strict=True))
            glyphs = PathCollection(
                [_glyph(character)],
                offsets=spots[which] + np.outer(offsets, (em, 0)),
                offset_transform=data,
                facecolors=colours if isinstance(colours, str) else colours[which],
                linewidths=0,
                antialiaseds=[True, True],  # One value would snap each glyph to a whole pixel.
                snap=False,  # A minus sign would shrink to nothing.
                zorder=6,
            )
            stretch = Affine2D().scale(em, upright)
            glyphs.set_transform(stretch + AffineDeltaTransform(data))
            self.axes.add_collection(glyphs, autolim=False)

    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        """A few words, centred on a spot."""
        if self.box.meets(np.array([[(x, y)]]))[0]:
            placed: dict[str, Any] = {"ha": "center", "va": "center_baseline", "zorder": 6.6}
            self.axes.text(x, y, text, **text_style(size) | placed | style)

    def label(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        """Text with a pale edge, which keeps it legible over anything."""
        self.text(x, y, text, size, path_effects=HALO, **style)

    def _inside(self, shapes: ArrayLike) -> Floats:
        given = np.asarray(shapes, np.float64)
        return given[self.box.meets(given)] if given.size else np.empty((0, 1, 2))

    def _patch(self, points: Floats, look: Look, *, closed: bool, cap: str = "round") -> None:
        if len(points):
            codes = np.full(points.shape[:2], Path.LINETO)
            codes[:, 0], codes[:, -1] = Path.MOVETO, Path.CLOSEPOLY if closed else Path.LINETO
            self._add(Path(points.reshape(-1, 2), codes.ravel()), look, cap)

    def _add(self, path: Path, look: Look, cap: str) -> None:
        patch = PathPatch(path, **patch_style(look), joinstyle="round", snap=False, label=look.name)
        patch.set_linewidth(look.width * self.line_scale)
        patch.set_capstyle("round" if cap == "round" and look.dashes == "solid" else "butt")
        self.axes.add_artist(patch)  # add_patch would walk every corner to find the limits
        self.add_to_legend(look)


def patch_style(look: Look) -> dict[str, Any]:
    """A look as the keywords of a patch."""
    return {
        "facecolor": look.face,
        "edgecolor": look.edge,
        "linewidth": look.width,
        "linestyle": look.dashes,
        "hatch": look.hatch,
        "zorder": look.layer,
    }


def symbol(look: Look, points: float, line_scale: float = 1.0) -> Line2D:
    """A look's marker, not yet placed."""
    marker: Any = look.marker
    if isinstance(marker, tuple):
        marker = Path.make_compound_path(*(Path(s, closed=s[0] == s[-1]) for s in marker))
    return Line2D(
        [],
        [],
        linestyle="none",
        marker=marker,
        markersize=points,
        markerfacecolor=look.face,
        markeredgecolor=look.edge,
        markeredgewidth=look.width * line_scale,
        zorder=look.layer,
        label=look.name,
    )


def text_style(size: float, colour: str = INK) -> dict[str, Any]:
    """The keywords of any text. Names come from files, so a `$` in one is not mathematics."""
    return {"size": size, "color": colour, "family": FONT, "parse_math": False, "usetex": False}


@functools.lru_cache(4096)
def _spaced(text: str) -> tuple[tuple[str, float], ...]:
    edges = np.cumsum([0, *(_ADVANCE.get(character, 0.636) for character in text)])
    return tuple(zip(text, (edges[:-1] - edges[-1] / 2).tolist(), strict=True))


@functools.cache
def _glyph(character: str) -> Path:
    outline = TextPath((0, -0.365), character, size=1, prop=FontProperties(family=[FONT]))
    return Path(outline.vertices, outline.codes)
