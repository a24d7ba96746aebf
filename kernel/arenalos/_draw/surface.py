"""The few ways to draw a map's scenery, which a picture and the page both offer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.looks import Look

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Box(NamedTuple):
    """A rectangle, in the units of whatever is drawn: hex spacings, inches or levels."""

    left: float
    right: float
    low: float
    high: float

    @classmethod
    def around(cls, points: ArrayLike, margin: float) -> Box:
        """The smallest box that holds `points` with `margin` to spare on each side."""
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
        """The part of this box that lies inside `other`."""
        left, low = max(self.left, other.left), max(self.low, other.low)
        return Box(left, min(self.right, other.right), low, min(self.high, other.high))

    def meets(self, shapes: Floats) -> Mask:
        """For shapes as [shape, corner, x or y], whether the bounds of each reach into the box."""
        (left, low), (right, high) = shapes.min(axis=1).T, shapes.max(axis=1).T
        return (left < self.right) & (right > self.left) & (low < self.high) & (high > self.low)


class Surface(Protocol):
    """Something to draw one storey on: a picture's `Panel`, or a `Sketch` for the page.

    Coordinates are the arena's own. A look's layer decides what covers what.

    Attributes:
        points: The typographic points in one of the arena's units.
        line_scale: A factor for the widths of lines, below 1 where the map is drawn small.
    """

    points: float
    line_scale: float

    def fill(self, shapes: ArrayLike, look: Look) -> None:
        """Draw polygons with equal numbers of corners, given as [shape, corner, x or y]."""

    def stroke(self, lines: ArrayLike, look: Look, cap: str = "round") -> None:
        """Draw lines with equal numbers of points, given as [line, point, x or y]."""

    def geometry(self, shapes: Any, look: Look, cap: str = "round") -> None:
        """Draw Shapely polygons or lines."""

    def markers(self, spots: ArrayLike, look: Look, points: float | None = None) -> None:
        """Draw the look's symbol at each spot, `points` across or else at the look's own size."""

    def numbers(self, texts: Sequence[str], spots: Floats, em: float, colours: Any) -> None:
        """Write many short numbers, `em` units high, each centred on its spot."""

    def label(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        """Write a few words, `size` points high, with a pale edge that keeps them legible."""
