"""The reasons for every shot of a matrix: the tracer's causes, with each different one in words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import run_blocks
from arenalos._core.arena import Question
from arenalos._core.reasons import Reason, Reasons
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, plan_of
from arenalos._hex.sight.compiled import Compiled, compiled_for
from arenalos._hex.sight.explanation import APART, COVERS, hex_name, solid_name
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.causes import CEILING, CUT, list_causes, parts_of
from arenalos._hex.sight.kernel.exact.pair import scratch_of
from arenalos._hex.sight.kernel.exact.resolve import room_for
from arenalos._hex.sight.kernel.rules import COVER_FLOOR, COVER_GROUND

_ROWS_A_BLOCK = 32


def reasons_between(
    query: Question[HexArena, Rules, Unit], rows: Ints, columns: Ints, cells: Cells
) -> Reasons:
    """The reasons for the `cells` of the shots between two arrays of places, in matrix order."""
    compiled = compiled_for(query.arena, query.rules, rows, columns)
    ends = compiled.stand(rows, query.attacker), compiled.stand(columns, query.target)
    compiled = compiled.ready_for(ends[0].extent.states | ends[1].extent.states)
    causes, counts = _causes(compiled, ends[0].table, ends[1].table, cells, query.threads)
    different, causes = np.unique(causes, return_inverse=True)
    numbers, lists = _different_lists(causes, counts.ravel())
    reasons = [_in_words(query, compiled, cause) for cause in different.tolist()]
    return Reasons(numbers.reshape(cells.shape), lists, reasons)


def _causes(
    compiled: Compiled, attackers: Ints, targets: Ints, cells: Cells, threads: int
) -> tuple[Longs, Ints]:
    """The causes of all the shots, end to end, and how many each shot has."""
    extents = np.ptp(np.concatenate([attackers, targets]), axis=0).tolist()
    reach, span = extents[arrays.COLUMN] + extents[arrays.ROW], extents[arrays.EYE]
    room = room_for(compiled.voxels, reach, span)
    counts, rows = np.empty(cells.shape, np.int32), [np.empty(0, np.int64)] * len(cells)

    def explain(first: int) -> None:
        scratch, log = scratch_of(*room)[:], np.zeros(events.log_shape(room[0]), np.int32)
        causes = np.empty(len(targets) * (len(log) + span), np.int64)
        ends = np.zeros(len(targets) + 1, np.int64)
        for row in range(first, min(first + _ROWS_A_BLOCK, len(cells))):
            shots = attackers[row], targets, cells[row].copy()
            list_causes(compiled.as_tuples, *shots, scratch, log, causes, ends[1:])
            rows[row], counts[row] = causes[: ends[-1]].copy(), ends[1:] - ends[:-1]

    run_blocks(explain, range(0, len(cells), _ROWS_A_BLOCK), threads)
    return np.concatenate(rows), counts


def _different_lists(items: NDArray[Any], counts: Ints) -> tuple[Longs, list[tuple[int, ...]]]:
    """For lists that lie end to end in `items`: the number of each, and the different ones.

    They are told apart one item deeper at a time, so the beginnings of lists get numbers too.

    >>> _different_lists(np.array([7, 7, 8, 7]), np.array([1, 0, 2, 1]))
    (array([1, 0, 2, 1]), [(), (7,), (7, 8)])
    """
    numbers, starts = np.zeros(len(counts), np.int64), counts.cumsum() - counts
    lists: list[tuple[int, ...]] = [()]
    longer, base = np.flatnonzero(counts), int(items.max(initial=0)) + 1
    for depth in range(counts.max()):
        longer = longer[counts[longer] > depth]
        keys = numbers[longer] * base + items[starts[longer] + depth]
        different, which = np.unique(keys, return_inverse=True)
        numbers[longer] = len(lists) + which
        lists += [(*lists[key // base], key % base) for key in different.tolist()]
    return numbers, lists


def _in_words(query: Question[HexArena, Rules, Unit], compiled: Compiled, cause: int) -> Reason:
    kind, address, value = parts_of(cause)
    west, north = -compiled.shifted(np.zeros((1, 4), np.int32))[0, :2]
    column, row = arrays.hex_at(address, compiled.voxels.pitch)
    at = int(west + column), int(north + row)
    where = hex_name(query.arena.size, *at)
    match kind:
        case events.SOLID:
            what = solid_name(compiled.voxels, address, value, where)
            return Reason(f"Blocked by {what}.", "block", at)
        case events.WALL:
            what = "a wall" + " or a lift's shaft" * _is_by_a_lift(query.arena, at)
            return Reason(f"Blocked by {what} at {where}.", "block", at)
        case events.FLOOR:
            return Reason(f"Blocked by the floor at level {value} in {where}.", "block", at)
        case events.DEAD_ZONE:
            return Reason(f"Blocked: the lower unit is in the dead zone of {where}.", "block", at)
        case events.RANGE:
            most = query.rules.sight_range
            return Reason(f"Blocked: nothing is seen at a range over {most}.", "block")
        case events.TOO_MANY:
            return Reason("Blocked by all that the line goes through:", "block")
        case events.POINTS:
            return Reason(f"Woods, smoke or a geyser in {where}: +{value}.", "hinder", at)
        case events.INDUSTRY:
            return Reason(f"Heavy industry in {where}: +1.", "hinder", at)
        case events.FIELD:
            return Reason(f"A planted field in {where}: +1 for every two.", "hinder", at)
        case events.INSIDE:
            return Reason(f"Hexes and levels inside one building: +{value}.", "hinder")
        case events.COVER:
            words = f"Partial cover from {COVERS[value].format(where)}."
            return Reason(words, "hinder", at if value in (COVER_GROUND, COVER_FLOOR) else None)
    if kind == CUT:
        return Reason(f"The line is cut in {where}, where it passes level {value}.", "cut", at)
    if kind == CEILING:
        return Reason(f"The floor at level {value} keeps the line from rising.", "block")
    return Reason(APART[kind], "block")


def _is_by_a_lift(arena: HexArena, at: tuple[int, int]) -> bool:
    """Whether a shaft's side may be what stops a line in a hex. To the tracer it is a wall."""
    return any(grid.distance(*at, *own) <= 1 for lift in plan_of(arena).lifts for own in lift.hexes)
