"""The movement network that the search reads, and the names of its columns."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._core.moves import Array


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

# The entries of `MoveTable.about`: its unit, and the first column and row of its block.
UNIT_KIND, UNIT_HEIGHT, WEST, NORTH = range(4)

# The columns of a mover, which is one state's row. Its FACING counts from 0, or is NONE for all
# six. From OTHERS on are the numbers of the other units (see `units.py`), the enemies first, with
# NONE for no unit.
START, FACING, WALK_MP, JUMP_MP, TONS, OTHERS = range(6)
# The row that describes each other unit has UNIT_KIND, UNIT_HEIGHT and then its WEIGHT in tons. A
# WEIGHT of NONE is not known.
WEIGHT = 2

# The columns of a node. Its POSITION is a unit's number there, or NONE on a roof or a wall that is
# no position. BEARS is the most tons that may land there from a jump. LIFT is the lift that stops
# there, or NONE, and LOAD the tons in that lift.
COLUMN, ROW, HALF, LEVEL, POSITION, BEARS, LIFT, LOAD, FLAGS = range(NODE := 9)
# The columns of a step. It goes TO a node, for a unit of at most LIMIT tons. It may pass through
# the other half of the hex that it leaves, or of the one that it enters. NEAR and FAR are then the
# offsets from its two nodes to those halves, and are otherwise 0.
TO, COST, KIND, LIMIT, NEAR, FAR = range(STEP := 6)
# The columns of a gap, after TO. That node is HOP hexes off, and the gap is open from level SILL.
_, SILL, HOP = range(GAP := 3)

# The bits of a node's FLAGS. The unit CAN_BE there. A VTOL there has LANDED. It is NATURAL if the
# hex's terrain counts there. A jump goes no farther than a node INDOORS, and starts from none where
# the unit is SUBMERGED.
CAN_BE, ON_ROAD, LANDED, NATURAL, INDOORS, SUBMERGED, HAZARD = 1, 2, 4, 8, 16, 32, 1 << 15
# The bits of a step's KIND. Every step ENTERS another hex or is UNPAVED, so barring all bits bars
# all steps. One from half to half of a paved hex, or along too poor a road, is both PAVED and
# UNPAVED: it pays for no terrain, but earns no road bonus.
BACKWARD, ENTERS, WADING, DROP, RIDE, UNPAVED, VERTICAL, PAVED = 1, 2, 4, 8, 16, 32, 64, 128
NO_RUNNING = BACKWARD | WADING
# A node's toll is the MP for its woods and rough ground, plus SHUT if those close it. No unit has
# so many MP, so none steps into or out of such a node. From bit TOLL_SHIFT up, a step's KIND is a
# mask of the bits of a toll that it pays: on a road, for one, it pays none.
TOLL_SHIFT, SHUT = 8, 1 << 15
# The bits of a search's stance. The unit RISES from prone, DROPS prone at the end, or LIES prone
# throughout. UNLISTED is upright, with only the places wanted, and not the moves.
UPRIGHT, RISES, DROPS, LIES, UNLISTED = 0, 1, 2, 4, 8

MAX_MP, MAX_TONS, ANY_WEIGHT = 10_000, 1_000_000, 2**30
ALTITUDES = 2000  # more than from the lowest level to the highest
MOST_NODES = 20_000  # of a network that is built whole for one unit's sake
STAND_UP_MP = 2
USUAL_TONS, INFANTRY_TONS = 50, 3
CLOSED = -1  # in place of the extra MP of a terrain that the unit cannot enter
MOST_OF_A_SIDE, MOST_IN_A_HEX = 2, 4
