"""A storey's scenery recorded as SVG paths and texts, for the page's script to draw."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from arenalos._draw.looks import INK, Look, Strokes
from arenalos._draw.surface import Floats

_CROSS: Strokes = (((-1, -1), (1, 1)), ((-1, 1), (1, -1)))
_CIRCLE: Strokes = (tuple(shapely.Point(0, 0).buffer(1, quad_segs=6).exterior.coords),)
# The strokes of those of matplotlib's markers that scenery uses. Any other is drawn as a circle.
_SYMBOLS: dict[str, Strokes] = {
    "s": (((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)),),
    "D": (((0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)),),
    "d": (((0, -1), (0.6, 0), (0, 1), (-0.6, 0), (0, -1)),),
    "1": (((0, 0), (0, -1)), ((-0.8, 0.5), (0, 0), (0.8, 0.5))),
    "x": _CROSS,
}


class Sketch:
    """A `Surface` that records what is drawn on it, in the arena's units and with y downwards.

    Attributes:
        paths: One entry for each call that drew shapes: the SVG path of them all, and their look.
        texts: The words, x, y, height, colour and alignment of each text.
    """

    line_scale = 1.0

    def __init__(self, points: float, *, y_upwards: bool = False) -> None:
        self.points = points
        self._axes = np.array([1, -1 if y_upwards else 1])
        self.paths: list[dict[str, Any]] = []
        self.texts: list[tuple[str, float, float, float, str, str]] = []

    def fill(self, shapes: ArrayLike, look: Look) -> None:
        self._add([[*corners, corners[0]] for corners in np.asarray(shapes)], look, "round")

    def stroke(self, lines: ArrayLike, look: Look, cap: str = "round") -> None:
        self._add(np.asarray(lines), look, cap)

    def geometry(self, shapes: Any, look: Look, cap: str = "round") -> None:
        lines: list[Any] = []
        for part in shapely.get_parts(shapely.orient_polygons(shapes)):
            if part.length:
                lines += list(shapely.get_rings(part)) if part.geom_type == "Polygon" else [part]
        self._add(map(shapely.get_coordinates, lines), look, cap)

    def markers(self, spots: ArrayLike, look: Look, points: float | None = None) -> None:
        given = look.marker
        strokes = given if isinstance(given, tuple) else _SYMBOLS.get(given or "", _CIRCLE)
        radius = (points / self.points if points else look.size) / 2
        scale = radius / np.abs(np.concatenate(strokes)).max()
        upright = [np.multiply(stroke, (scale, -scale)) * self._axes for stroke in strokes]
        lines = [spot + stroke for spot in np.reshape(spots, (-1, 2)) for stroke in upright]
        symbol = "".join(svg_path(np.multiply(each, (1, -1)) * scale / radius) for each in strokes)
        self._add(lines, look, "round", symbol)

    def numbers(self, texts: Sequence[str], spots: Floats, em: float, colours: Any) -> None:
        for text, (x, y) in zip(texts, spots.tolist(), strict=False):  # `spots` may be empty
            self.label(x, y, text, em * self.points, color=colours)

    def label(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        x, y, em = round(x, 3), round(y * int(self._axes[1]), 3), round(size / self.points, 3)
        self.texts.append((text, x, y, em, style.get("color", INK), style.get("ha", "center")))

    def _add(self, lines: Iterable[Any], look: Look, cap: str, symbol: str = "") -> None:
        """Record some lines as one path. `symbol` is the path of a marker's legend entry."""
        if path := "".join(svg_path(np.multiply(line, self._axes)) for line in lines):
            dashes = [] if look.dashes == "solid" else list(look.dashes[1])
            self.paths.append(
                {
                    "name": look.name,
                    "layer": look.layer,
                    "path": path,
                    "symbol": symbol,
                    "face": look.face,
                    "hatched": look.hatch is not None,
                    "edge": look.edge,
                    "width": look.width / self.points,
                    "dashes": dashes,
                    "cap": "butt" if dashes else cap,
                }
            )


def svg_path(line: Floats) -> str:
    """The SVG path through some points, which is closed if it ends where it began.

    >>> svg_path(np.array([(0, 0), (1.5, 0), (0, 1), (0, 0)]))
    'M0 0 1.5 0 0 1Z'
    """
    numbers = [f"{number:g}" for number in line.round(3).ravel().tolist()]
    closed = len(numbers) > 4 and numbers[:2] == numbers[-2:]
    return "M" + " ".join(numbers[:-2] if closed else numbers) + "Z" * closed
