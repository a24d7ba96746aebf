"""One panel of a picture, and the ways to draw on it.

Matplotlib is slow with many artists, so each method makes one artist for thousands of shapes.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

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
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, AffineDeltaTransform
from numpy.typing import ArrayLike

from arenalos._draw.looks import FAINT, INK, MUTED, Look
from arenalos._draw.surface import Box, Floats

FONT = "DejaVu Sans"  # matplotlib carries this font, so pictures look the same everywhere
HALO = [withStroke(linewidth=2, foreground="#ffffffd0")]
_ADVANCE = {"@": 1.0, "-": 0.4, "+": 0.84}  # each character's width in ems; a digit's is 0.636


class Panel:
    """Matplotlib axes as a `Surface`, which documents the methods that the two share.

    They show `box` at a `size` in inches. Each look that is drawn inside the box enters `legend`.

    Attributes:
        tick_room: The inches that the ticks and their labels need beneath the panel.
    """

    def __init__(
        self, axes: Axes, box: Box, size: tuple[float, float], legend: dict[str, list[Look]]
    ) -> None:
        self.axes, self.box, self.size, self._legend = axes, box, size, legend
        self.points = 72 * size[0] / box.width
        self.line_scale = 1.0
        self.tick_room = 0.0
        axes.set(xlim=box[:2], ylim=box[2:], facecolor="none")
        axes.set_axis_off()

    def rulers(self, most: int | None = None) -> None:
        """Show ticks along the left and lower edges, with up to `most` round intervals on each."""
        for axis in (self.axes.xaxis, self.axes.yaxis) if most else ():
            axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        self.axes.set_axis_on()
        self.tick_room = 0.25
        self.axes.grid(False)
        self.axes.spines[:].set_visible(False)
        self.axes.tick_params(length=2, pad=2, color=FAINT, labelcolor=MUTED, labelsize=7.5)

    def add_to_legend(self, look: Look) -> None:
        """Put `look` in the legend. Looks that share a name are drawn over each other there."""
        if look.name and look not in self._legend.setdefault(look.name, []):
            self._legend[look.name].append(look)

    def fill(self, shapes: ArrayLike, look: Look) -> None:
        corners = self._inside(shapes)
        self._patch(np.concatenate([corners, corners[:, :1]], axis=1), look, closed=True)

    def stroke(self, lines: ArrayLike, look: Look, cap: str = "round") -> None:
        self._patch(self._inside(lines), look, closed=False, cap=cap)

    def shade(self, shapes: Floats, colours: Floats, layer: float) -> None:
        """Draw polygons, each in an RGBA colour of its own."""
        inside = self.box.meets(shapes)
        tiles = PolyCollection(
            list(shapes[inside]), facecolors=colours[inside], edgecolors="face", linewidths=0.3
        )
        tiles.set_zorder(layer)
        self.axes.add_collection(tiles, autolim=False)

    def geometry(self, shapes: Any, look: Look, cap: str = "round") -> None:
        paths = []
        for part in shapely.get_parts(shapely.orient_polygons(shapes)):
            area = part.geom_type == "Polygon"
            if part.length and self.box.meets(shapely.get_coordinates(part)[None])[0]:
                rings = shapely.get_rings(part) if area else [part]
                paths += [Path(shapely.get_coordinates(ring), closed=area) for ring in rings]
        if paths:
            self._add(Path.make_compound_path(*paths), look, cap)

    def markers(self, spots: ArrayLike, look: Look, points: float | None = None) -> None:
        x, y = self._inside(np.reshape(spots, (-1, 1, 2)))[:, 0].T
        if len(x):
            symbols = symbol(look, points or look.size * self.points, self.line_scale)
            symbols.set_data(x, y)
            self.axes.add_line(symbols)
            self.add_to_legend(look)

    def numbers(self, texts: Sequence[str], spots: Floats, em: float, colours: Any) -> None:
        # A `Text` takes a millisecond, so all the uses of one character make one collection.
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
                antialiaseds=[True, True],  # With one value, each glyph moves to a whole pixel.
                snap=False,  # Snapping can shrink a minus sign to nothing.
                zorder=6,
            )
            stretch = Affine2D().scale(em, upright)
            glyphs.set_transform(stretch + AffineDeltaTransform(data))
            self.axes.add_collection(glyphs, autolim=False)

    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        """Write a few words, centred on a spot, unless the spot is outside the panel."""
        if self.box.meets(np.array([[(x, y)]]))[0]:
            placed: dict[str, Any] = {"ha": "center", "va": "center_baseline", "zorder": 6.6}
            self.axes.text(x, y, text, **text_style(size) | placed | style)

    def label(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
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
    """A look as the keywords of a matplotlib `Patch`."""
    return {
        "facecolor": look.face,
        "edgecolor": look.edge,
        "linewidth": look.width,
        "linestyle": look.dashes,
        "hatch": look.hatch,
        "zorder": look.layer,
    }


def symbol(look: Look, points: float, line_scale: float = 1.0) -> Line2D:
    """An artist for a look's marker, `points` across, that has no positions yet."""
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
    """The keywords of a `Text`. Names come from files, so a `$` must not start a formula."""
    return {"size": size, "color": colour, "family": FONT, "parse_math": False, "usetex": False}


def _spaced(text: str) -> list[tuple[str, float]]:
    """Each character of a number, with its left edge in ems from the number's middle."""
    *lefts, width = accumulate((_ADVANCE.get(character, 0.636) for character in text), initial=0.0)
    return [(character, left - width / 2) for character, left in zip(text, lefts, strict=True)]


@functools.cache
def _glyph(character: str) -> Path:
    """The outline of a character, one em high, with the middle of a digit at y = 0."""
    outline = TextPath((0, -0.365), character, size=1, prop=FontProperties(family=[FONT]))
    return Path(outline.vertices, outline.codes)
