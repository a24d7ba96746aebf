"""The standard rule for a batch: a hex next to a unit counts above its eye, any other above both.

Counts are negated, as in `lane_rules.py`. The loops over segments end on a mark and not on a count.
That keeps LLVM from unrolling them, which would add a second branch to mispredict.
"""

from arenalos._hex.sight.kernel.arrays import Bytes, Settings
from arenalos._hex.sight.kernel.lane_rules import encode_lanes, has_sight, hindrance_lanes
from arenalos._hex.sight.kernel.packed import ONE_LEVEL
from arenalos._hex.sight.kernel.sweep.layers import BESIDE, EYE, RANK
from arenalos._hex.sight.kernel.sweep.planes import points_above
from arenalos._hex.sight.kernel.sweep.plans import END, LAST
from arenalos._hex.sight.kernel.sweep.scene import (
    AT,
    MEETS_RARE,
    SLOT,
    PairBatch,
    SweepScene,
    both,
    present,
    set_cells,
    toward,
)
from arenalos._hex.sight.kernel.sweep.segments import packed_points
from arenalos._jit.forward import inline, noinline
from arenalos._jit.lanes import (
    Lanes,
    add_saturating,
    lane_bits,
    load,
    maximum,
    narrow,
    splat,
)

_LONG = 100  # hexes: a shorter line is not worth asking whether it is blocked yet
_SEGMENTS_A_RUN = 8  # after which it is asked


@inline
def cells_with(rules: Settings, points: Lanes) -> Lanes:
    """The cells, without cover, of lines that meet nothing but points."""
    hindrance, clear = hindrance_lanes(rules, points, splat(0), splat(0))
    return encode_lanes(hindrance, splat(0)) & clear


@inline
def keep_cells(batch: PairBatch, n: int, cells: Lanes, rare: Lanes) -> int:
    """Set vector `n`'s cells. Returns a bit for each lane that has sight and is masked `rare`."""
    set_cells(batch, n, cells)
    meets = batch.vectors[n, MEETS_RARE] = lane_bits(rare & ~(cells == 0))
    return meets


@inline
def _beside(scene: SweepScene, batch: PairBatch, n: int) -> tuple[Lanes, Lanes]:
    """The negated points next to the units, and the mask where anything rare is there."""
    near, far = toward(scene, batch, BESIDE, n)
    is_one_hex = scene.plans.heads[LAST, batch.vectors[n, SLOT]] == 2
    points = narrow(maximum(near, far) if is_one_hex else near + far) >> 2
    return -points, narrow((near | far) & 1) > 0


@noinline
def follow_level(scene: SweepScene, batch: PairBatch, rare: bool) -> int:
    """Set a batch's cells from the tops of what blocks and of what has points.

    Returns 0 unless some line with sight meets anything RARE. If `rare` is false, the lines are
    known to pass nothing of the kind between the hexes next to their units.
    """
    segments, tops, meets = scene.plans.segments, scene.segments.tops, 0
    size = tops[0].size
    for n in range(batch.total):
        at, slot, segment = batch.vectors[n, AT], batch.vectors[n, SLOT], 0
        points, met = _beside(scene, batch, n)
        blocks = tallest = high = maximum(*both(scene, batch, EYE, n))
        while segments[segment, slot] != END:
            place, segment = at + segments[segment, slot], segment + 1
            blocks = maximum(blocks, load(tops, size + place))
            if len(tops) > 2:
                found = points_above(tops, 2 * size + place, size, len(tops) - 2, high)
                points = add_saturating(points, found)
            if rare:
                tallest = maximum(tallest, load(tops, place))
        cells = cells_with(scene.rules, points) & narrow(blocks == high)
        meets |= keep_cells(batch, n, cells, met | narrow(tallest > high))
    return meets


@inline
def _add_segment(
    packed: Bytes, place: int, sunk: Lanes, rare: bool, so_far: tuple[Lanes, Lanes]
) -> tuple[Lanes, Lanes]:
    """Add 32 packed segments to some lines' points, and to the highest RARE rank on each."""
    points = add_saturating(so_far[0], packed_points(load(packed[1], place), sunk))
    return points, maximum(so_far[1], load(packed[0], place)) if rare else so_far[1]


@inline
def _follow_packed(scene: SweepScene, batch: PairBatch, rare: bool, long: bool) -> int:
    """`follow_packed`. If the lines are `long`, a vector is given up once all are blocked."""
    segments, packed, meets = scene.plans.segments, scene.segments.packed, 0
    for n in range(batch.total):
        at, slot, segment = batch.vectors[n, AT], batch.vectors[n, SLOT], 0
        (points, met), rank = (
            _beside(scene, batch, n),
            narrow(maximum(*both(scene, batch, RANK, n))),
        )
        sunk, so_far = -rank + ONE_LEVEL, (points, rank)
        lanes = lane_bits(present(scene, batch, n)) if long else 0
        between = scene.plans.heads[LAST, slot] - 3  # the hexes in its segments
        while lanes and (segment + _SEGMENTS_A_RUN) * scene.segments.length <= between:
            for ahead in range(_SEGMENTS_A_RUN):
                so_far = _add_segment(
                    packed, at + segments[segment + ahead, slot], sunk, rare, so_far
                )
            lanes &= lane_bits(has_sight(scene.rules, so_far[0]))
            segment += _SEGMENTS_A_RUN
        step = segments[segment, slot] if lanes or not long else END
        while step != END:
            so_far, segment = _add_segment(packed, at + step, sunk, rare, so_far), segment + 1
            step = segments[segment, slot]
        meets |= keep_cells(batch, n, cells_with(scene.rules, so_far[0]), met | (so_far[1] > rank))
    return meets


@noinline
def follow_packed(scene: SweepScene, batch: PairBatch, rare: bool) -> int:
    """`follow_level`, for segments that are packed into one byte each."""
    lasts = scene.plans.heads[LAST]
    if max(lasts[batch.vectors[0, SLOT]], lasts[batch.vectors[batch.total - 1, SLOT]]) > _LONG:
        return _follow_packed(scene, batch, rare, True)
    if rare:  # as constants, so that each gets a loop of its own
        return _follow_packed(scene, batch, True, False)
    return _follow_packed(scene, batch, False, False)
