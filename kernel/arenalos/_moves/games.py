"""Each game's side of moves."""

import functools

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._core.arena import Game
from arenalos._core.moves import Movement
from arenalos._hex.moves.states import HEX_MOVEMENT


@functools.cache
def movement_of(game: Game) -> Movement:
    """The functions that survey a game's moves."""
    if game.traits.grid == "hex":
        return HEX_MOVEMENT
    from arenalos._table.moves.states import TABLE_MOVEMENT  # it imports Shapely

    return TABLE_MOVEMENT


def hex_flag(game: Game, name: str, value: object) -> bool:
    """A checked flag that may be set only on hexes."""
    is_set = flag(name, value)
    if is_set and not movement_of(game).on_hexes:
        raise ArenaError(f"{name} means nothing {game.traits.where}: it is for hexes")
    return is_set
