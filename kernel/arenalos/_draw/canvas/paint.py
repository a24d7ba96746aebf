"""An answer as a colour for each position: by class, or along a scale."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize, to_rgba
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.canvas.panel import Panel
from arenalos._draw.canvas.sheet import Scale
from arenalos._draw.looks import Look
from arenalos._draw.surface import Floats, Mask

# A matplotlib colour map and the part of it to use: light to dark, short of the black of walls.
_RAMPS = {"heat": ("YlOrRd", 0.0, 0.88), "cool": ("YlGnBu", 0.08, 0.85)}


class Paint(NamedTuple):
    """How to colour an arena's positions, for each of which the arrays have an entry.

    A position takes the colour of its value on `scale`, or the look of each class that holds it.
    One with neither shows its terrain.
    """

    classes: Sequence[tuple[Look, Mask]] = ()
    values: Floats | None = None  # NaN where there is none
    scale: Scale | None = None
    over_terrain: bool = False  # whether the colours are tints, under which the terrain is drawn
    rules: Any = None  # the rules by which to draw objectives, or None for the arena's own

    def apply(self, panel: Panel, shapes: Floats, chosen: NDArray[np.intp]) -> Floats:
        """Paint the `chosen` positions, whose cells are `shapes`, and return the RGBA of each."""
        colours = np.zeros((len(chosen), 4))
        if self.values is not None and self.scale is not None:
            valued = ~np.isnan(self.values[chosen])
            colours[valued] = self.scale.colours.to_rgba(self.values[chosen][valued])
            panel.shade(shapes[valued], colours[valued], layer=2)
        for look, mask in self.classes:
            panel.fill(shapes[mask[chosen]], look)
            if look.face != "none":
                colours[mask[chosen]] = to_rgba(look.face)
        return colours


def graded(
    values: ArrayLike,
    name: str,
    *,
    ramp: str = "heat",
    share: bool = False,
    classes: Sequence[tuple[Look, Mask]] = (),
) -> Paint:
    """Paint that is darker for larger values, with a colour bar called `name`.

    A position whose value is NaN is left to `classes`. With `share`, the bar reads in per cent.
    """
    numbers = np.asarray(values, np.float64)
    known = numbers[~np.isnan(numbers)]
    if not known.size:
        return Paint(classes)
    least, most = known.min(initial=0), known.max()
    source, start, end = _RAMPS[ramp]
    colours = ListedColormap(matplotlib.colormaps[source](np.linspace(start, end, 96)))
    mapping = ScalarMappable(Normalize(least, most if most > least else least + 1), colours)
    locator = MaxNLocator(6, integer=not share and not (known % 1).any(), steps=[1, 2, 5, 10])
    formatter = FuncFormatter(lambda x, _: f"{100 * x:g}%" if share else f"{x:,.7g}")
    return Paint(classes, numbers, Scale(name, mapping, locator, formatter))


def stepped_scale(name: str, colours: dict[int, str]) -> Scale:
    """A colour bar with a band for each of some consecutive whole numbers."""
    edges = np.arange(min(colours) - 0.5, max(colours) + 1)
    bands = ListedColormap(list(colours.values()))
    mapping = ScalarMappable(BoundaryNorm(edges, bands.N), bands)
    return Scale(name, mapping, MaxNLocator(integer=True))
