"""The functions for moves on a table, as the packages above the games take them."""

from typing import Any

import numpy as np

from arenalos._io.toml import located
from arenalos._ranking.kernel.arrays import NONE, Array
from arenalos._ranking.kernel.lookups import SightTable
from arenalos._ranking.ranker import GameQuery, Ranker, Turn, Turns, run_by_run
from arenalos._ranking.results import Moves
from arenalos._ranking.sight import whole_matrix
from arenalos._ranking.values import Enemy
from arenalos._table.game import TABLES
from arenalos._table.model.table import Table
from arenalos._table.moves.rank import rank_on_table


def _rank(table: Table, turn: Turn) -> Moves:
    return rank_on_table(turn.query(TABLES, table), turn)


def _rank_batch(query: GameQuery, turns: Turns) -> list[tuple[Array, ...]]:
    """Each state is a block of its own."""
    blocks: list[tuple[Array, ...]] = []
    for n, start in enumerate(turns.at.tolist()):
        placed = zip(turns.enemies[n].tolist(), turns.enemy_units, strict=True)
        enemies = [Enemy(at, model) for at, model in placed if at != NONE]
        friends = [at for at in turns.friends[n].tolist() if at != NONE]
        numbers: dict[str, Any] = {
            name: None if each is None else each.item(n) for name, each in turns.numbers.items()
        }
        shared = query.attacker, query.rules, turns.weights, turns.anticipate
        turn = Turn(start, enemies, friends, *shared, **numbers)
        with located(f"state {n}"):
            moves = rank_on_table(query, turn)[: turns.top]
        arrays = moves.positions, moves.facings, moves.modes, moves.costs
        blocks.append((np.array([len(moves)]), *arrays, moves.scores.copy(), moves.features))
    return blocks


def _sight_table(query: GameQuery) -> SightTable:
    return SightTable(*whole_matrix(query), query.arena.coordinates.copy(), on_hexes=False)


RANKER = Ranker(_rank, run_by_run(_rank_batch), _sight_table)
