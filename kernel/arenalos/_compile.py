"""Compiling every kernel ahead, by asking each kind of question once on a small arena.

Only public functions are called, so the kernels get exactly the types that real work gives them.
"""

import tempfile

import numpy as np

from arenalos import events, moves, plot
from arenalos._api.among import field_of_view, sight_among
from arenalos._api.games import checked_query
from arenalos._api.load import load
from arenalos._api.sight import line_of_sight, los_matrix
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import write_matrix
from arenalos._compare.compare import compare
from arenalos._core.query import checked_progress
from arenalos._hex.model.arena import HexArena
from arenalos._hex.readers.arrays import from_arrays
from arenalos._moves.combatant import Combatant
from arenalos._moves.match import Match
from arenalos._table.model.table import Table
from arenalos._table.moves.charge import charge


def compile_kernels(*, progress: Progress | None = None) -> None:
    """Compile every kernel now and cache it on disk, so that no later call or process has to.

    Use it when building an image, or before starting workers. Kernels that are already cached are
    only loaded. `progress` is told (steps done, steps in all).
    """
    report = checked_progress(progress) or (lambda done, total: None)
    for done, step in enumerate(STEPS):
        report(done, len(STEPS))
        step()
    report(len(STEPS), len(STEPS))


def _sight_among_storeys() -> None:
    # A walk through voxels, a sloping line, and a walk that needs the sweep first.
    for rules in "two-segment", "diagram", "dead-zones":
        los_matrix(load("factory"), rules=rules)


def _sight_on_a_table() -> None:
    table = _table()
    los_matrix(table)
    line_of_sight(table, 0, 1)
    compare(table, "true-sight", shares=True)
    moves.tabletop_shot(moves.tabletop_tracer(table), (2.0, 2.0, 0.0), (9.0, 2.0, 0.0))


def _sight_on_boards() -> None:
    for height in 1, 500:  # in narrow lanes, and in wide ones
        los_matrix(_hills(height))
    compare(_hills(), "diagram", shares=True)
    field_of_view(_hills(), [0])
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(_hills(), f"{folder}/near.npz", max_range=2)


def _reasons_for_a_page() -> None:
    plot.page(load("depot"), rules="two-segment")


def _moves_on_a_table() -> None:
    _rank(_table())
    charge(_table(), 0, 5)


def _moves_on_hexes() -> None:
    factory = load("factory")
    _rank(factory)
    moves.rank_moves(factory, 0, longer_paths=True)
    hills = _hills()
    for at in range(3):  # enough states that they come to share a matrix
        moves.rank_moves(events.place_smoke(hills, at).arena, 0, enemies=[5])
    Match(checked_query(hills), [[Combatant()]] * 2, turns=1).play(0, 0, 1)


def _live_games() -> None:
    """`sight_among` on hexes, and what a user's jitted code calls."""
    smoky = events.place_smoke(load("factory"), 0).arena
    sight_among(smoky, [0, 1])
    for jitted in (moves.firing_arc, moves.side_hit):
        jitted(smoky, 0, 1, 1)
        jitted(moves.tracer(smoky), 0, 1, 1)
    moves.shot(moves.tracer(smoky), 0, 1)
    sight, nobody = moves.sight_table(smoky), np.empty(0, np.int64)
    for look_up in (moves.visible, moves.cover, moves.modifier, moves.distance):
        look_up(sight, 0, 1)
    moves.reachable(moves.move_table(smoky), 0, 1, 1, 0, 50, nobody, nobody)


STEPS = (
    _sight_among_storeys,
    _sight_on_a_table,
    _moves_on_a_table,
    _sight_on_boards,
    _moves_on_hexes,
    _live_games,
    _reasons_for_a_page,
)
"""Each stands alone, so that `arenalos compile` can share them out. The first two hold the kernels
that the others use too."""


def _hills(height: int = 1) -> HexArena:
    return from_arrays(height * np.eye(8, dtype=int), water=2 * np.eye(8, k=1, dtype=int))


def _table() -> Table:
    return load("tournament", grid_step=4)


def _rank(arena: HexArena | Table) -> None:
    for anticipate in (False, True, False):  # the first traces its shots; the last has a matrix
        ranked = moves.rank_moves(arena, 0, enemies=[5], anticipate=anticipate)
        ranked.feature("seen")
