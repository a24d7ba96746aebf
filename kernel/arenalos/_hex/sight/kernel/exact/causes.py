"""The tracer compiled with a log, and each shot's log boiled down to the few events that say why.

Such an event is a *cause*: its kind, the address of its hex and one value, in one number.
"""

from typing import Any

from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.events import ADDRESS, FIRST, KIND, SECOND
from arenalos._hex.sight.kernel.exact.pair import Scratch, pair_of
from arenalos._hex.sight.kernel.exact.search import near_walls
from arenalos._hex.sight.kernel.exact.trace import trace
from arenalos._jit.forward import helper, inline, kernel

CUT, CEILING = events.RANGE + 1, events.RANGE + 2
"""Two more kinds: the level at which a line is cut, and of a floor that kept it from rising."""

_VALUE_BITS, _KIND_BITS = 16, 5
_ZERO = 1 << _VALUE_BITS - 1


@inline
def _add(causes: Longs, count: int, kind: int, address: int, value: int) -> int:
    """Add a cause to the `count` in `causes`, and count them."""
    causes[count] = (address << _KIND_BITS | kind) << _VALUE_BITS | value + _ZERO
    return count + 1


def parts_of(cause: int) -> tuple[int, int, int]:
    """A cause's kind, address and value."""
    rest, value = divmod(cause, 1 << _VALUE_BITS)
    address, kind = divmod(rest, 1 << _KIND_BITS)
    return kind, address, value - _ZERO


@helper
def _obstacle(log: Ints, start: int, stop: int, walks: bool, causes: Longs, count: int) -> int:
    """Add what ended the line, or that a count did, from the rows of one version."""
    last, floor = log[0, 0], 0
    if log[last, KIND] < events.DEAD_ZONE:  # the later kinds are about the pair as a whole
        for row in range(start, stop):
            kind = log[row, KIND]
            floor = row if kind == events.FLOOR else floor
            if events.SOLID <= kind <= events.FLOOR or kind == events.TOO_MANY:
                last = row
    kind, address, value = log[last, KIND], log[last, ADDRESS], log[last, FIRST]
    for row in range(start, stop if kind == events.SOLID else start):
        if log[row, KIND] == events.HEX and log[row, ADDRESS] == address:
            value = log[row, FIRST]  # its top
    count = _add(causes, count, kind, address, value)
    if walks and floor and events.SOLID <= kind <= events.WALL:
        count = _add(causes, count, CEILING, 0, log[floor, FIRST])
    return count


@helper
def _next_storey(voxels: Voxels, log: Ints, start: int, stop: int, above: int) -> int:
    """The lowest level over `above` at which any hex of a version has a floor."""
    found = arrays.ENDLESS
    for row in range(start, stop):
        if log[row, KIND] == events.HEX:
            for floor in arrays.rows_of(voxels, log[row, ADDRESS], arrays.FIRST_FLOOR):
                level = voxels.floors[floor, arrays.LEVEL]
                found = level if above < level < found else found
    return found


@helper
def _boil_down(
    voxels: Voxels, rules: Settings, log: Ints, cell: int, upward: bool, causes: Longs, count: int
) -> int:
    """Add the causes of one shot to the `count` in `causes`, and count them."""
    start, stop = events.played(log, cell, upward)
    walks = rules.test == arrays.ADJACENT
    if not cell:
        first, count = count, _obstacle(log, start, stop, walks, causes, count)
        if causes[first] >> _VALUE_BITS != events.TOO_MANY:
            return count
    points = 0
    for n in range(stop - start):  # from the attacker: a walk is logged from its higher end
        row = stop - 1 - n if walks == upward else start + n
        kind, address, value = log[row, KIND], log[row, ADDRESS], log[row, FIRST]
        if kind == events.POINTS:
            if points < rules.blocking_points:  # the woods beyond those that block add nothing
                count = _add(causes, count, kind, address, value)
            points += value
        elif events.INDUSTRY <= kind <= events.INSIDE:
            count = _add(causes, count, kind, address, value)
        elif kind == events.COVER and cell & COVER:
            beside = start + 2  # a version begins with SIDE, and then each HEX
            while upward and log[beside + 2, KIND] == events.HEX:
                beside += 1
            what = value if upward else log[row, SECOND]
            count = _add(causes, count, kind, log[beside, ADDRESS], what)
        elif kind == events.ROUTE and walks and cell:
            level = value + 0
            while level < log[row, SECOND]:
                level = _next_storey(voxels, log, start, stop, level)
                if level <= log[row, SECOND]:
                    count = _add(causes, count, CUT, address, level)
    return count


@helper
def _explain_row(
    voxels: Voxels,
    rules: Settings,
    attacker: Ints,
    targets: Ints,
    cells: Cells,
    scratch: Scratch,
    log: Ints,
    causes: Longs,
    ends: Longs,
) -> None:
    """The loop of `list_causes`. In a helper, taking a row of an array counts no reference."""
    count, cuts = 0, rules.test == arrays.ADJACENT and len(voxels.floors) > 0
    for column in range(len(targets)):
        target, cell = targets[column], cells[column] + 0
        if cell != VISIBLE or (cuts and attacker[arrays.EYE] != target[arrays.EYE]):
            upward = attacker[arrays.EYE] <= target[arrays.EYE]
            low, high = (attacker, target) if upward else (target, attacker)
            log[0, 0] = 0
            trace(voxels, rules, pair_of(voxels, low, high), scratch, near_walls, log)
            count = _boil_down(voxels, rules, log, cell, upward, causes, count)
        ends[column] = count


@kernel
def list_causes(
    sight: tuple[Any, ...],
    attacker: Ints,
    targets: Ints,
    cells: Cells,
    scratch: tuple[Any, ...],
    log: Ints,
    causes: Longs,
    ends: Longs,
) -> None:
    """Write the `causes` of one row of a matrix, and where those of each target end.

    Args:
        sight, scratch: As plain tuples, which Numba takes in quickly.
        cells: The row's answers.
        causes: For each target, it needs room for a log's rows and for a cut at each storey.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    _explain_row(voxels, rules, attacker, targets, cells, Scratch(*scratch), log, causes, ends)
