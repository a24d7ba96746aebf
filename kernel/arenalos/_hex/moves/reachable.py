"""`reachable`, which Python and a user's own `@njit` code can both call."""

import reprlib
from typing import Any

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from arenalos._base.checks import plain
from arenalos._base.errors import ArenaError
from arenalos._core.moves import NONE
from arenalos._hex.moves.kernel import reachable as jitted
from arenalos._hex.moves.kernel.arrays import MoveTable


def reachable(
    table: MoveTable,
    at: int,
    facing: int,
    walk: int,
    jump: int,
    tons: int,
    enemies: NDArray[np.integer[Any]],
    friends: NDArray[np.integer[Any]],
) -> NDArray[np.int64]:
    """A unit's moves, unranked: rows of position, facing, mode, cost, the hexes moved, and the
    attacker's and the target's modifier.

    `enemies` and `friends` are arrays of indices, in which -1 is no unit. So is a masked entry,
    in a call from Python: Numba knows no masks. `move_table` has an example.
    """
    others = _indices("enemies", enemies), _indices("friends", friends)
    return jitted.reachable(table, at, facing, walk, jump, tons, *others)


@overload(reachable, strict=False)  # type: ignore[untyped-decorator]
def _from_jitted_code(
    table: Any, at: Any, facing: Any, walk: Any, jump: Any, tons: Any, enemies: Any, friends: Any
) -> Any:
    return lambda table, at, facing, walk, jump, tons, enemies, friends: jitted.reachable(
        table, at, facing, walk, jump, tons, enemies, friends
    )


def _indices(what: str, given: Any) -> NDArray[np.int64]:
    found = np.ma.asarray(given)
    if found.ndim != 1 or (found.size and found.dtype.kind not in "iu"):
        raise ArenaError(f"{what} must be an array of indices, not {reprlib.repr(given)}")
    return plain(found.astype(np.int64), NONE)
