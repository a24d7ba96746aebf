"""A whole picture: a heading, panels, a legend and notes, laid out in inches."""

from __future__ import annotations

import io
import math
import textwrap
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from arenalos._draw.canvas.panel import FONT, Panel, patch_style, symbol, text_style
from arenalos._draw.looks import FAINT, INK, MUTED, PAPER, Look
from arenalos._draw.surface import Box

DPI = 130
# In inches: the sheet's margin, the gap between panels, and the room for a caption, for a ruler and
# for a line of the subtitle.
_MARGIN, _GAP, _CAPTION, _RULER, _LINE = 0.25, 0.2, 0.3, 0.25, 0.2
_NARROWEST, _WIDEST = 7.5, 17.5  # inches: the least width, and where a row of panels wraps


class Picture(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_png_(self) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format="png")
        return data.getvalue()


class Scale(NamedTuple):
    """A colour bar, with matplotlib's locator and formatter for its ticks."""

    name: str
    colours: ScalarMappable
    locator: Any = None
    formatter: Any = None


class Sheet:
    """A picture in the making. Add panels and draw on them, and then `finish` lays it all out."""

    def __init__(self, title: str, subtitle: str) -> None:
        self.figure = Picture(dpi=DPI, facecolor=PAPER)
        self.figure.set_layout_engine("none")
        self.title, self.subtitle = title, subtitle
        self.panels: list[Panel] = []
        self.legend: dict[str, list[Look]] = {}
        self.scales: list[Scale] = []
        self.notes: list[str] = []
        self._row_starts: set[int] = set()

    def panel(self, caption: str, box: Box, size: tuple[float, float]) -> Panel:
        """Add a panel that shows `box` at a `size` in inches."""
        axes = self.figure.add_axes((0, 0, 1, 1))
        axes.set_title(caption, loc="left", pad=5, y=1, weight="bold", **text_style(10.5))
        self.panels.append(Panel(axes, box, size, self.legend))
        return self.panels[-1]

    def new_row(self) -> None:
        """Start a row, so that the next panel goes under all the earlier ones."""
        self._row_starts.add(len(self.panels))

    def finish(self) -> Figure:
        """Size the figure, and put everything in its place."""
        self.legend = {name: looks for name, looks in self.legend.items() if looks}
        corners, width, height = self._pack()
        width = max(width, _NARROWEST)
        title, subtitle = _wrap([self.title], width, 17), _wrap([self.subtitle], width, 10)
        notes = _wrap(self.notes, width, 9.5)
        columns = _columns(list(self.legend), width)
        rows = math.ceil(len(self.legend) / columns)

        below_title = _MARGIN + 0.32 * len(title)
        top = below_title + _LINE * len(subtitle) + 0.1
        scales_at = top + height + 0.15
        legend_at = scales_at + 0.7 * len(self.scales)
        notes_at = legend_at + 0.235 * rows + 0.1 * bool(rows)
        whole = width + 2 * _MARGIN, notes_at + 0.185 * len(notes) + _MARGIN
        self.figure.set_size_inches(*whole)

        def frame(x: float, y: float, across: float = 0, down: float = 0) -> Any:
            """A rectangle in inches from the top left, as matplotlib's shares of the figure."""
            left, bottom = (_MARGIN + x) / whole[0], 1 - (y + down) / whole[1]
            return left, bottom, across / whole[0], down / whole[1]

        def write(y: float, lines: list[str], **style: Any) -> None:
            left, top, _, _ = frame(0, y)
            self.figure.text(left, top, "\n".join(lines), va="top", linespacing=1.4, **style)

        write(_MARGIN - 0.05, title, weight="bold", **text_style(15))
        write(below_title, subtitle, **text_style(10, MUTED))
        write(notes_at, notes, **text_style(9.5))
        for panel, (x, y) in zip(self.panels, corners, strict=True):
            panel.axes.set_position(frame(x, top + y, *panel.size))
        for n, scale in enumerate(self.scales):
            self._colour_bar(scale, frame(0.1, scales_at + 0.7 * n + 0.22, 5, 0.16))
        if rows:
            self._legend(frame(0, legend_at)[:2], columns)
        return self.figure

    def _pack(self) -> tuple[list[tuple[float, float]], float, float]:
        """The top left corner of each panel, and the width and height of them all, in inches.

        Panels fill rows from the left. Short panels stack up beside a tall one while they fit.
        """
        corners = []
        x = y = right = row_top = row_bottom = width = 0.0
        for n, panel in enumerate(self.panels):
            ruler = _RULER * panel.axes.axison
            caption = 0.1 * len(panel.axes.get_title("left"))
            across, down = (
                max(panel.size[0], caption) + ruler,
                panel.size[1] + _CAPTION + panel.tick_room,
            )
            if not n or n in self._row_starts or y + down > row_bottom + 0.01:
                x, y = right + _GAP, row_top
            if not n or n in self._row_starts or x + across > max(_WIDEST, width):
                x, y, right, row_top = 0, row_bottom, 0, row_bottom
            corners.append((x + ruler, y + _CAPTION))
            y, right = y + down, max(right, x + across)
            row_bottom, width = max(row_bottom, y), max(width, right)
        return corners, width, row_bottom

    def _colour_bar(self, scale: Scale, frame: Any) -> None:
        axes = self.figure.add_axes(frame)
        self.figure.colorbar(
            scale.colours,
            axes,
            orientation="horizontal",
            ticks=scale.locator,
            format=scale.formatter,
        )
        axes.set_title(scale.name, loc="left", pad=4, y=1, **text_style(9.5))
        axes.tick_params(length=2, color=MUTED, labelcolor=INK, labelsize=8.5)
        axes.minorticks_off()
        axes.grid(False)
        axes.spines[:].set_visible(False)

    def _legend(self, corner: tuple[float, float], columns: int) -> None:
        samples: list[Any] = [tuple(map(_sample, looks)) for looks in self.legend.values()]
        self.figure.legend(
            samples,
            list(self.legend),
            loc="upper left",
            bbox_to_anchor=corner,
            ncols=columns,
            frameon=False,
            borderaxespad=0,
            handlelength=2,
            handleheight=1.3,
            labelspacing=0.5,
            columnspacing=1.6,
            labelcolor=INK,
            prop={"family": FONT, "size": 9},
        )


def _sample(look: Look) -> Any:
    """The artist that stands for a look in the legend."""
    if look.marker is not None:
        return symbol(look, min(10, max(7, 24 * look.size)))
    if look.face == "none" and not look.hatch:
        width = min(look.width, 3)
        return Line2D([], [], color=look.edge, linewidth=width, linestyle=look.dashes)
    return Patch(
        **patch_style(look._replace(edge=FAINT, width=0.5) if look.edge == "none" else look)
    )


def _columns(names: list[str], width: float) -> int:
    """How many columns give a legend of these names the fewest rows within `width` inches."""
    for rows in range(1, len(names)):
        columns = np.array_split(list(map(len, names)), math.ceil(len(names) / rows))
        if sum(0.56 + 0.066 * column.max() for column in columns) <= width:
            return len(columns)
    return 1


def _wrap(paragraphs: Iterable[str], width: float, size: float) -> list[str]:
    """Paragraphs as lines that fit in `width` inches, in letters `size` points high."""
    letters = int(width * 72 / (0.56 * size))
    return [line for text in paragraphs for line in textwrap.wrap(text, letters)]
