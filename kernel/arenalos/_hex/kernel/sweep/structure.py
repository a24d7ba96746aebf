"""Finding the lines that the sweep must leave, because they meet a floor, a wall or smoke aloft."""

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import UNRESOLVED
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.sweep.layers import EYE
from arenalos._hex.kernel.sweep.planes import MAP_ADDRESS, STRUCTURE, X, Y, lowest, top
from arenalos._hex.kernel.sweep.plans import DOWN
from arenalos._hex.kernel.sweep.rarer import hexes_near, with_sight
from arenalos._hex.kernel.sweep.scene import AT, Batch, Line, Scene, both, cells_at, set_cells
from arenalos._jit.lanes import Lanes, lane_bits, lane_mask, minimum, where


@inline
def _meets(scene: Scene, ray: w.Ray, near: int, far: int, at: int) -> bool:
    """Whether the line between two addresses meets the structure of one of its hexes.

    Most lines through a hex that a wall is near miss that wall. Those from halves are not asked.
    """
    voxels, hexes = scene.voxels, scene.terrain.hexes
    address, split = hexes[MAP_ADDRESS, at], voxels.hexes[:, a.SPLIT]
    meets = split[hexes[MAP_ADDRESS, near]] + split[hexes[MAP_ADDRESS, far]] > 0
    for link in (a.FIRST_FLOOR, a.FIRST_SMOKE):
        meets |= voxels.links[address, link] < voxels.links[address + 1, link]
    for n in a.rows_of(voxels, address, a.FIRST_WALL):
        if meets:
            break
        met = w.meet(voxels.walls, voxels.near_walls[n], hexes[X, near], hexes[Y, near], ray)
        meets = met[0] != w.MISSED
    return meets


@noinline
def _sift(scene: Scene, line: Line, at: int, hexes: tuple[int, int], low: Lanes) -> int:
    """A bit for each line of a vector that meets structure above `low` in some of its hexes."""
    ray, left = w.ray_between(6 * line.across, 2 * scene.plans.heads[DOWN, line.slot], 0, 0), 0
    for step in range(hexes[0], hexes[1]):
        here = at + scene.plans.steps[step, line.slot]
        lanes = lane_bits(top(scene.terrain, STRUCTURE, here) > low) & ~left
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            left |= _meets(scene, ray, at + lane, at + line.step + lane, here + lane) << lane
    return left


@noinline
def leave_structure(scene: Scene, batch: Batch) -> int:
    """Leave the lines that meet structure above the lower eye. Returns 0 if none does."""
    terrain, steps, slot, found = scene.terrain, scene.plans.steps, batch.line.slot, 0
    for n in range(batch.total):
        live = with_sight(scene, batch, n)
        if not lane_bits(live):
            continue
        at, (step, end) = batch.vectors[n, AT], hexes_near(scene, batch, STRUCTURE, n)
        low = where(live, minimum(*both(scene, batch, EYE, n)), ~lowest(terrain.tops))
        while step < end and not lane_bits(top(terrain, STRUCTURE, at + steps[step, slot]) > low):
            step += 1
        if step < end:
            left = _sift(scene, batch.line, at, (step, end), low)
            set_cells(batch, n, where(lane_mask(left), UNRESOLVED, cells_at(batch, n)))
            found |= left
    return found
