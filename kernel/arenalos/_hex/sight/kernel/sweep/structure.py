"""Finding the lines that the sweep must leave, because they meet a floor or smoke aloft.

Under the standard test the best route rises to the higher eye in the hex next to the lower unit.
So past that hex a floor is never in its way, and smoke only if it reaches the higher eye.

A sloping line starts half a level over the floor of the lower eye's voxel, and never descends. So
between the hexes next to the units, it can meet a floor only if that is over this voxel.
"""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import UNRESOLVED
from arenalos._hex.sight.kernel.sweep.layers import EYE
from arenalos._hex.sight.kernel.sweep.planes import FLOORS, STRUCTURE, occurs, top
from arenalos._hex.sight.kernel.sweep.plans import LAST
from arenalos._hex.sight.kernel.sweep.rarer import hexes_near, with_sight
from arenalos._hex.sight.kernel.sweep.scene import (
    APART,
    AT,
    MEETS_RARE,
    SLOT,
    PairBatch,
    SweepScene,
    both,
    cells_at,
    set_cells,
)
from arenalos._jit.forward import noinline
from arenalos._jit.lanes import lane_bits, lane_mask, maximum, minimum, where


@noinline
def leave_structure(scene: SweepScene, batch: PairBatch) -> int:
    """Leave unresolved the lines that structure may bear on. Returns 0 if there is none.

    That must depend on the line alone, and not on the others in its vector. A line within a column
    is swept once from each end, and the kernels that follow look at only one of its two cells.
    """
    terrain, steps, found = scene.terrain, scene.plans.steps, 0
    level = scene.rules.test == arrays.ADJACENT
    for n in range(batch.total):
        lanes = batch.vectors[n, MEETS_RARE] + 0
        if not lanes:
            continue
        at, slot = batch.vectors[n, AT], batch.vectors[n, SLOT]
        eyes, last = both(scene, batch, EYE, n), scene.plans.heads[LAST, slot]
        lanes &= lane_bits(with_sight(scene, batch, n))
        low, high = minimum(*eyes), maximum(*eyes) if level else minimum(*eyes) + 1
        # What counts above the lower eye: floors next to the units, and structure there or by them.
        near, far = at + steps[1, slot], at + steps[last - 1, slot]
        at_ends = between = maximum(top(terrain, FLOORS, near), top(terrain, FLOORS, far))
        if occurs(terrain, STRUCTURE):
            for place in (at + 0, near, far, at + batch.vectors[n, APART]):
                at_ends = maximum(at_ends, top(terrain, STRUCTURE, place))
            step, end = hexes_near(scene, batch, STRUCTURE, n)
            while step < end:
                between, step = (
                    maximum(between, top(terrain, STRUCTURE, at + steps[step, slot])),
                    step + 1,
                )
        left = lanes & lane_bits((at_ends > low) | (between > high))
        set_cells(batch, n, where(lane_mask(left), UNRESOLVED, cells_at(batch, n)))
        found |= left
    return found
