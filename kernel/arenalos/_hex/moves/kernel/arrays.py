"""The movement network that the search reads, and the names of its columns."""

from __future__ import annotations

from typing import NamedTuple

from arenalos._ranking.kernel.arrays import Array


class MoveTable(NamedTuple):
    """A hex arena as movement sees it. Get one from `move_table`; its fields may change.

    A node is a span of open air in one hex or half, from a surface up to the next. Nodes are in
    matrix order, and each position is the foot of one.
    """

    nodes: Array  # int32 [node, COLUMN...]
    first_node: Array  # int32 [column, row], with one more row for the column's end
    steps: Array  # int32 [step, TO...]: all that a walk can do but turn
    first_step: Array  # int32 [6 * node + facing], with facings from 0
    gaps: Array  # int32 [gap, TO...]: the ways from air to air
    first_gap: Array  # int32 [node]
    node_of: Array  # int32 [position]


# Of a node. BEARS is the most tons that may land there, and LOAD the tons in its LIFT.
COLUMN, ROW, LEVEL, POSITION, BEARS, LIFT, LOAD = range(NODE := 7)
# Of a step. It goes TO a node, for at most LIMIT tons. NEAR and FAR lead from the nodes that it
# leaves and enters to the other halves of their hexes, if it passes through those, or else are 0.
TO, COST, KIND, LIMIT, NEAR, FAR = range(STEP := 6)
# Of a gap. It leads TO a node that is HOP hexes off, and is open from the level SILL.
_, SILL, HOP = range(GAP := 3)

# Bits of a step's KIND.
BACKWARD, WATER, DROP, RIDE = 1, 2, 4, 8
NO_RUNNING = BACKWARD | WATER

MAX_MP, MAX_TONS, ANY_WEIGHT = 10_000, 1_000_000, 2**30
