"""The cells of a batch: each step of the rules in turn, for all its vectors."""

from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.lane_rules import with_cover_lanes
from arenalos._hex.sight.kernel.sweep import rarer
from arenalos._hex.sight.kernel.sweep.layers import COVER, EYE
from arenalos._hex.sight.kernel.sweep.level import follow_level, follow_packed
from arenalos._hex.sight.kernel.sweep.planes import FLOORS, RARE, STRUCTURE, occurs
from arenalos._hex.sight.kernel.sweep.scene import PairBatch, SweepScene, both, cells_at, toward
from arenalos._hex.sight.kernel.sweep.slope import follow_slope
from arenalos._hex.sight.kernel.sweep.structure import leave_structure
from arenalos._jit.forward import inline
from arenalos._jit.lanes import Lanes, narrow


@inline
def has_interiors(scene: SweepScene) -> bool:
    """Whether both stacks have units inside buildings."""
    return scene.near.extent.states & scene.far.extent.states & arrays.INSIDE > 0


@inline
def judge(scene: SweepScene, batch: PairBatch) -> int:
    """Set a batch's cells, so far without cover. Lanes with no pair get any value.

    Returns 0 unless some cell is unresolved.
    """
    rare, meets, unresolved = rarer.may_meet(scene, RARE, batch.first, batch.end), 0, 0
    if scene.rules.test != arrays.ADJACENT:
        meets = follow_slope(scene, batch)
    elif scene.segments.tops.size:
        meets = follow_level(scene, batch, rare)
    else:
        meets = follow_packed(scene, batch, rare)
    if meets:
        rarer.count_industry_and_fields(scene, batch)
    if scene.rules.dead_zones:
        rarer.shade_dead_zones(scene, batch)
    structured = occurs(scene.terrain, FLOORS) or rarer.may_meet(
        scene, STRUCTURE, batch.first, batch.end
    )
    if structured and meets:
        unresolved |= leave_structure(scene, batch)
    if has_interiors(scene):
        unresolved |= rarer.leave_indoors(scene, batch)
    return unresolved


@inline
def both_ways(scene: SweepScene, batch: PairBatch, n: int) -> tuple[Lanes, Lanes]:
    """The cells of judged vector `n`, with cover: near attacking far, and far attacking near."""
    (near, far), up_to = both(scene, batch, EYE, n), toward(scene, batch, COVER, n)
    out = with_cover_lanes(cells_at(batch, n), narrow(~(near > up_to[1])))
    return out, with_cover_lanes(cells_at(batch, n), narrow(~(far > up_to[0])))
