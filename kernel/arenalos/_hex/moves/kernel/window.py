"""The window of a search: the nodes within the unit's reach, and the other units on them.

In each column they are one run of the network's nodes. Each gets a *slot*, numbered from 0, so that
no scratch array is the size of the board. A column's SHIFTS entry turns its nodes into slots:

    nodes    ... 40 41 42 ... 57 58 59 60 ... 75 76 77 ...     three columns within reach
    slots         0  1  2      3  4  5  6      7  8  9
    SHIFTS       40           54              68

A *state* of the search is 8 * slot + facing.
"""

from __future__ import annotations

from typing import Any

from arenalos._core.moves import NONE
from arenalos._hex.model.grid import distance
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import NODE
from arenalos._jit.decorators import helper, inline
from arenalos._jit.fetch import read_ahead
from arenalos._jit.pointers import flat

# The rows of the scratch array, `work`. These are indexed by state: for each of four searches the
# best path's key and the state BEFORE its last, and then the two queues of `_walk`.
KEYS, BEFORE, QUEUE, WAITING = 0, 4, 8, 9
# These are indexed by slot: the slot before it on a jump, the hexes FLOWN to it, its MARKS, its
# node, and the tons of the others ABOARD it or its lift. SHIFTS is indexed by column.
JUMP_BEFORE, FLOWN, MARKS, NODES, ABOARD, SHIFTS, SIZES = range(10, 17)
# The entries of the row SIZES: the number of slots, the unit's own, and the number of searches.
SLOTS, HOME, SEARCHES = range(3)

# The bits of a slot's MARKS, besides HAZARD. The unit cannot enter it if BARRED, leave it if HALTS,
# or end on it if FULL. A_FRIEND and A_UNIT are the lowest bits of counts of those that stand there.
BARRED, HALTS, FULL, WALKED, JUMPED, A_FRIEND, A_UNIT = 1, 2, 4, 8, 16, 1 << 8, 1 << 16


@inline
def locate(positions: Any, depths: Any, at: int, kind: int) -> tuple[int, int, int, int]:
    """The column, row, half and level of a unit of that kind, whose number is `at`."""
    count = len(positions)
    altitude = at // count if at >= count else 0
    own, depth = flat(positions[at - altitude * count]), depths[at - altitude * count]
    level = own[net.LEVEL] + depth * (kind == net.HOVER or kind == net.VTOL)
    return own[net.COLUMN] + 0, own[net.ROW] + 0, own[net.HALF] + 0, level + altitude


@inline
def nodes_of_hex(table: Any, column: int, row: int) -> tuple[int, int]:
    """The first node of a hex, and the first after it. One outside the table's block has none."""
    first_node = table.first_node
    across, down = column - table.about[net.WEST], row - table.about[net.NORTH]
    if 0 <= across < len(first_node) and 0 <= down < first_node.shape[1] - 1:
        return first_node[across, down] + 0, first_node[across, down + 1] + 0
    return 0, 0


@helper
def node_at(table: Any, at: int) -> int:
    """The node of a position, or NONE."""
    column, row, _, _ = locate(table.positions, table.depths, at, net.MECH)
    first, last = nodes_of_hex(table, column, row)
    for node in range(first, last):
        if table.nodes[node, net.POSITION] == at:
            return node
    return NONE


@helper
def open_window(table: Any, start: int, reach: int, work: Any) -> int:
    """Count the slots round the node `start`, and number them if `work` has room."""
    nodes, first_node, burning = flat(table.nodes), table.first_node, table.burning
    column = nodes[NODE * start + net.COLUMN] - table.about[net.WEST]
    row, slots = nodes[NODE * start + net.ROW] - table.about[net.NORTH], 0
    west = max(column - reach, 0)
    for across in range(west, min(column + reach + 1, len(first_node))):
        rows = 2 * reach - abs(across - column) + 1 >> 1
        first = first_node[across, max(row - rows, 0)]
        count = first_node[across, min(row + rows + 1, first_node.shape[1] - 1)] - first
        if work.size:
            node_of, marks, aboard = flat(work[NODES]), flat(work[MARKS]), flat(work[ABOARD])
            work[SHIFTS, across - west] = first - slots
            for n in range(count):
                node = NODE * (first + n)
                at, flags = nodes[node + net.POSITION], nodes[node + net.FLAGS]
                burns = 0 <= at < len(burning) and burning[at]
                marks[slots + n] = net.HAZARD if burns else flags & net.HAZARD
                node_of[slots + n], aboard[slots + n] = first + n, 0
                read_ahead(flat(table.first_step), 6 * (first + n))
                read_ahead(flat(table.first_gap), first + n)
        slots += count
    return slots


