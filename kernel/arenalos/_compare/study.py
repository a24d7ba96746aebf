"""Comparing variants over many arenas."""

from __future__ import annotations

import dataclasses
import functools
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arenalos._api.games import GAMES, checked_query
from arenalos._api.rulesfile import OWN, Choice, choices, resolved
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath
from arenalos._base.threads import Progress
from arenalos._bulk.inputs import Source, checked_loading, find_sources, load_source, reusable
from arenalos._bulk.tasks import Workers, source_name
from arenalos._compare.compare import Case, Counting, checked_counting, compare_cases, standable
from arenalos._compare.comparison import Comparison
from arenalos._compare.totals import Study, study_of
from arenalos._core.arena import Game
from arenalos._core.query import checked_unit
from arenalos._core.rules.custom import function_name, is_function
from arenalos._core.rules.either import AnyUnit
from arenalos._core.traits import TRAITS

if TYPE_CHECKING:
    from arenalos._compare.compare import Variants
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table


class _Options(NamedTuple):
    """What is wanted of every arena."""

    variants: dict[str, list[Choice]]  # for each game that the rules and units suit
    attacker: AnyUnit | None
    target: AnyUnit | None
    counting: Counting
    loading: dict[str, Any]


def study(
    sources: StrPath | HexArena | Table | Iterable[StrPath | HexArena | Table],
    rules: Variants[Rules | TableRules] = None,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    max_range: float | None = None,
    standable_by: Unit | Model | None = None,
    most_affected: int = 5,
    interiors: bool = False,
    grid_step: float | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Study:
    """Compare rule variants with the first of them, over many arenas of one game.

    An arena that fails is listed in the result, and the rest go on. If all fail, it raises.

    Args:
        sources: Files, folders of them, built-in names and arenas.
        rules, attacker, target, max_range, standable_by: As for `compare`.
        most_affected: How many arenas to list for each variant.
        interiors, grid_step, threads, executor, progress: As for `precompute`.

    >>> found = study(["factory", "depot"], ["two-segment", "total-warfare"], max_range=21)
    >>> found.total.variants[1].visible == sum(each.variants[1].visible for each in found.arenas)
    True
    >>> found.spread[1].gaining, found.spread[1].losing
    (2, 0)
    """
    workers, rules = Workers(threads, executor, progress), reusable(rules)
    counting = checked_counting(max_range, standable_by, True, most_affected, 0)
    given = [] if rules is None else choices(rules, TRAITS.values())
    check_sendable(given, executor)
    units = {"the attacker": attacker, "the target": target, "standable_by": standable_by}
    options = _Options(
        {game.traits.grid: _variants(game, given) for game in _games(given, units)},
        attacker,
        target,
        counting._replace(most_affected=0),
        checked_loading(interiors, grid_step),
    )
    failures: dict[str, str] = {}
    arenas = find_sources(sources, failures, rules)
    results: dict[int, list[Comparison]] = {}
    failures |= workers.run(functools.partial(_compare, options), arenas, results.__setitem__)

    found = {source_name(arenas, n): each for n in sorted(results) for each in results[n]}
    if not found:
        raise all_failed(failures)
    grid = max(GAMES, key=[each.grid for each in found.values()].count)
    for name in [name for name, each in found.items() if each.grid != grid]:
        failures[name] = f"{name}: {_left_out(found.pop(name).grid, grid)}"
    chosen = options.variants[grid]
    if len(given) < 2:
        chosen = _without_repeats(chosen, found)
    return study_of(found, chosen, failures, counting.most_affected)


def all_failed(failures: dict[str, str]) -> ArenaError:
    """The error for a run in which no arena gave a result."""
    first, *others = sorted(failures.values())
    return ArenaError(first + (f". The other {len(others):,} failed too" if others else ""))


def check_sendable(given: list[Choice], executor: Executor | None) -> None:
    """Refuse a function that a pool of processes cannot pickle. Dask can send any function."""
    for choice in given if isinstance(executor, ProcessPoolExecutor) else ():
        if is_function(choice.base):
            try:
                pickle.dumps(choice.base)
            except Exception as error:
                raise ArenaError(
                    f"the function {function_name(choice.base)} cannot be sent to another process "
                    f"({error}). Define it at the top level of a module"
                ) from None


def _games(given: list[Choice], units: dict[str, AnyUnit | None]) -> list[Game]:
    """The games that all the rules and units suit. If there is none, it raises."""
    games = [game for game in GAMES.values() if all(choice.suits(game.traits) for choice in given)]
    if not games:
        raise ArenaError("a study is of one game, and these rules are for hexes and for tables")
    for what, unit in units.items():
        games = [game for game in games if isinstance(unit, game.traits.unit_type | None)] or games
        checked_unit(games[0], what, unit)
    return games


def _variants(game: Game, given: list[Choice]) -> list[Choice]:
    """The variants to compare, the first of which the rest are compared with.

    A single variant, or by default every one, is compared with each arena's own rules.
    """
    if len(given) > 1:
        return given
    return [OWN, *(given or [Choice(name, rules) for name, rules in game.traits.variants.items()])]


def _without_repeats(chosen: list[Choice], found: dict[str, Comparison]) -> list[Choice]:
    """`chosen` without any variant that equals every arena's own rules. `found` loses it too."""
    kept = [
        n
        for n in range(len(chosen))
        if not n or any(each.variants[n].rules != each.variants[0].rules for each in found.values())
    ]
    for name, each in found.items():
        found[name] = dataclasses.replace(each, variants=tuple(each.variants[n] for n in kept))
    return [chosen[n] for n in kept]


def _left_out(grid: str, wanted: str) -> str:
    return f"is played {TRAITS[grid].where}, and this study is of play {TRAITS[wanted].where}"


def _compare(
    options: _Options, source: Source, threads: int, progress: Progress | None
) -> Iterator[Comparison]:
    """The task for one arena."""
    arena, _ = load_source(source, options.loading)
    if arena.grid not in options.variants:
        raise ArenaError(_left_out(arena.grid, next(iter(options.variants))))
    query = checked_query(arena, attacker=options.attacker, target=options.target, threads=threads)
    if not len(every := np.arange(query.game.count(arena))):
        raise ArenaError("has no positions to compare")
    named = resolved(arena, options.variants[arena.grid])
    cases = [Case(name, query.under(rules), every) for name, rules in named]
    yield compare_cases(standable(cases, options.counting.standable_by), options.counting, progress)
