"""The functions for moves on hexes, as the packages above the games take them."""

import functools
from collections.abc import Callable

import numpy as np

from arenalos._core.rules.hexes import Unit
from arenalos._hex.model.arena import layout_of
from arenalos._hex.moves.batch import rank_batch_on_hexes
from arenalos._hex.moves.rank import rank_on_hexes
from arenalos._hex.moves.units import count_numbers, number_of
from arenalos._moves.kernel.lookups import SightTable
from arenalos._moves.ranker import GameQuery, Ranker
from arenalos._moves.sight import whole_matrix


def _sight_table(query: GameQuery) -> SightTable:
    column, row, _, level = layout_of(query.arena).positions.T
    points = np.column_stack([column, 2 * row + column % 2, level]).astype(np.float64, order="C")
    return SightTable(*whole_matrix(query), points, on_hexes=True)


def _numbering(query: GameQuery, unit: Unit) -> tuple[Callable[[str], int], int]:
    return functools.partial(number_of, query.arena, unit), count_numbers(query.arena, unit)


RANKER = Ranker(
    rank_on_hexes, rank_batch_on_hexes, _sight_table, _numbering, knows_prone=True, facings=6
)
