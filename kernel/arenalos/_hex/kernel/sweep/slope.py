"""The diagram and the geometric ray for a batch. Counts are negated, as in `rules.py`."""

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.rules import Eyes, eyes_of
from arenalos._hex.kernel.sweep import layers as u
from arenalos._hex.kernel.sweep.level import cells_with, keep_cells
from arenalos._hex.kernel.sweep.planes import BLOCKS, COUNTED, POINTS, hex_points, occurs, top
from arenalos._hex.kernel.sweep.plans import FALLING, LAST, RISING
from arenalos._hex.kernel.sweep.scene import AT, Batch, Scene, both, present
from arenalos._jit.lanes import Lanes, add_saturating, lane_bits, like, narrow, scale, splat, where

_RUN = 8  # hexes, after which it pays to ask whether any line is left


@inline
def _ray_voxel(eyes: Eyes, rising: int, falling: int) -> Lanes:
    """The voxel of the geometric ray, at a fraction of the way from the lower eye."""
    climb = eyes.high - eyes.low
    return eyes.low + ((scale(climb + climb, eyes.falling, falling, rising) + 1) >> 1)


@inline
def sloping_voxel(test: int, slopes: Ints, eyes: Eyes, step: int) -> Lanes:
    """The lowest voxel in which a sloping line is in its hex number `step`."""
    if test == a.GEOMETRIC:
        return _ray_voxel(eyes, slopes[step, RISING], slopes[step + 1, FALLING])
    rising, falling = slopes[step, RISING], slopes[step, FALLING]
    return eyes.high - scale(eyes.high - eyes.low, eyes.falling, falling, rising)


@inline
def _follow(scene: Scene, test: int, batch: Batch, counted: bool) -> int:
    terrain, steps, slot = scene.terrain, scene.plans.steps, batch.line.slot
    slopes, last, meets = scene.plans.slopes[slot], scene.plans.heads[LAST, slot], 0
    wooded = occurs(terrain, POINTS)
    for n in range(batch.total):
        at, eyes = batch.vectors[n, AT], eyes_of(*both(scene, batch, u.EYE, n))
        blocked = met = like(eyes.low, 0)
        if test == a.GEOMETRIC:  # the ray can also meet the edge of what the higher unit is on
            near, far = both(scene, batch, u.OWN_GROUND, n)
            voxel = _ray_voxel(eyes, slopes[last, RISING], slopes[1, FALLING])
            blocked = where(eyes.falling, near, far) > voxel
        live, points, step = present(scene, batch, n), splat(0), 1
        while True:
            end = min(step + _RUN, last)
            while step < end:
                place, voxel = at + steps[step, slot], sloping_voxel(test, slopes, eyes, step)
                blocked |= top(terrain, BLOCKS, place) > voxel
                if wooded:
                    points = add_saturating(points, hex_points(terrain, place, voxel))
                if counted:
                    met |= top(terrain, COUNTED, place) > voxel
                step += 1
            cells = cells_with(scene.rules, points) & live & ~narrow(blocked)
            if step == last or not lane_bits(~(cells == 0)):
                break
        meets |= keep_cells(batch, n, cells, narrow(met))
    return meets


@noinline
def follow_slope(scene: Scene, batch: Batch, counted: bool) -> int:
    """As `level.follow_level`."""
    if scene.rules.test == a.DIAGRAM:  # as a constant, so that each test gets a loop of its own
        return _follow(scene, a.DIAGRAM, batch, counted)
    return _follow(scene, a.GEOMETRIC, batch, counted)
