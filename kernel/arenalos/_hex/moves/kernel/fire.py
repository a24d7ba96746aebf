"""The number that a shot needs, and the damage that it may be expected to do.

Each function takes numbers or arrays, in Python or in a kernel.

A ranking does not go through a unit's weapons for each move. It reads the expected damage of them
all from the unit's part of a *damage table*, which is float32 [range, arc, base - LEAST_BASE]. The
*base* is what every weapon needs before its own range counts: see `base_of`. The parts of several
units lie end to end, after a row of zeros for the shots that cannot be made.
"""

from typing import Any

import numpy as np

from arenalos._core.moves import ATTACKING, DODGING, LYING
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arcs import FRONT, REAR
from arenalos._jit.decorators import inline

# The columns of a weapon. Its MOUNT is an index into `weapons.ARCS`.
DAMAGE, SHORT, MEDIUM, LONG, MINIMUM, MOUNT = range(WEAPON := 6)
FORWARD, REARWARD, TURRET = range(3)
# The columns of a unit's arms: its FIRST_ROW in the damage table, how many ROWS it has there, and
# how many degrees each way its front side reaches.
FIRST_ROW, ROWS, FRONT_SIDE = range(3)

ANY_ARC = 4  # the arc of a shot from a unit whose facing is not known: every weapon bears
MISSES = 13  # a number that 2d6 cannot reach
REAR_FACTOR = 1.5  # it stands in for thinner armour
LEAST_BASE = -6  # gunnery 0, against an immobile target that lies in the next hex
ARC_SIZE = MISSES - LEAST_BASE + 1
ROW_SIZE = (ANY_ARC + 1) * ARC_SIZE

_ROLLS = np.add.outer(np.arange(1, 7), np.arange(1, 7)).ravel()
_WAYS = (np.arange(MISSES + 1)[:, None] <= _ROLLS).sum(axis=1)


@inline
def ways_to_roll(needs: Any) -> Any:
    """How many of the 36 rolls of 2d6 are `needs` or more."""
    return _WAYS[np.minimum(np.maximum(needs, 0), MISSES)]


@inline
def prone_modifier(hexes: Any) -> Any:
    """What a prone target adds at a range: -2 from the next hex or its own, and otherwise 1."""
    return 1 - 3 * (hexes <= 1)


@inline
def base_of(attacker: Any, target: Any, terrain: Any, hexes: Any) -> Any:
    """The gunnery, the two moves and the terrain of a shot between two fighters."""
    return attacker[ATTACKING] + target[DODGING] + terrain + target[LYING] * prone_modifier(hexes)


@inline
def needs_of(weapon: Any, kind: Any, hexes: Any, arc: Any, base: Any) -> Any:
    """The least roll that hits with a weapon of a unit of that kind, or MISSES."""
    mount, forward = weapon[MOUNT], (arc == FRONT) | (kind == net.MECH) & (arc != REAR)
    bears = (mount == FORWARD) & (forward | (kind == net.INFANTRY)) | (arc == ANY_ARC)
    bears = bears | (mount == REARWARD) & (arc == REAR) | (mount == TURRET)
    fires = bears & (hexes <= weapon[LONG]) & ((hexes > 0) | (kind == net.INFANTRY))
    minimum = np.int64(weapon[MINIMUM])
    close = (minimum - hexes + 1) * ((hexes <= minimum) & (minimum > 0))
    needs = base + 2 * (hexes > weapon[SHORT]) + 2 * (hexes > weapon[MEDIUM]) + close
    return MISSES - fires * np.maximum(MISSES - needs, 0)


@inline
def side_factor(side: Any) -> Any:
    """What the damage to a side is multiplied by."""
    return 1 + (REAR_FACTOR - 1) * (side == REAR)


@inline
def row_of(arms: Any, seen: Any, hexes: Any) -> Any:
    """Where the row for a unit's shots at a range begins in the flat damage table."""
    return (arms[FIRST_ROW] + hexes) * ROW_SIZE * (seen * (hexes < arms[ROWS]))


@inline
def entry_of(arc: Any, base: Any) -> Any:
    """Where a shot's expected damage is within its row."""
    return arc * ARC_SIZE + np.minimum(base, MISSES) - LEAST_BASE
