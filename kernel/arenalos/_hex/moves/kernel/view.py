"""Filling in a `View`: where the units stand, and their shots as whole matrices hold them."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.moves import IN, NONE, OUT, PLACES
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.leans import mark_leans
from arenalos._hex.moves.kernel.search import explore
from arenalos._hex.moves.kernel.ways import find_paths
from arenalos._hex.moves.kernel.window import locate
from arenalos._jit.forward import helper, inline, kernel
from arenalos._jit.pointers import flat


@helper
def _put_point(ground: Any, at: int, kind: int, point: Any) -> None:
    """Write the point of a unit of that kind, or NaN if its number is NONE."""
    if at == NONE:
        point[0] = point[1] = point[2] = np.nan
    else:
        column, row, _, level = locate(ground[0], ground[1], at, kind)
        point[0], point[1], point[2] = column, 2 * row + (column & 1), level


@kernel
def situate(
    ground: Any, ways: Any, places: Any, firsts: Any, movers: Any, others: Any, counts: Any
) -> tuple[Any, Any, Any, Any, bool]:
    """Where each of `places` is, where its mover's enemies are, and how far off they are.

    Args:
        ground: A network's `positions`, `depths` and `about`, and which positions are empty stops.
        places, firsts: What `explore` found for `movers` and `others`.
        counts: How many of the OTHERS are enemies as they stand, and how many with their replies.

    Returns:
        `Survey.positions`; the `points`, `enemies` and `paths` of a `View`; and whether any place
        is an empty stop.
    """
    (enemies, slots), kind, count = counts, ground[2][net.UNIT_KIND], len(ground[0])
    positions, points = np.empty(len(places), np.int64), np.empty((len(places), 3), np.float64)
    theirs, starts = np.empty((len(movers), slots, 3)), np.empty((len(movers), 3))
    rides = False
    for n in range(len(places)):
        positions[n] = places[n] % count if places[n] >= count else places[n]
        _put_point(ground, places[n], kind, flat(points[n]))
        rides |= is_empty_stop(ground[3], places[n])
    for n in range(len(movers)):
        mover = flat(movers[n])
        for slot in range(slots):
            at, its_kind = mover[net.OTHERS + slot], others[slot, net.UNIT_KIND]
            _put_point(ground, at, its_kind, flat(theirs[n, slot]))
        _put_point(ground, mover[net.START], kind, flat(starts[n]))
    paths = find_paths(ways, starts, firsts, movers, (positions, points, theirs), enemies)
    return positions, points, theirs, paths, rides


@inline
def is_empty_stop(stops: Any, at: int) -> bool:
    """Whether a unit's number is a lift's stop without the car. `stops` is empty with no lifts."""
    return at < len(stops) and stops[at]


@inline
def _answer(cell: int, modifiers: Any, column: int) -> int:
    """A cell of a `WholeMatrix`, with the target's own modifiers added to its count."""
    added = flat(modifiers)
    more = (cell & VISIBLE) * added[2 * column] + ((cell & COVER) >> 1) * added[2 * column + 1]
    return cell + (more << COUNT_SHIFT)


@kernel
def gather(
    matrices: Any, mutual: Any, places: Any, firsts: Any, movers: Any, slots: Any, answers: Any
) -> None:
    """Read into `answers` the shots between each mover's places and its enemies in `slots`.

    `matrices` holds the fields of the `WholeMatrix` for each way, OUT and then IN.
    """
    out, out_modifiers, back, back_modifiers = matrices
    at, count = flat(places), len(out)
    for n in range(len(movers)):
        for slot in slots:
            enemy, first, last = (
                movers[n, net.OTHERS + slot],
                firsts[n, PLACES],
                firsts[n + 1, PLACES],
            )
            if enemy == NONE:
                continue
            fired, taken = flat(answers[OUT, slot]), flat(answers[IN, slot])
            # Most cells miss the CPU's cache. In loops that do little else, many misses overlap.
            for place in range(first, last):
                taken[place] = flat(back)[enemy * count + at[place]]
            # Where sight is mutual, with none the shot out need not be read from its column.
            # Reading row 0 instead avoids a branch.
            for place in range(first, last):
                seen = taken[place] & VISIBLE | (not mutual)
                fired[place] = flat(out)[at[place] * seen * count + enemy] * seen
            for place in range(first, last):
                taken[place] = _answer(taken[place], back_modifiers, at[place])
                fired[place] = _answer(fired[place], out_modifiers, enemy)


@kernel
def read_answers(matrices: Any, lens: Any, wanted: Any) -> None:
    """`gather` and then `mark_leans`, where sight is mutual. `wanted` is their last arguments."""
    places, firsts, movers, slots, answers = wanted
    gather(matrices, np.bool_(True), places, firsts, movers, slots, answers)
    mark_leans(lens, places, firsts, movers, slots, answers)


@kernel
def look_round(
    network: Any, stops: Any, ways: Any, matrices: Any, lens: Any, units: Any
) -> tuple[Any, ...]:
    """What `explore` and `situate` return for upright units, and then their `View.answers`.

    No matrix holds the air, so the places are their own positions, which are left out.
    Entering three kernels from Python would cost a single ranking more than the last two's work.

    Args:
        units: The movers, their `others`, how many are enemies, and the slots of those for which
            `read_answers` is to read the `matrices`. The other slots are left as zeros.
    """
    (movers, others, enemies, slots), table = units, net.MoveTable(*network)
    places, moves, costs, firsts, work = explore(
        network, movers, others, enemies, np.int64(net.UPRIGHT)
    )
    ground = table.positions, table.depths, table.about, stops
    _, points, theirs, paths, rides = situate(
        ground, ways, places, firsts, movers, others, (enemies, enemies)
    )
    answers = np.zeros((2, enemies, len(places)), np.uint16)
    read_answers(matrices, lens, (places, firsts, movers, slots, answers))
    return places, moves, costs, firsts, work, points, theirs, paths, rides, answers


@kernel
def count_observers(cells: Any, rows: Any, firsts: Any, columns: Any, counts: Any) -> None:
    """Add to `counts` [n, column] how many of `rows[firsts[n] : firsts[n + 1]]` see each column."""
    wanted = flat(columns)
    for n in range(len(counts)):
        count = flat(counts[n])
        for row in range(firsts[n], firsts[n + 1]):
            seen = flat(cells[rows[row]])
            for column in range(len(columns)):
                count[column] += seen[wanted[column]] & VISIBLE
