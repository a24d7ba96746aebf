"""Compiling every kernel ahead, by asking each kind of question once on a small arena.

Only public functions are called, so the kernels get exactly the types that real work gives them.
"""

from collections.abc import Callable

import numpy as np

from arenalos import events, moves
from arenalos._api.among import sight_among
from arenalos._api.load import load
from arenalos._api.sight import line_of_sight, los_matrix
from arenalos._base.threads import Progress
from arenalos._compare.compare import compare
from arenalos._core.query import checked_progress
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.events.smoke import place_smoke
from arenalos._hex.readers.arrays import from_arrays
from arenalos._table.model.table import Table


def compile_kernels(*, progress: Progress | None = None) -> None:
    """Compile every kernel now and cache it on disk, so that no later call or process has to.

    Use it when building an image, or before starting workers. Kernels that are already cached are
    only loaded. `progress` is told (steps done, steps in all).
    """
    report = checked_progress(progress) or (lambda done, total: None)
    storeyed, table = load("factory"), load("tournament", grid_step=4)
    steps: list[Callable[[], object]] = [
        lambda: line_of_sight(storeyed, 0, 1),
        lambda: los_matrix(storeyed),
        lambda: los_matrix(_hills()),
        lambda: los_matrix(_hills(500)),  # in wider lanes
        lambda: los_matrix(table),
        lambda: compare(_hills(), "diagram", shares=True),
        lambda: compare(table, "true-sight", shares=True),
        lambda: line_of_sight(table, 0, 1),
        lambda: _rank(storeyed),
        lambda: moves.rank_moves(storeyed, 0, longer_paths=True),
        _rank_in_smoke,
        lambda: _rank(table),
        lambda: _look_up(storeyed),
        lambda: _play(storeyed),
    ]
    for done, step in enumerate(steps):
        report(done, len(steps))
        step()
    report(len(steps), len(steps))


def _hills(height: int = 1) -> HexArena:
    return from_arrays(height * np.eye(8, dtype=int), water=2 * np.eye(8, k=1, dtype=int))


def _rank(arena: HexArena | Table) -> None:
    for anticipate in (False, True, False):  # the first traces its shots; the last has a matrix
        ranked = moves.rank_moves(arena, 0, enemies=[5], anticipate=anticipate)
        ranked.feature("seen")


def _rank_in_smoke() -> None:
    """Enough states that they come to share a matrix."""
    arena = _hills()
    for at in range(3):
        moves.rank_moves(events.place_smoke(arena, at).arena, 0, enemies=[5])


def _look_up(arena: HexArena) -> None:
    """What a user's jitted code calls."""
    sight, nobody = moves.sight_table(arena), np.empty(0, np.int64)
    for look_up in (moves.visible, moves.cover, moves.modifier, moves.distance):
        look_up(sight, 0, 1)
    moves.reachable(moves.move_table(arena), 0, 1, 1, 0, 50, nobody, nobody)


def _play(arena: HexArena) -> None:
    smoky = place_smoke(arena, 0).arena
    sight_among(smoky, [0, 1])
    moves.shot(moves.tracer(smoky), 0, 1)
