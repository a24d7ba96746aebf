"""Line plans: all that depends on a line's offset alone, worked out once for every pair with it."""

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints, Settings
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import STEP, TURN, draw_line, entry, ranges
from arenalos._hex.kernel.sweep.planes import Terrain, Tops, lowest

# A head has: the index of the last hex; the step to it; the segments that are the hex next to the
# near unit and the one next to the far unit; their directions from those units, each as a bit;
# and the segments between those, at least one, and then END. A segment is a step into Terrain.tops.
LAST, END_STEP, BY_NEAR, BY_FAR, NEAR_BIT, FAR_BIT, SEGMENTS = range(7)
END = -(1 << 31)

# Columns of the slopes, for each hex. The first two are fractions of the eyes' difference, where
# the near unit is the lower and where it is the higher. The last two are what the dead zone takes.
RISING, FALLING, RISING_LEAD, FALLING_LEAD, SLOPE_COLUMNS = range(5)


class LinePlan(NamedTuple):
    """One version of a line, or with one more axis in front, many."""

    head: Ints
    line: Ints
    slopes: Ints


@inline
def plan_at(plans: LinePlan, slot: int) -> LinePlan:
    """For helpers only: it returns views, whose references a kernel would miscount."""
    return LinePlan(plans.head[slot], plans.line[slot], plans.slopes[slot])


@inline
def _fraction(tops: Tops, part: int, whole: int) -> int:
    """As `scale` takes it for such lanes. Rounding up keeps every product's whole part exact."""
    return ((part << 16 * tops.itemsize) + whole - 1) // whole


@inline
def _plan_segments(terrain: Terrain, plan: LinePlan, last: int) -> None:
    head, line, shapes = plan.head, plan.line, terrain.shapes
    shape_size = terrain.tops.shape[1] * terrain.window.size
    nothing = len(shapes) * shape_size
    head[LAST], head[END_STEP] = last, line[last, STEP]
    head[BY_NEAR] = line[1, STEP] if last > 1 else nothing
    head[BY_FAR] = line[last - 1, STEP] if last > 2 else nothing
    head[NEAR_BIT] = (last > 1) << line[1, TURN]
    head[FAR_BIT] = (last > 1) << (line[last, TURN] + 3) % 6
    n, count = 2, 0
    while n < last - 1:
        step, shape = line[n, STEP], 0
        n += 1
        while n < last - 1 and shapes[shape, line[n, TURN]]:
            shape, n = shapes[shape, line[n, TURN]], n + 1
        head[SEGMENTS + count] = step + shape * shape_size
        count += 1
    head[SEGMENTS + count] = nothing
    head[SEGMENTS + max(count, 1)] = END


@inline
def _plan_slopes(rules: Settings, plan: LinePlan, last: int, tops: Tops) -> None:
    """Under `geometric`, row n is for the place where hex n begins."""
    slopes, most = plan.slopes, -1 - lowest(tops)
    if rules.test == a.GEOMETRIC:
        for n in range(1, last + 1):
            part, whole = entry(plan.line, last, n)
            slopes[n, RISING] = _fraction(tops, part, whole)
            slopes[n, FALLING] = _fraction(tops, whole - part, whole)
    if rules.test == a.DIAGRAM or rules.dead_zones:
        for n in range(1, last):
            near, far = ranges(plan.line, last, n)
            slopes[n, RISING_LEAD] = min(max((near - far) >> 1, -most), most)
            slopes[n, FALLING_LEAD] = min(max((far - near) >> 1, -most), most)
            if rules.test == a.DIAGRAM:
                slopes[n, RISING] = _fraction(tops, far, near + far)
                slopes[n, FALLING] = _fraction(tops, near, near + far)


@noinline
def plan_line(terrain: Terrain, rules: Settings, x: int, y: int, side: int, plan: LinePlan) -> None:
    last = draw_line(x, y, side, terrain.window.pitch, plan.line)
    _plan_segments(terrain, plan, last)
    if rules.test != a.ADJACENT or rules.dead_zones:
        _plan_slopes(rules, plan, last, terrain.tops)
