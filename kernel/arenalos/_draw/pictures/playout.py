"""The pictures of a playout: a chart of its changes, and a map of where the fighting was."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from arenalos._base.errors import ArenaError
from arenalos._draw.canvas.paint import graded
from arenalos._draw.canvas.panel import HALO, Panel, text_style
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import MOST_PANELS, TopView
from arenalos._draw.games import map_of
from arenalos._draw.looks import BLUE, FAINT, MUTED, PAPER, Look
from arenalos._draw.surface import Box, Floats
from arenalos._playout.formats import titled
from arenalos._playout.measures import MEASURES
from arenalos._playout.result import Playout, arena_of
from arenalos._playout.variant import PlayedVariant

_CLEAR = Look("a clear change", BLUE, BLUE, 2, marker="o", layer=3)
_UNCLEAR = Look("no clear change", PAPER, MUTED, 1.4, marker="o", layer=3)
_ALONE = _CLEAR._replace(name="the figure, and its 95% interval")
_FELL = Look("units fell here: a larger dot for more", BLUE, PAPER, 0.4, marker="o", layer=8)
_PANEL_WIDTH, _ROW_HEIGHT = 3.4, 0.42  # in inches
_DOTS = 8  # sizes, of which the largest is half a hex across


def chart(played: Playout) -> Figure:
    """Chart a playout, with a panel for each measure and in it a row for each variant."""
    sheet = Sheet(_checked(played).title, "")
    sheet.notes += played.summary
    first, count = played.variants[0], len(played.variants)
    sheet.subtitle = f"Each variant's change from {first.name}, with its 95% interval." * (
        count > 1
    )
    for n, (key, measure) in enumerate(MEASURES.items()):
        if n % 3 == 0:
            sheet.new_row()
        caption = titled(measure).capitalize()
        panel = sheet.panel(caption, Box(0, 1, 0, 1), (_PANEL_WIDTH, _ROW_HEIGHT * count + 0.1))
        _intervals(panel, key, played.variants)
    return sheet.finish()


def _intervals(panel: Panel, key: str, variants: Sequence[PlayedVariant]) -> None:
    """Draw one measure: each variant's change, or the figure itself if there is only one."""
    axes, measure, alone = panel.axes, MEASURES[key], len(variants) == 1
    scale, ends = 1 if measure.unit else 100, [0.0]
    for row, variant in enumerate(variants):
        name = variant.name if len(variant.name) <= 36 else f"{variant.name[:35]}…"
        words = f"{name}: {measure.spelt(getattr(variant, key))}"
        beside = axes.get_yaxis_transform()
        axes.text(0, row - 0.22, words, transform=beside, path_effects=HALO, **text_style(8.5))
        estimate = variant.estimates[key] if alone else variant.changes.get(key)
        if estimate is None or math.isnan(estimate.value):
            continue
        look = _ALONE if alone else _CLEAR if key in variant.clear else _UNCLEAR
        low, value, high = (scale * x for x in (estimate.low, estimate.value, estimate.high))
        ends += [x for x in (low, value, high) if math.isfinite(x)]
        axes.plot(np.clip([low, high], -1e6, 1e6), [row, row], color=look.edge, linewidth=2)
        axes.plot(value, row, "o", mfc=look.face, mec=look.edge, mew=look.width, zorder=3)
        panel.add_to_legend(look)
    reach = 1.1 * max(map(abs, ends)) or 1
    panel.rulers()
    panel.tick_room = 0.55
    axes.set(xlim=(0 if alone else -reach, reach), ylim=(len(variants) - 0.65, -0.6), yticks=[])
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    axes.grid(True, axis="x", color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    unit = measure.unit or ("per cent" if alone else "points")
    axes.set_xlabel(unit if alone else f"change, in {unit}", labelpad=2, **text_style(8.5, MUTED))


def fighting(played: Playout, storeys: int | Iterable[int] | None, area: str | None) -> Figure:
    """Map where units fired from and fell, with a row of storeys for each variant."""
    arena = arena_of(_checked(played))
    arena_map = map_of(arena, area)

    def counted(places: dict[str, int]) -> Floats:
        found = np.zeros(len(arena.labels))
        found[[arena.index(label) for label in places]] = list(places.values())
        return found

    fired = np.array([counted(each.fired_from) / max(each.shots, 1) for each in played.variants])
    fell = np.array([counted(each.fell_at) for each in played.variants])
    if storeys is None:  # the ground, and those that saw the most fighting
        busy = np.bincount(arena_map.storey_of, (fired + fell).sum(axis=0) * arena_map.inside)
        upper = 1 + np.argsort(-busy[1:], kind="stable")[: MOST_PANELS - 1]
        storeys = [0, *upper[busy[upper] > 0].tolist()]
    chosen = arena_map.checked_storeys(storeys)
    top = TopView(arena_map, chosen)

    values = np.where(fired > 0, fired, np.nan)
    paint = graded(values, "share of the variant's shots fired from here", share=True)
    sheet = Sheet(
        f"{played.arena}: where units fired from and fell",
        f"{played.title.removeprefix(f'{played.arena}: ')}.",
    )
    sheet.scales += [paint.scale] if paint.scale else []
    dots = np.ceil(_DOTS * np.sqrt(fell / max(fell.max(), 1)))
    for variant, own, sizes in zip(played.variants, values, dots, strict=True):
        sheet.new_row()
        top.panels.clear()
        for panel in top.add_storeys(sheet, chosen, paint._replace(values=own))[:1]:
            caption = f"{variant.name:.40}: {panel.axes.get_title('left').lower()}"
            panel.axes.set_title(caption, loc="left", pad=5, y=1, weight="bold", **text_style(10.5))
        for storey, panel in top.panels.items():
            for size in range(1, _DOTS + 1):
                spots = arena.coordinates[(sizes == size) & (arena_map.storey_of == storey), :2]
                panel.markers(spots, _FELL, 0.5 * panel.points * size / _DOTS)
    return sheet.finish()


def _checked(played: object) -> Playout:
    if not isinstance(played, Playout):
        raise ArenaError(f"expected the result of arenalos.playout, not {played!r:.80}")
    return played
