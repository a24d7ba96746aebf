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
PLACE, HEADING, MODE = range(3)
STAND, WALK, RUN, JUMP = range(4)

# The two ways of a shot. Each answer is a cell with the whole modifier for its count.
OUT, IN = range(2)
KNOWN = 1 << 15

(
    SEEN, SEEN_BY, RANGE, MODIFIER, COVER, MODIFIER_AGAINST, COVER_AGAINST, HEIGHT, THREATS,
    EXPOSURE, AHEAD, BEHIND, SPENT, RAN, JUMPED, FEATURE_COUNT,
) = range(16)  # fmt: skip
