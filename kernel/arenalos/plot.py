"""Pictures of arenas and of sight, for hexes and for tables. They need the `plot` extra.

Each function returns a matplotlib `Figure`: call its `savefig`, or end a notebook's cell with it.
None uses pyplot, changes matplotlib's settings or needs a screen.

The pictures from above have a panel for each storey, and share two keywords:

    storeys: The panels to draw, counted from 0 for the ground. By default all, up to 12.
    area: On hexes, the block to show, such as "0101-2020". Sight is still traced on the whole map.

`attacker`, `target`, `rules`, `threads` and `progress` are those of `los_matrix`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from arenalos._base.threads import Progress
    from arenalos._hex.model.arena import HexArena
    from arenalos._rules.hexes import Rules, Unit
    from arenalos._rules.tables import Model, TableRules
    from arenalos._table.model.table import Table

__all__ = ["arena", "difference", "exposure", "line", "view"]


def arena(
    arena: HexArena | Table,
    *,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
) -> Figure:
    """The arena itself: its terrain, walls and fixtures, with a legend of what is there.

    >>> import arenalos
    >>> figure = arenalos.plot.arena(arenalos.load("factory"), storeys=[1, 2])
    >>> [panel.get_title("left") for panel in figure.axes]
    ['Storey 1, level 4', 'Storey 2, level 8 (roof at 12)']
    """
    from arenalos._plot import words
    from arenalos._plot.maps import Maps

    return Maps(arena, storeys, area).draw(arena.name, words.extent(arena)).finish()


def view(
    arena: HexArena | Table,
    origin: Any,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
) -> Figure:
    """What an attacker at `origin` sees, with cover and hindrance.

    >>> import arenalos
    >>> arenalos.plot.view(arenalos.load("factory"), "0610@8").texts[0].get_text()
    'factory: what 0610@8 sees'
    """
    from arenalos._plot import answers
    from arenalos._plot.maps import Maps

    options = {"attacker": attacker, "target": target, "rules": rules}
    return answers.view(Maps(arena, storeys, area), arena, origin, options)


def exposure(
    arena: HexArena | Table,
    *,
    origins: Any = None,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Figure:
    """A heat map of the share of `origins` that see each position, in bounded memory.

    `origins` is a list of positions, or the name of a table's zone. By default it is all positions.

    >>> import arenalos
    >>> figure = arenalos.plot.exposure(arenalos.load("depot"), origins=["0101", "1210"])
    >>> figure.axes[-1].get_title("left")
    'share of the 2 chosen positions that see it'
    """
    from arenalos._plot import answers
    from arenalos._plot.maps import Maps

    options = {"attacker": attacker, "target": target, "rules": rules, "threads": threads}
    return answers.exposure(Maps(arena, storeys, area), arena, origins, options, progress)


def difference(
    arena: HexArena | Table,
    first: str | Rules | TableRules,
    second: str | Rules | TableRules,
    *,
    origin: Any = None,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Figure:
    """Where two variants of the rules differ, in sight, cover, hindrance or modifier.

    Each position is shaded by the number of attackers whose answer for it changes. With `origin`
    there is one attacker, and the colours say what changes.

    >>> import arenalos
    >>> figure = arenalos.plot.difference(arenalos.load("depot"), "two-segment", "geometric")
    >>> figure.texts[0].get_text()
    'depot: two-segment against geometric'
    """
    from arenalos._plot import answers
    from arenalos._plot.maps import Maps

    options = {"attacker": attacker, "target": target, "threads": threads}
    maps = Maps(arena, storeys, area)
    return answers.difference(maps, arena, (first, second), origin, options, progress)


def line(
    arena: HexArena | Table,
    origin: Any,
    to: Any,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | None = None,
) -> Figure:
    """One line of sight from the side and from above: its segments, what blocked it, and why.

    >>> import arenalos
    >>> arenalos.plot.line(arenalos.load("factory"), "0610@8", "0512@4").texts[0].get_text()
    'factory: 0610@8 to 0512@4'
    """
    from arenalos._plot import lines

    return lines.line(arena, origin, to, {"attacker": attacker, "target": target, "rules": rules})
