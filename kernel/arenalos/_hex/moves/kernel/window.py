"""The window of a search: the nodes within the unit's reach, and the other units on them.

In each column they are one run of the network's nodes. Each gets a slot, numbered from 0, so that
nothing is the size of the board. A state is 8 * slot + facing.
"""

from __future__ import annotations

from typing import Any

from arenalos._hex.moves.kernel import arrays as h
from arenalos._hex.moves.kernel.arrays import NODE
from arenalos._jit.decorators import helper, inline
from arenalos._jit.pointers import flat
from arenalos._moves.kernel import arrays as a

# The rows of the scratch array. By state: the KEYS and the state BEFORE, for each of four searches,
# and two queues. By slot: five rows, from JUMP_BEFORE. By column: SHIFTS.
KEYS, BEFORE, QUEUE, WAITING = 0, 4, 8, 9
JUMP_BEFORE, FLOWN, MARKS, NODES, ABOARD, SHIFTS, SIZES = range(10, 17)
# Of the row SIZES: the number of slots, the unit's own, and the number of searches made.
SLOTS, HOME, SEARCHES = range(3)

# A slot's MARKS, besides HAZARD. The unit cannot enter it if BARRED, leave it if HALTS, or end on
# it if FULL. The last two are the low bits of counts.
BARRED, HALTS, FULL, WALKED, JUMPED, A_FRIEND, A_UNIT = 1, 2, 4, 8, 16, 1 << 8, 1 << 16


@inline
def hexes_apart(west: int, north: int, east: int, south: int) -> int:
    """The range between two hexes, each given as a column and a row."""
    across, down = abs(east - west), abs(2 * (south - north) + (east & 1) - (west & 1))
    return across + (max(down - across, 0) >> 1)


@inline
def locate(table: Any, at: int, kind: int) -> tuple[int, int, int, int]:
    """The column, row, half and level of a unit of that kind."""
    count = len(table.positions)
    altitude = at // count if at >= count else 0
    own, depth = flat(table.positions[at - altitude * count]), table.depths[at - altitude * count]
    level = own[h.LEVEL] + depth * (kind == h.HOVER or kind == h.VTOL)
    return own[h.COLUMN] + 0, own[h.ROW] + 0, own[h.HALF] + 0, level + altitude


@inline
def nodes_of_hex(table: Any, column: int, row: int) -> tuple[int, int]:
    """The first node of a hex, and the first after it. One outside the table's block has none."""
    first_node = table.first_node
    across, down = column - table.about[h.WEST], row - table.about[h.NORTH]
    if 0 <= across < len(first_node) and 0 <= down < first_node.shape[1] - 1:
        return first_node[across, down] + 0, first_node[across, down + 1] + 0
    return 0, 0


@helper
def node_at(table: Any, at: int) -> int:
    """The node of a position, or NONE."""
    column, row, _, _ = locate(table, at, h.MECH)
    first, last = nodes_of_hex(table, column, row)
    for node in range(first, last):
        if table.nodes[node, h.POSITION] == at:
            return node
    return a.NONE


@helper
def open_window(table: Any, start: int, reach: int, work: Any) -> int:
    """Count the slots round the node `start`, and number them if `work` has room."""
    nodes, first_node, burning = flat(table.nodes), table.first_node, table.burning
    column = nodes[NODE * start + h.COLUMN] - table.about[h.WEST]
    row, slots = nodes[NODE * start + h.ROW] - table.about[h.NORTH], 0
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
                at, flags = nodes[node + h.POSITION], nodes[node + h.FLAGS]
                burns = 0 <= at < len(burning) and burning[at]
                marks[slots + n] = h.HAZARD if burns else flags & h.HAZARD
                node_of[slots + n], aboard[slots + n] = first + n, 0
        slots += count
    return slots


@inline
def slot_of(nodes: Any, node: int, work: Any) -> int:
    west = nodes[NODE * work[NODES, 0] + h.COLUMN]
    return node - work[SHIFTS, nodes[NODE * node + h.COLUMN] - west]


@inline
def _stacked(mark: int, kind: int, other_kind: int, hostile: bool) -> int:
    """A slot's marks, with one more unit on it."""
    if kind == h.MECH and other_kind == h.MECH:
        return mark | FULL | BARRED * hostile
    if hostile and not (kind == h.MECH and other_kind == h.INFANTRY):
        mark |= HALTS
    if mark & FULL:
        return mark
    mark += A_UNIT + A_FRIEND * (not hostile)
    full = mark // A_UNIT == h.MOST_IN_A_HEX or mark // A_FRIEND & 7 == h.MOST_OF_A_SIDE
    return mark | FULL * full


@helper
def occupy(
    table: Any, mover: Any, reach: int, at: int, other: Any, hostile: bool, work: Any
) -> None:
    """Mark the slots in which the unit's levels would overlap those of another unit.

    One in a lift adds its weight, and takes up every stop of its hex: it goes where the car does.
    """
    nodes, start = flat(table.nodes), NODE * mover[a.START]
    column, row, half, level = locate(table, at, other[h.UNIT_KIND])
    apart = hexes_apart(nodes[start + h.COLUMN], nodes[start + h.ROW], column, row)
    own = node_at(table, at)
    lift = a.NONE if own == a.NONE else nodes[NODE * own + h.LIFT]
    for slot in range(0 if lift == a.NONE else work[SIZES, SLOTS]):
        if nodes[NODE * work[NODES, slot] + h.LIFT] == lift:
            work[ABOARD, slot] += mover[a.TONS] if other[h.WEIGHT] == a.NONE else other[h.WEIGHT]
    first, last = nodes_of_hex(table, column, row)
    for node in range(first, last if apart <= reach else first):
        above = nodes[NODE * node + h.LEVEL] - level
        overlaps = -table.about[h.UNIT_HEIGHT] < above < other[h.UNIT_HEIGHT]
        rides = lift != a.NONE and nodes[NODE * node + h.LIFT] == lift
        if rides or (overlaps and nodes[NODE * node + h.HALF] == half):
            slot, kind = slot_of(nodes, node, work), table.about[h.UNIT_KIND]
            work[MARKS, slot] = _stacked(work[MARKS, slot], kind, other[h.UNIT_KIND], hostile)
