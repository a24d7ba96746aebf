"""The functions for moves on a table, as the packages above the games take them."""

from arenalos._moves.kernel.lookups import SightTable
from arenalos._moves.ranker import GameQuery, Ranker, Turn, run_by_run
from arenalos._moves.results import Moves
from arenalos._moves.sight import whole_matrix
from arenalos._table.game import TABLES
from arenalos._table.model.table import Table
from arenalos._table.moves.batch import rank_batch, read_points
from arenalos._table.moves.rank import rank_on_table


def _rank(table: Table, turn: Turn) -> Moves:
    return rank_on_table(turn.query(TABLES, table), turn)


def _sight_table(query: GameQuery) -> SightTable:
    return SightTable(*whole_matrix(query), query.arena.coordinates.copy(), on_hexes=False)


RANKER = Ranker(_rank, run_by_run(rank_batch), _sight_table, read_points=read_points)
