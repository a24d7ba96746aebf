"""The chart of a study: for each variant, its effect by range and on each arena."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arenalos._api.games import GAMES
from arenalos._base.errors import ArenaError
from arenalos._compare.formats import bands, percent
from arenalos._compare.results import RangeChange, Spread
from arenalos._compare.totals import Study
from arenalos._draw.canvas.panel import Panel, text_style
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.looks import BLUE, DASHED, FAINT, INK, MUTED, ORANGE, Look
from arenalos._draw.surface import Box

_GAINED, _LOST = Look("sight gained", BLUE), Look("sight lost", ORANGE)
_MEDIAN = Look("the median arena", edge=INK, width=1.2, dashes=DASHED)
_SIZE = 4.6, 1.7  # of a panel, in inches
_MOST_BARS = 30


def chart(found: Study) -> Figure:
    """Chart a study, with a row of two panels for each variant that changes sight."""
    if not isinstance(found, Study):
        raise ArenaError(f"expected the result of arenalos.study, not {found!r:.80}")
    opening, *paragraphs = found.summary
    first, *others = found.total.variants
    sheet = Sheet(f"{found.total.arena}: sight against {first.name}", opening)
    sheet.notes += paragraphs
    for variant, spread in zip(others, found.spread[1:], strict=True):
        if variant.gained or variant.lost:
            name = variant.name if len(variant.name) <= 40 else f"{variant.name[:39]}…"
            sheet.new_row()
            by_range = _panel(sheet, f"{name}, by range", f"range in {_unit(found)}")
            _by_range(by_range, variant.by_range)
            _by_arena(_panel(sheet, "Arenas", "change in sight"), spread)
    return sheet.finish()


def _unit(found: Study) -> str:
    return GAMES[found.total.grid].traits.distance_unit


def _panel(sheet: Sheet, caption: str, across: str) -> Panel:
    panel = sheet.panel(caption, Box(0, 1, 0, 1), _SIZE)
    panel.rulers()
    panel.tick_room = 0.5
    panel.axes.set_autoscale_on(True)
    panel.axes.set_xlabel(across, labelpad=2, **text_style(8.5, MUTED))
    panel.axes.grid(True, axis="y", color=FAINT, linewidth=0.6)
    panel.axes.set_axisbelow(True)
    return panel


def _by_range(panel: Panel, by_range: Sequence[RangeChange]) -> None:
    """Draw bars of sight gained and lost, as shares of the first variant's sight at each range."""
    axes, width = panel.axes, max(1, -(-by_range[-1].range // _MOST_BARS))
    found = [at for at in bands(by_range, _MOST_BARS).values() if at.visible_before]
    middles = [-(-at.range // width) * width - (width - 1) / 2 for at in found]
    gained, lost = [at.gained_share or 0 for at in found], [-(at.lost_share or 0) for at in found]
    for look, shares in (_GAINED, gained), (_LOST, lost):
        axes.bar(middles, shares, 0.85 * width, color=look.face)
        panel.add_to_legend(look)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(
        lambda share, _: f"{share * 100:g}%".replace("-", "\N{MINUS SIGN}")
    )


def _by_arena(panel: Panel, spread: Spread) -> None:
    """Draw a histogram of the arenas' changes in sight, with a thin bar for those with none."""
    axes, changes = panel.axes, np.array(spread.changes)
    width = (max(changes.max(), 0) - min(changes.min(), 0)) / _MOST_BARS or 0.01
    bins, counts = np.unique(np.sign(changes) * np.ceil(abs(changes) / width), return_counts=True)
    colours = [BLUE if at > 0 else ORANGE if at < 0 else MUTED for at in bins]
    middles = (bins - np.sign(bins) / 2) * width
    axes.bar(middles, counts, np.where(bins, 0.85, 0.15) * width, color=colours)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.axvline(spread.median, color=INK, linewidth=_MEDIAN.width, linestyle=DASHED)
    axes.set_xlabel(f"change in sight (median {percent(spread.median, '+')})")
    panel.add_to_legend(_MEDIAN)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