@inline
def slot_of(nodes: Any, node: int, work: Any) -> int:
    """The slot of a node within the window."""
    west = nodes[NODE * work[NODES, 0] + net.COLUMN]
    return node - work[SHIFTS, nodes[NODE * node + net.COLUMN] - west]


@inline
def _stacked(mark: int, kind: int, other_kind: int, hostile: bool) -> int:
    """A slot's marks, with one more unit on it."""
    if kind == net.MECH and other_kind == net.MECH:
        return mark | FULL | BARRED * hostile
    if hostile and not (kind == net.MECH and other_kind == net.INFANTRY):
        mark |= HALTS
    if mark & FULL:
        return mark
    mark += A_UNIT + A_FRIEND * (not hostile)
    full = mark // A_UNIT == net.MOST_IN_A_HEX or mark // A_FRIEND & 7 == net.MOST_OF_A_SIDE
    return mark | FULL * full


@inline
def _tons_in_lift(other: Any, kind: int, tons: int) -> int:
    """The weight of another unit. If it is not known, it is that of a mover of the same sort."""
    if other[net.WEIGHT] != NONE:
        return other[net.WEIGHT] + 0
    if (other[net.UNIT_KIND] == net.INFANTRY) == (kind == net.INFANTRY):
        return tons
    return net.USUAL_TONS if kind == net.INFANTRY else net.INFANTRY_TONS


@helper
def occupy(
    table: Any, mover: Any, reach: int, at: int, other: Any, hostile: bool, work: Any
) -> None:
    """Mark the slots in which the unit's levels would overlap those of another unit.

    One in a lift adds its weight, and takes up every stop of its hex: it goes where the car does.
    One whose weight is known closes the deck or floor under it, if that would not bear both.
    """
    nodes, start = flat(table.nodes), NODE * mover[net.START]
    column, row, half, level = locate(table.positions, table.depths, at, other[net.UNIT_KIND])
    apart = distance(nodes[start + net.COLUMN], nodes[start + net.ROW], column, row)
    own, kind = node_at(table, at), table.about[net.UNIT_KIND]
    lift = NONE if own == NONE else nodes[NODE * own + net.LIFT]
    for slot in range(0 if lift == NONE else work[SIZES, SLOTS]):
        if nodes[NODE * work[NODES, slot] + net.LIFT] == lift:
            work[ABOARD, slot] += _tons_in_lift(other, kind, mover[net.TONS])
    first, last = nodes_of_hex(table, column, row)
    for node in range(first, last if apart <= reach else first):
        above = nodes[NODE * node + net.LEVEL] - level
        overlaps = -table.about[net.UNIT_HEIGHT] < above < other[net.UNIT_HEIGHT]
        rides = lift != NONE and nodes[NODE * node + net.LIFT] == lift
        if rides or (overlaps and nodes[NODE * node + net.HALF] == half):
            slot, bears = slot_of(nodes, node, work), nodes[NODE * node + net.BEARS]
            work[MARKS, slot] = _stacked(work[MARKS, slot], kind, other[net.UNIT_KIND], hostile)
            if node == own and lift == NONE and other[net.WEIGHT] != NONE:
                work[ABOARD, slot] += other[net.WEIGHT]
                if 0 <= bears < mover[net.TONS] + work[ABOARD, slot]:
                    work[MARKS, slot] |= BARRED | FULL
