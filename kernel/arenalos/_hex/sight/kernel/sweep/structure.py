"""Finding the lines that the sweep must leave, because they meet a floor, a wall or smoke aloft.

Under the standard test the best route rises to the higher eye in the hex next to the lower unit.
So past that hex a floor is never in its way, and a wall or smoke only if it reaches the higher eye.
"""

from arenalos._hex.model.meeting import MISSED, Ray, ray_between
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED
from arenalos._hex.sight.kernel.sweep.layers import EYE
from arenalos._hex.sight.kernel.sweep.planes import FLOORS, MAP_ADDRESS, STRUCTURE, X, Y, top
from arenalos._hex.sight.kernel.sweep.plans import DOWN, LAST
from arenalos._hex.sight.kernel.sweep.rarer import hexes_near, with_sight
from arenalos._hex.sight.kernel.sweep.scene import (
    AT,
    MEETS_RARE,
    OffsetBatch,
    SweepScene,
    both,
    cells_at,
    set_cells,
)
from arenalos._hex.sight.kernel.walls import meet_wall
from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import lane_bits, lane_mask, maximum, minimum, store, where


@inline
def _meets(scene: SweepScene, ray: Ray, near: int, far: int, at: int, high: int) -> bool:
    """Whether a line really meets the structure of the hex `at`. Most lines near a wall miss it.

    The line joins the addresses `near` and `far`, and its higher eye is at `high`. In doubt, it
    does.
    """
    voxels, hexes = scene.voxels, scene.terrain.hexes
    address, split = hexes[MAP_ADDRESS, at], voxels.hexes[:, arrays.SPLIT]
    meets = split[hexes[MAP_ADDRESS, near]] + split[hexes[MAP_ADDRESS, far]] > 0  # `ray` is wrong
    if scene.rules.test != arrays.ADJACENT:
        meets |= len(arrays.rows_of(voxels, address, arrays.FIRST_FLOOR)) > 0
    for n in arrays.rows_of(
        voxels, address, arrays.FIRST_SMOKE
    ):  # under smoke aloft, no points are counted
        wooded = (
            max(voxels.hexes[address, arrays.WOODS], voxels.hexes[address, arrays.GEYSER])
            > arrays.NOTHING
        )
        meets |= wooded or voxels.smoke[n, arrays.LEVEL] <= high
    for n in arrays.rows_of(voxels, address, arrays.FIRST_WALL):
        if meets:
            break
        met = meet_wall(voxels.walls, voxels.near_walls[n], hexes[X, near], hexes[Y, near], ray)
        meets = met[0] != MISSED
    return meets


@noinline
def _sift(scene: SweepScene, batch: OffsetBatch, n: int, step: int, lanes: int) -> int:
    """Those `lanes` of a vector whose lines meet the structure of their hex number `step`."""
    line, at, left = batch.line, batch.vectors[n, AT], 0
    ray = ray_between(6 * line.across, 2 * scene.plans.heads[DOWN, line.slot], 0, 0)
    here, high = at + scene.plans.steps[step, line.slot], batch.higher_eyes
    while lanes:
        lane = trailing_zeros(lanes)
        lanes &= lanes - 1
        ends = at + lane, at + line.step + lane
        left |= (
            _meets(scene, ray, *ends, here + lane, high[lane] + scene.terrain.window.datum) << lane
        )
    return left


@noinline
def leave_structure(scene: SweepScene, batch: OffsetBatch) -> int:
    """Leave unresolved the lines that structure may bear on. Returns 0 if there is none.

    That must depend on the line alone, and not on the others in its vector. A line within a column
    is swept once from each end, and the kernels that follow look at only one of its two cells.
    """
    terrain, steps, slot, found = scene.terrain, scene.plans.steps, batch.line.slot, 0
    level, last = scene.rules.test == arrays.ADJACENT, scene.plans.heads[LAST, slot]
    for n in range(batch.total):
        lanes = batch.vectors[n, MEETS_RARE] if level else -1
        if not lanes:
            continue
        at, eyes = batch.vectors[n, AT], both(scene, batch, EYE, n)
        lanes &= lane_bits(with_sight(scene, batch, n))
        low, high = minimum(*eyes), maximum(*eyes) if level else minimum(*eyes)
        floors = maximum(
            top(terrain, FLOORS, at + steps[1, slot]),
            top(terrain, FLOORS, at + steps[last - 1, slot]),
        )
        step, end = hexes_near(scene, batch, STRUCTURE, n)
        left = lanes & lane_bits(floors > low)
        store(batch.higher_eyes, 0, maximum(*eyes))
        while step < end and lanes:
            here = top(terrain, STRUCTURE, at + steps[step, slot])
            near = lanes & lane_bits(here > (high if 1 < step < last - 1 else low))
            if scene.sifts and near & ~left:
                near = _sift(scene, batch, n, step, near & ~left)
            left, step = left | near, step + 1
        set_cells(batch, n, where(lane_mask(left), UNRESOLVED, cells_at(batch, n)))
        found |= left
    return found
