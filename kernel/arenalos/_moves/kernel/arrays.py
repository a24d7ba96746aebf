"""The names of the columns in the arrays that the scoring kernel reads."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


NONE = -1
EVERY = 1 << 62  # as the number of moves to keep
MAX_UNITS = 1000  # enemies, or friends

# Of a mover. A FACING of NONE is all six. From OTHERS on are the other units' positions, or NONE.
START, FACING, WALK_MP, JUMP_MP, TONS, OTHERS = range(6)
# Of a move. PLACE counts through the destinations.
PLACE, HEADING, MODE, TRAITS = range(MOVE := 4)
STAND, WALK, RUN, JUMP = range(4)
# The bit at which each field of TRAITS starts, in the order of their features, and their end.
TRAIT_BITS = 0, 14, 16, 19, 20, 21, 31
HEXES_BIT, ATTACKER_BIT, TARGET_BIT, HAZARD_BIT, PRONE_BIT, ALTITUDE_BIT, _ = TRAIT_BITS

# The two ways of a shot. Each answer is a cell with the whole modifier for its count.
OUT, IN = range(2)
KNOWN = 1 << 15

(
    SEEN, SEEN_BY, RANGE, MODIFIER, COVER, MODIFIER_AGAINST, COVER_AGAINST, HEIGHT, THREATS,
    EXPOSURE, AHEAD, BEHIND, SPENT, RAN, JUMPED,
) = range(15)  # fmt: skip
MOVED, ATTACKER_MODIFIER, TARGET_MODIFIER, HAZARD, PRONE, ALTITUDE, FEATURE_COUNT = range(15, 22)
