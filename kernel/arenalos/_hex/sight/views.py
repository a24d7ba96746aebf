"""Setting up the view kernel for some targets, and running it."""

import functools

import numpy as np

from arenalos._base import memory
from arenalos._base.derived import derived
from arenalos._hex.sight.compiled import Compiled, StoodUnits
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs, Settings
from arenalos._hex.sight.kernel.extents import Extent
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
    compiled: Compiled,
    sources: Ints,
    around: Extent,
    targets: StoodUnits,
    rows: Longs,
    back: bool,
    cells: Cells,
) -> None:
    """`look_around`, above the water and under it. The sources are within the extent `around`."""
    own, states = targets.extent, around.states | targets.extent.states
    sight = compiled.ready_for(around.states).as_tuples
    box = (
        min(around.west, own.west),
        max(around.east, own.east),
        min(around.north, own.north),
        max(around.south, own.south),
    )
    is_wet = states & arrays.SUBMERGED and around.states & own.states & arrays.WET
    for under_water in (0, 1) if is_wet and can_view(compiled.settings, own) else (0,):
        frame, planes = _laid_out(targets, box, under_water)
        look_around(
            sight, frame, planes, _near_plans(), sources, indexed(targets), rows, int(back), cells
        )


@functools.cache
def _near_plans() -> tuple[Ints, arrays.Bytes]:
    return plan_near()


@derived(most=2)
def _laid_out(
    targets: StoodUnits, box: tuple[int, int, int, int], under_water: int
) -> tuple[tuple[int, ...], tuple[np.ndarray, ...]]:
    """The window and the planes for some targets, and for any source in a box round them."""
    own, table = targets.extent, targets.table
    span = own.highest_eye - own.lowest_eye
    levels = PACKED_TOP_LEVEL if span + _SPARE_LEVELS <= PACKED_TOP_LEVEL else TOP_LEVEL
    datum = own.lowest_eye - (levels - span) // 3  # sources are more often above than below
    whole = Extent(0, 0, *box, 0, 0, datum + levels)
    if not can_view(Settings(*targets.sight[1]), own):
        whole, table = Extent(0, 0, 0, 0, 0, 0, 0, 0, datum - 1), table[:0]
    window = window_around(whole, whole, datum, under_water)
    size = (_BYTES_A_HEX + _BYTES_A_LAYER * own.depth) * window.size
    memory.require(size, "a view of these positions", "Ask for fewer, or limit the range")
    return window[:], lay_out(targets.sight, window[:], table)
