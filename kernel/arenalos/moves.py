"""Moves for a game's AI: where a unit can go, and who sees it there. See docs/moves.md.

>>> import arenalos
>>> from arenalos.moves import Enemy
>>> tank = Enemy("0801", arenalos.Unit(height=1))
>>> moves = arenalos.rank_moves(arenalos.load("factory"), "0107", enemies=[tank])
>>> int(moves.feature("seen")[0])
1
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from arenalos._core.moves import Enemy
from arenalos._core.weapons import WEAPONS, Weapon
from arenalos._hex.moves.arcs import SIDES, firing_arc, side_hit
from arenalos._hex.moves.graph import move_table, movement_graph
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.reachable import reachable
from arenalos._hex.moves.route import SafeRoute, safest_route
from arenalos._hex.sight.kernel.live.shots import Shot, Tracer, shot
from arenalos._hex.tracer import tracer
from arenalos._moves.batch import legal_moves, rank_batch
from arenalos._moves.jitted import sight_table
from arenalos._moves.kernel.lookups import SightTable, cover, distance, modifier, visible
from arenalos._moves.rank import rank_moves
from arenalos._moves.results import Batch, Move, Moves, Shots
from arenalos._moves.values import FEATURES, MODES, WEIGHTS
from arenalos._table.sight.single import (
    TabletopShot,
    TabletopTracer,
    tabletop_shot,
    tabletop_tracer,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "FEATURES", "MODES", "SIDES", "WEAPONS", "WEIGHTS", "Batch", "Enemy", "Move", "MoveTable",
    "Moves", "SafeRoute", "Shot", "Shots", "SightTable", "TabletopShot", "TabletopTracer", "Tracer",
    "Weapon", "cover", "distance", "firing_arc", "legal_moves", "modifier", "move_table",
    "movement_graph", "picture", "rank_batch", "rank_moves", "reachable", "safest_route", "shot",
    "side_hit", "sight_table", "tabletop_shot", "tabletop_tracer", "tracer", "visible",
]  # fmt: skip


def picture(
    moves: Moves, *, storeys: int | Iterable[int] | None = None, area: str | None = None
) -> Figure:
    """Each destination, shaded by its best score, and the best move's path. Needs the `plot` extra.

    The keywords are those of `arenalos.plot`. A large map is cut down to the units and the moves.

    >>> import arenalos
    >>> picture(arenalos.rank_moves(arenalos.load("depot"), "0101")).texts[0].get_text()
    'depot: moves from 0101@0'
    """
    from arenalos._draw.pictures.moves import destinations

    return destinations(moves, storeys, area)
