"""What the side views of both games share."""

from matplotlib.ticker import MaxNLocator

from arenalos._draw import looks
from arenalos._draw.canvas.panel import HALO, Panel, text_style
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.looks import Look
from arenalos._draw.surface import Box


def side_panel(sheet: Sheet, caption: str, box: Box, size: tuple[float, float]) -> Panel:
    """Add a panel with a ruler of whole heights up its left edge."""
    panel = sheet.panel(caption, box, size)
    panel.rulers()
    panel.axes.yaxis.set_major_locator(MaxNLocator(int(size[1] * 5), integer=True, steps=[1, 2, 5]))
    return panel


def block(panel: Panel, left: float, right: float, bottom: float, top: float, look: Look) -> None:
    """Draw a rectangle, unless it has no height."""
    if top > bottom:
        panel.fill([[(left, bottom), (right, bottom), (right, top), (left, top)]], look)


def body(panel: Panel, box: Box, letter: str) -> None:
    """Draw a unit as a box under its letter: "A" for the attacker, or "T" for the target."""
    look = looks.ATTACKER if letter == "A" else looks.TARGET
    shape = look._replace(name="", marker=None, edge=looks.INK, width=1.2, layer=6.8)
    block(panel, *box, shape)
    panel.axes.annotate(
        letter,
        ((box.left + box.right) / 2, box.high),
        (0, 3),
        textcoords="offset points",
        ha="center",
        va="bottom",
        weight="bold",
        zorder=10,
        path_effects=HALO,
        **text_style(10),
    )
