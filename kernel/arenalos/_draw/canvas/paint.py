"""A colour for each position: by class, or along a scale."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike, NDArray

from arenalos._draw.canvas.panel import Floats, Panel
from arenalos._draw.canvas.sheet import Scale
from arenalos._draw.scenery.looks import Look

Mask = NDArray[np.bool_]
# Each runs from light to dark, and stops short of the black of walls.
_RAMPS = {"heat": ("YlOrRd", 0.0, 0.88), "cool": ("YlGnBu", 0.08, 0.85)}


class Paint(NamedTuple):
    """Arrays have an entry for each of the arena's positions. Unpainted ones show their terrain."""

    classes: Sequence[tuple[Look, Mask]] = ()
    values: Floats | None = None  # NaN where there is none
    scale: Scale | None = None
    over_terrain: bool = False  # whether the colours are tints, under which the terrain is drawn
    rules: Any = None  # those by which to draw objectives, if not the arena's own

    def apply(self, panel: Panel, shapes: Floats, chosen: NDArray[np.intp]) -> Floats:
        """Paint the `chosen` positions, whose shapes are given. Returns the colour of each."""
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
    """Darker for more, with a colour bar called `name`. NaN leaves a position to `classes`."""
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
