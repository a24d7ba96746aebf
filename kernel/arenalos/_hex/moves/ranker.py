"""The functions for moves on hexes, as the packages above the games take them."""

from arenalos._hex.moves.batch import rank_batch_on_hexes
from arenalos._hex.moves.rank import rank_on_hexes
from arenalos._hex.moves.sight import points
from arenalos._ranking.kernel.lookups import SightTable
from arenalos._ranking.ranker import GameQuery, Ranker
from arenalos._ranking.sight import whole_matrix


def _sight_table(query: GameQuery) -> SightTable:
    return SightTable(*whole_matrix(query), points(query.arena), on_hexes=True)


RANKER = Ranker(rank_on_hexes, rank_batch_on_hexes, _sight_table)
