"""The standard rule for a batch: a hex next to a unit counts above its eye, any other above both.

Counts are negated, as in `lane_rules.py`. The loops over segments end on a mark and not on a count.
That keeps LLVM from unrolling them, which would add a second branch to mispredict.
"""

from arenalos._hex.sight.kernel.arrays import Bytes, Settings
from arenalos._hex.sight.kernel.lane_rules import encode_lanes, hindrance_lanes
from arenalos._hex.sight.kernel.sweep.layers import BESIDE, EYE, RANK
from arenalos._hex.sight.kernel.sweep.planes import points_above
from arenalos._hex.sight.kernel.sweep.plans import END, LAST
from arenalos._hex.sight.kernel.sweep.scene import (
    AT,
    MEETS_RARE,
    OffsetBatch,
    SweepScene,
    both,
    present,
    set_cells,
    toward,
)
from arenalos._hex.sight.kernel.sweep.segments import ONE_RANK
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
from arenalos._jit.unsigned import add_unsigned, larger_unsigned, subtract_unsigned

LONG = 100  # hexes: a shorter line is not worth asking whether it is blocked yet
_SEGMENTS_A_RUN = 8  # after which it is asked


@inline
def cells_with(rules: Settings, points: Lanes) -> Lanes:
    """The cells, without cover, of lines that meet nothing but points."""
    hindrance, clear = hindrance_lanes(rules, points, splat(0), splat(0))
    return encode_lanes(hindrance, splat(0)) & clear


@inline
def keep_cells(batch: OffsetBatch, n: int, cells: Lanes, rare: Lanes) -> int:
    """Set vector `n`'s cells. Returns a bit for each lane that has sight and is masked `rare`."""
    set_cells(batch, n, cells)
    meets = batch.vectors[n, MEETS_RARE] = lane_bits(rare & ~(cells == 0))
    return meets


@inline
def _beside(scene: SweepScene, batch: OffsetBatch, n: int, last: int) -> tuple[Lanes, Lanes]:
    """The points of the two hexes next to the units, and the mask where they have anything rare."""
    near, far = toward(scene, batch, BESIDE, n)
    points = narrow(maximum(near, far) if last == 2 else near + far) >> 2
    return points, narrow((near | far) & 1) > 0


@noinline
def follow_level(scene: SweepScene, batch: OffsetBatch, rare: bool) -> int:
    """Set a batch's cells from the tops of what blocks and of what has points.

    Returns 0 unless some line with sight meets anything RARE. If `rare` is false, the lines are
    known to pass nothing of the kind between the hexes next to their units.
    """
    slot, tops, meets = batch.line.slot, scene.segments.tops, 0
    segments, last, size = scene.plans.segments, scene.plans.heads[LAST, slot], tops[0].size
    for n in range(batch.total):
        at, segment, (beside, met) = batch.vectors[n, AT], 0, _beside(scene, batch, n, last)
        points = -beside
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
def add_segment(
    packed: Bytes,
    place: int,
    rank: Lanes,
    under: Lanes,
    rare: bool,
    so_far: tuple[Lanes, Lanes, Lanes],
) -> tuple[Lanes, Lanes, Lanes]:
    """Add 32 segments to the two sums of `follow_packed`, and to the highest RARE rank."""
    here, (second, further, tallest) = load(packed[1], place), so_far
    return (
        add_saturating(second, larger_unsigned(here, under) & 3),
        add_unsigned(further, subtract_unsigned(here, rank)),
        larger_unsigned(tallest, load(packed[0], place)) if rare else tallest,
    )


@inline
def follow_packed(scene: SweepScene, batch: OffsetBatch, rare: bool, long: bool) -> int:
    """`follow_level`, for segments that are packed into one byte each.

    If the line is `long`, a vector is given up once all its lines are blocked.

    `segments.py` draws the byte: a rank R, then two bits F, then two bits S. With the higher eye at
    rank E, two unsigned operations get the segment's points without unpacking it:

        the eye is          max(byte, E - 1) & 3    (byte - E, stopping at 0) >> 2
        over both voxels    0                       0
        in the second       S                       0
        in the first        S                       F
        in what blocks      S                       4 or more, which blocks
    """
    slot, packed, meets = batch.line.slot, scene.segments.packed, 0
    segments, last = scene.plans.segments, scene.plans.heads[LAST, slot]
    whole = (last - 3) // scene.segments.length if long else 0  # the segments between the ends
    for n in range(batch.total):
        at, segment, (near, far) = batch.vectors[n, AT], 0, both(scene, batch, RANK, n)
        tallest = rank = larger_unsigned(narrow(near), narrow(far))
        under, second, further = subtract_unsigned(rank, ONE_RANK), splat(0), splat(0)
        lanes = lane_bits(present(scene, batch, n)) if long else 0
        met_so_far = second, further, tallest
        while lanes and segment + _SEGMENTS_A_RUN <= whole:
            for ahead in range(_SEGMENTS_A_RUN):
                place = at + segments[segment + ahead, slot]
                met_so_far = add_segment(packed, place, rank, under, rare, met_so_far)
            lanes &= lane_bits(met_so_far[1] >> 4 == 0)
            segment += _SEGMENTS_A_RUN
        while segments[segment, slot] != END and (lanes or not long):
            place, segment = at + segments[segment, slot], segment + 1
            met_so_far = add_segment(packed, place, rank, under, rare, met_so_far)
        second, further, tallest = met_so_far
        beside, met = _beside(scene, batch, n, last)
        cells = cells_with(scene.rules, -add_saturating(second, (further >> 2) + beside))
        meets |= keep_cells(batch, n, cells, met | ~(tallest == rank))
    return meets
