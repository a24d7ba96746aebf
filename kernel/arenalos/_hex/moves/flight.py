"""The movement rules for VTOLs, which have a node at each level of the open air."""

import numpy as np

from arenalos._base.arrays import runs_from
from arenalos._core.moves import NONE, Array
from arenalos._hex.model import grid
from arenalos._hex.moves.air import ACROSS, Air
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.near_walls import runs
from arenalos._hex.moves.steps import by_facing, is_paved, vertical
from arenalos._hex.moves.surfaces import Surfaces

CEILING = 50  # levels above the hex


def flight(air: Air, feet: Surfaces, height: int, count: int) -> tuple[Array, Array]:
    """The nodes and the steps, on a map of `count` positions."""
    land, lowest = feet.land, feet.level
    highest = np.minimum(air.top - height, np.minimum(land.level + CEILING, grid.MAX_LEVEL))
    shut = feet.indoors | feet.under_ice | (land.impassable > 0) | (air.lift != NONE)
    sizes = np.maximum(highest - lowest + 1, 0) * ~shut
    span, level = runs(lowest, sizes)
    origin = sizes.cumsum() - sizes - lowest  # a span's node at level 0, if it had one

    treetops = lowest + land.foliage * (feet.natural & (land.woods > 0))
    landed = (level == lowest[span]) & ((air.position != NONE) & ~feet.barred)[span]
    clear = level > treetops[span]
    can_be = landed | clear | (level > lowest[span]) & feet.on_road[span]

    # A roof that is no position is counted from the position under it.
    under = np.maximum.accumulate(np.arange(len(sizes)) * (air.position != NONE))[span]
    nodes = np.full((len(span), net.NODE), NONE)
    nodes[:, : net.LEVEL], nodes[:, net.LEVEL] = air.places[span, :3], level
    nodes[:, net.POSITION] = air.position[under] + (level - lowest[under]) * count
    nodes[:, net.FLAGS] = net.CAN_BE * can_be + landed * (
        net.LANDED + net.HAZARD * feet.hazard[span]
    )

    one, other, way, _ = air.gaps
    first = np.maximum(lowest[one], lowest[other]) + 1
    shared = np.maximum(np.minimum(highest[one], highest[other]) - first + 1, 0)
    gap, voxel = runs(first, shared * ~(shut[one] | shut[other]))
    here, there = origin[one[gap]] + voxel, origin[other[gap]] + voxel
    legal = can_be[here] & (clear[there] | is_paved(feet, one, other, way)[gap])
    walled, bottom, top = air.walled(one, other)
    firsts = gap.searchsorted(np.arange(len(one) + 1))
    low, high = (np.clip(z - first[walled], 0, np.diff(firsts)[walled]) for z in (bottom, top))
    legal[runs_from(firsts[walled] + low, high - low)] = False
    gap, rows = gap[legal], np.zeros((legal.sum(), 1 + net.STEP), np.int32)
    rows[:, 0], rows[:, 1 + net.TO], rows[:, 1 + net.COST] = 6 * here[legal], there[legal], 1
    rows[:, 1 + net.KIND] = net.UNPAVED + net.ENTERS * (way[gap] != ACROSS)
    rows[:, 1 + net.LIMIT] = net.ANY_WEIGHT

    lower = np.flatnonzero((span[:-1] == span[1:]) & can_be[:-1] & can_be[1:])
    down = lower[(landed | clear)[lower]]
    steps = [
        by_facing(rows, way[gap], air.half[one[gap]], np.ones(len(gap), np.bool_)),
        vertical(lower, lower + 1, 1, net.ANY_WEIGHT),
        vertical(down + 1, down, 1, np.where(landed[down], feet.bears[span[down]], net.ANY_WEIGHT)),
    ]
    return nodes, np.concatenate(steps)
