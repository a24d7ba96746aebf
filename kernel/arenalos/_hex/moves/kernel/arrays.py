"""The movement network that the search reads, and the names of its columns."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._moves.kernel.arrays import Array


class MoveTable(NamedTuple):
    """A hex arena as one unit moves on it. Get one from `move_table`; its fields may change.

    A node is a span of open air in one hex or half, from a surface up to the next; for a VTOL it is
    each level of that span. Nodes are in matrix order. They may cover only a block of the map.
    """

    nodes: Array  # int32 [node, COLUMN...]
    first_node: Array  # int32 [column, row] of the block, with one more row for the column's end
    steps: Array  # int32 [step, TO...]: all that a walk can do but turn
    first_step: Array  # int32 [6 * node + facing], with facings from 0
    gaps: Array  # int32 [gap, TO...]: the ways from air to air
    first_gap: Array  # int32 [node]
    tolls: Array  # int32 [node]: the MP that its woods and rough ground add, or SHUT
    about: Array  # int64 [UNIT_KIND...]
    positions: Array  # int32 [position, COLUMN...LEVEL], for the whole map
    depths: Array  # int16 [position]: of the open water over it
    burning: Array  # bool [position]


MECH, TRACKED, WHEELED, HOVER, INFANTRY, VTOL = range(6)

# Of the table: its unit, and the first column and row of its block.
UNIT_KIND, UNIT_HEIGHT, WEST, NORTH = range(4)
# Of each other unit, the enemies first. A WEIGHT of NONE is the mover's.
_, _, WEIGHT = range(3)

# Of a node. Its POSITION is an index, plus its altitude times the number of positions. BEARS is
# the most tons that may land there from a jump, and LOAD the tons in its LIFT.
COLUMN, ROW, HALF, LEVEL, POSITION, BEARS, LIFT, LOAD, FLAGS = range(NODE := 9)
# Of a step. It goes TO a node, for at most LIMIT tons. NEAR and FAR lead from the nodes that it
# leaves and enters to the other halves of their hexes, if it passes through those, or else are 0.
TO, COST, KIND, LIMIT, NEAR, FAR = range(STEP := 6)
# Of a gap. It leads TO a node that is HOP hexes off, and is open from the level SILL.
_, SILL, HOP = range(GAP := 3)

# Bits of a node's FLAGS. The unit can BE there; a VTOL there has LANDED. It is NATURAL if
# the hex's terrain counts there.
CAN_BE, ON_ROAD, LANDED, NATURAL, HAZARD = 1, 2, 4, 8, 1 << 15
# Bits of a step's KIND. Every step has one at least: it ENTERS another hex, or else is UNPAVED.
# One across a paved hex is both: it is PAVED, but earns no road bonus.
BACKWARD, ENTERS, WADING, DROP, RIDE, UNPAVED, VERTICAL, PAVED = 1, 2, 4, 8, 16, 32, 64, 128
NO_RUNNING = BACKWARD | WADING
# From TOLL_SHIFT up, a KIND is a mask of the bits of a toll that the step heeds. No unit has the
# MP for a step that is SHUT: one into such a node, or out of it.
TOLL_SHIFT, SHUT = 8, 1 << 15
# Bits of a stance. The unit RISES from prone, DROPS prone at the end, or LIES prone throughout.
# UNLISTED is upright, with only the places wanted, and not the moves.
UPRIGHT, RISES, DROPS, LIES, UNLISTED = 0, 1, 2, 4, 8

MAX_MP, MAX_TONS, ANY_WEIGHT = 10_000, 1_000_000, 2**30
ALTITUDES = 2000  # more than from the lowest level to the highest
STAND_UP_MP = 2
CLOSED = -1  # as the extra MP of a terrain
MOST_OF_A_SIDE, MOST_IN_A_HEX = 2, 4
