"""What scenery is drawn on."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.scenery.looks import Look

Floats = NDArray[np.float64]


class Surface(Protocol):
    """A picture's `Panel`, which documents each member, or one storey of the page."""

    points: float
    line_scale: float

    def fill(self, shapes: ArrayLike, look: Look) -> None: ...
    def stroke(self, lines: ArrayLike, look: Look, cap: str = "round") -> None: ...
    def geometry(self, shapes: Any, look: Look, cap: str = "round") -> None: ...
    def markers(self, spots: ArrayLike, look: Look, points: float | None = None) -> None: ...
    def numbers(self, texts: Sequence[str], spots: Floats, em: float, colours: Any) -> None: ...
    def label(self, x: float, y: float, text: str, size: float, **style: Any) -> None: ...
