"""The picture of a unit's destinations, each shaded by the best score that ends there."""

from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure

from arenalos._base.errors import ArenaError
from arenalos._draw import looks
from arenalos._draw.canvas.paint import graded
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.games import map_of
from arenalos._moves.results import Moves, count_in_words, search_of

_UNIT = looks.ATTACKER._replace(name="the unit")
_ENEMY = looks.TARGET._replace(name="enemy")
_FRIEND = looks.TARGET._replace(name="friend", edge=_UNIT.face)
_BEYOND = looks.HIDDEN._replace(name="out of reach", face="#e3e5e9")
_BEST = looks.ATTACKER._replace(name="best move", face=looks.INK)
_PATH = looks.LINE._replace(name="its path", edge=looks.VERMILION)
_FACINGS = "north", "north-east", "south-east", "south", "south-west", "north-west"


def destinations(moves: Moves, storeys: int | Iterable[int] | None, area: str | None) -> Figure:
    """Draw ranked moves, with the unit, its friends and enemies, and the best move's path."""
    if not isinstance(moves, Moves) or not moves:
        raise ArenaError(f"expected one or more moves from arenalos.rank_moves, not {moves!r}")
    search, best = search_of(moves), moves[int(moves.scores.argmax())]
    arena, on_grid = search.arena, moves.positions >= 0
    scores = np.full(len(arena.coordinates), np.nan)
    np.fmax.at(scores, moves.positions[on_grid], moves.scores[on_grid])
    marked = [search.start, best.label, *search.enemies]
    top = TopView(map_of(arena, area), storeys)
    if area is None:
        top.framing = top.map.framing_around(moves.positions[on_grid].tolist(), marked)

    how = f"for {best.cost:.3g} inches"
    if best.facing:
        how = f"facing {_FACINGS[best.facing - 1]}, for {best.cost} MP"
    subtitle = (
        f"{count_in_words(moves)}. The best, with a score of {best.score:.2f}: {best.mode} "
        f"{'at' if best.mode == 'stand' else 'to'} {best.label}, {how}."
    )
    beyond = [(_BEYOND, np.isnan(scores))]
    paint = graded(scores, "best score of a move that ends there", ramp="cool", classes=beyond)
    sheet = top.draw(f"{arena.name}: moves from {search.start}", subtitle, paint, marked)
    top.route(best.path, _PATH)
    for number, enemy in enumerate(search.enemies, 1):
        top.mark(enemy, _ENEMY, str(number))
    for friend in search.friends:
        top.mark(friend, _FRIEND, "F")
    top.mark(search.start, _UNIT, "U")
    if best.label != search.start:
        top.mark(best.label, _BEST, "B")
    return sheet.finish()
