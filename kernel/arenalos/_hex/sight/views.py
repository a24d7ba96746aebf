"""Setting up the view kernel for some targets, and running it."""

import functools
from typing import Any

from arenalos._base import memory
from arenalos._base.derived import derived
from arenalos._hex.sight.compiled import StoodUnits
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints, Longs, Settings
from arenalos._hex.sight.kernel.extents import SECOND_HALF, Extent
from arenalos._hex.sight.kernel.view.fans import plan_near
from arenalos._hex.sight.kernel.view.look import look_around
from arenalos._hex.sight.kernel.view.planes import PACKED_TOP_LEVEL, TOP_LEVEL, lay_out
from arenalos._hex.sight.kernel.window import window_around
from arenalos._hex.sight.shadows import indexed

_SPARE_LEVELS = 6  # at the least, for sources whose eyes are outside the targets' span
_BYTES_A_HEX, _BYTES_A_LAYER = 100, 30  # about


def can_view(settings: Settings, targets: Extent) -> bool:
    """Whether the view kernel can follow lines to these targets. If not, it traces them all."""
    fits = targets.highest_eye - targets.lowest_eye <= TOP_LEVEL
    return fits and settings.test == arrays.ADJACENT and not settings.dead_zones


def add_views(
    places: Ints,
    body: Body,
    targets: StoodUnits,
    rows: Longs,
    cells: Cells,
    around: Extent | None = None,
    back: int = 0,
) -> None:
    """`look_around`, above the water and under it.

    The `places` are within the extent `around` or, by default, within that of the targets.
    """
    own = targets.extent
    given: tuple[Any, ...] = places, body[:], rows, back, cells
    states = look_around(*_laid_out(targets, around, 0) + given)
    is_wet = (states | own.states) & arrays.SUBMERGED and states & own.states & arrays.WET
    if is_wet and can_view(Settings(*targets.sight[1]), own):
        look_around(*_laid_out(targets, around, 1) + given)


@functools.cache
def _near_plans() -> tuple[Ints, arrays.Bytes]:
    return plan_near()


@derived(most=2)
def _laid_out(targets: StoodUnits, around: Extent | None, under_water: int) -> tuple[Any, ...]:
    """The first arguments of `look_around`, for some targets and for sources `around` them."""
    own, table = targets.extent, targets.table
    span = own.highest_eye - own.lowest_eye
    levels = PACKED_TOP_LEVEL if span + _SPARE_LEVELS <= PACKED_TOP_LEVEL else TOP_LEVEL
    datum = own.lowest_eye - (levels - span) // 3  # sources are more often above than below
    window = window_around(own, around or own, datum, under_water)
    window = window._replace(highest_eye=datum + levels)
    if not can_view(Settings(*targets.sight[1]), own):
        nowhere = Extent(0, 0, 0, 0, 0, 0, 0, 0, datum - 1)
        window, table = window_around(nowhere, nowhere, datum, under_water), table[:0]
    depth = max(own.depth, 1) * (2 if own.kinds >> SECOND_HALF else 1)  # in a hex, at the most
    size = (_BYTES_A_HEX + _BYTES_A_LAYER * depth) * window.size
    memory.require(size, "a view of these positions", "Ask for fewer, or limit the range")
    planes = lay_out(targets.sight, window[:], table, depth)
    return targets.sight, window[:], planes, _near_plans(), indexed(targets)
