"""Pictures of arenas and of sight, for hexes and for tables. All but `page` need the `plot` extra.

A picture is a matplotlib `Figure`: call its `savefig`, or end a notebook's cell with it.
None uses pyplot, changes matplotlib's settings or needs a screen.

The pictures from above have a panel for each storey, and share two keywords:

    storeys: The panels to draw, counted from 0 for the ground. By default all, up to 12.
    area: On hexes, the block to show, such as "0101-2020". Sight is still traced on the whole map.

`attacker`, `target`, `rules`, `threads` and `progress` are those of `los_matrix`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack, overload

from arenalos._api.games import checked_query, game_of
from arenalos._draw.page.page import Page, make_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from arenalos._base.threads import Progress
    from arenalos._compare.compare import Variants
    from arenalos._compare.totals import Study
    from arenalos._core.keywords import (
        DifferenceKeywords,
        ExposureKeywords,
        SightKeywords,
        ViewKeywords,
    )
    from arenalos._core.positions import HexPosition, HexSelection, Position, Selection
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._draw.canvas.top_view import TopView
    from arenalos._hex.model.arena import HexArena
    from arenalos._playout.result import Playout
    from arenalos._table.model.table import Table

__all__ = [
    "Page", "arena", "difference", "exposure", "fighting", "line", "page", "playout", "setup",
    "study", "view",
]  # fmt: skip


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
    top, game = _top_view(arena, storeys, area), game_of(arena)
    size = f"{arena.size[0]:g} by {arena.size[1]:g} {game.traits.distance_unit}"
    return top.draw(arena.name, f"{size}, {game.count(arena):,} positions.").finish()


def setup(table: Table) -> Figure:
    """A set-up sheet: a numbered map, with each piece's height and distances from the edges.

    >>> import arenalos
    >>> arenalos.plot.setup(arenalos.load("tournament")).texts[0].get_text()
    'tournament: set-up'
    """
    from arenalos._table.model.table import checked_table

    checked = checked_table(table)

    from arenalos._draw.tables.setup import whole

    return whole(checked)


@overload
def view(
    arena: HexArena, origin: HexPosition, **keywords: Unpack[ViewKeywords[Rules, Unit, str | None]]
) -> Figure: ...
@overload
def view(
    arena: Table, origin: Position, **keywords: Unpack[ViewKeywords[TableRules, Model, None]]
) -> Figure: ...
def view(
    arena: HexArena | Table,
    origin: Position,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
) -> Figure:
    """What an attacker at `origin` sees, with cover and hindrance.

    >>> import arenalos
    >>> arenalos.plot.view(arenalos.load("factory"), "0610@8").texts[0].get_text()
    'factory: what 0610@8 sees'
    """
    from arenalos._draw.pictures import answers

    query = checked_query(arena, attacker=attacker, target=target).under(rules)
    return answers.view(_top_view(arena, storeys, area), query, origin)


@overload
def exposure(
    arena: HexArena, **keywords: Unpack[ExposureKeywords[Rules, Unit, HexSelection, str | None]]
) -> Figure: ...
@overload
def exposure(
    arena: Table, **keywords: Unpack[ExposureKeywords[TableRules, Model, Selection, None]]
) -> Figure: ...
def exposure(
    arena: HexArena | Table,
    *,
    origins: Selection | None = None,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Figure:
    """A heat map of the share of `origins` that see each position, in bounded memory.

    `origins` is as the `rows` of `los_matrix`, or the name of a table's zone. By default it is all.

    >>> import arenalos
    >>> figure = arenalos.plot.exposure(arenalos.load("depot"), origins=["0101", "1210"])
    >>> figure.axes[-1].get_title("left")
    'share of the 2 chosen positions that see it'
    """
    from arenalos._draw.pictures import answers

    query = checked_query(
        arena, attacker=attacker, target=target, threads=threads, progress=progress
    ).under(rules)
    return answers.exposure(_top_view(arena, storeys, area), query, origins)


@overload
def difference(
    arena: HexArena,
    first: str | Rules | RuleFunction,
    second: str | Rules | RuleFunction,
    **keywords: Unpack[DifferenceKeywords[Unit, HexPosition, str | None]],
) -> Figure: ...
@overload
def difference(
    arena: Table,
    first: str | TableRules | RuleFunction,
    second: str | TableRules | RuleFunction,
    **keywords: Unpack[DifferenceKeywords[Model, Position, None]],
) -> Figure: ...
def difference(
    arena: HexArena | Table,
    first: str | Rules | TableRules | RuleFunction,
    second: str | Rules | TableRules | RuleFunction,
    *,
    origin: Position | None = None,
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
    from arenalos._draw.pictures import answers

    old, new = (
        checked_query(
            arena, attacker=attacker, target=target, threads=threads, progress=progress
        ).under(rules)
        for rules in (first, second)
    )
    return answers.difference(_top_view(arena, storeys, area), old, new, origin)


@overload
def line(
    arena: HexArena,
    origin: HexPosition,
    to: HexPosition,
    **keywords: Unpack[SightKeywords[Rules, Unit]],
) -> Figure: ...
@overload
def line(
    arena: Table,
    origin: Position,
    to: Position,
    **keywords: Unpack[SightKeywords[TableRules, Model]],
) -> Figure: ...
def line(
    arena: HexArena | Table,
    origin: Position,
    to: Position,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
) -> Figure:
    """One line of sight from the side and from above: its segments, what blocked it, and why.

    >>> import arenalos
    >>> arenalos.plot.line(arenalos.load("factory"), "0610@8", "0512@4").texts[0].get_text()
    'factory: 0610@8 to 0512@4'
    """
    from arenalos._draw.pictures import lines

    query = checked_query(arena, attacker=attacker, target=target).under(rules)
    return lines.line(query, origin, to)


def page(
    arena: HexArena | Table,
    *,
    rules: Variants[Rules | TableRules] = None,
    attackers: Unit | Model | Iterable[Unit | Model] | None = None,
    targets: Unit | Model | Iterable[Unit | Model] | None = None,
    storeys: int | Iterable[int] | None = None,
    area: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Page:
    """A map to click on, with every answer in it. Call its `save`, or end a cell with it.

    Its menus offer each of `rules`, `attackers` and `targets`. `rules` are as for `compare`. By
    default they are the arena's own, and on a small arena every other variant too.

    Its address holds the view, with the keys `from`, `to`, `rules`, `attacker`, `target`, `show`,
    `origins`, `versus`, `versus-attacker`, `versus-target`, `storey` and `zoom`. The commands that
    it shows say ARENA in place of the arena's file.

    >>> import arenalos
    >>> arenalos.plot.page(arenalos.load("depot"), rules=["two-segment", "diagram"]).html[:15]
    '<!doctype html>'
    """
    units = {"attackers": attackers, "targets": targets}
    return make_page(arena, threads, progress, rules=rules, storeys=storeys, area=area, **units)


def study(found: Study) -> Figure:
    """What `arenalos.study` found: each variant's effect by range, and on each arena.

    >>> import arenalos
    >>> arenalos.plot.study(arenalos.study("depot", "diagram")).texts[0].get_text()
    '1 arena: sight against two-segment'
    """
    from arenalos._draw.pictures.study import chart

    return chart(found)


def playout(played: Playout) -> Figure:
    """What `arenalos.playout` found: each variant's change in each measure, with its interval.

    >>> import arenalos
    >>> arenalos.plot.playout(arenalos.playout("depot", games=4)).axes[1].get_title("left")
    'Firing range, hexes'
    """
    from arenalos._draw.pictures.playout import chart

    return chart(played)


def fighting(
    played: Playout, *, storeys: int | Iterable[int] | None = None, area: str | None = None
) -> Figure:
    """Where the units of a playout on one arena fired from and fell, under each variant.

    By default it shows the ground, and the storeys on which either happened.

    >>> import arenalos
    >>> arenalos.plot.fighting(arenalos.playout("depot", games=4)).texts[0].get_text()
    'depot: where units fired from and fell'
    """
    from arenalos._draw.pictures import playout

    return playout.fighting(played, storeys, area)


def _top_view(
    arena: HexArena | Table, storeys: int | Iterable[int] | None, area: str | None
) -> TopView:
    """The panels of a picture from above, with the arena and both keywords checked."""
    from arenalos._draw.canvas.top_view import TopView
    from arenalos._draw.games import map_of

    return TopView(map_of(arena, area), storeys)
