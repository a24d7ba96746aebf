"""Comparing variants, or two states, of one arena."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, Unpack, overload

import numpy as np

from arenalos._api.games import checked_query, game_of
from arenalos._api.rulesfile import variants
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.files import StrPath
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import checked_form
from arenalos._compare.comparison import Comparison
from arenalos._compare.games import footing_of
from arenalos._compare.results import Example, Variant
from arenalos._core.arena import Arena
from arenalos._core.blocks import BLOCK_PAIRS
from arenalos._core.positions import Indices
from arenalos._core.query import Query, checked_unit
from arenalos._core.rules.custom import RuleFunction
from arenalos._core.rules.either import AnyUnit

if TYPE_CHECKING:
    from arenalos._core.keywords import CompareKeywords
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

R = TypeVar("R", bound="Rules | TableRules")
_Variant: TypeAlias = StrPath | R | RuleFunction
Variants: TypeAlias = _Variant[R] | Iterable[_Variant[R]] | Mapping[str, _Variant[R]] | None
"""One variant, several, or a dict from names of your own to variants."""


class Case(NamedTuple):
    """One of the things compared: an arena under one set of rules, at these positions."""

    name: str
    query: Query
    indices: Indices


class Counting(NamedTuple):
    """Which pairs to count, and in what detail. `checked_counting` makes one."""

    max_range: float | None
    standable_by: AnyUnit | None
    shares: bool
    most_affected: int
    examples: int
    block_pairs: int = BLOCK_PAIRS


def checked_counting(
    max_range: float | None,
    standable_by: AnyUnit | None,
    shares: object,
    most_affected: object,
    examples: object,
) -> Counting:
    """Check the keywords of `compare`, but for `standable_by`, which needs the arena."""
    return Counting(
        checked_form(False, max_range).max_range,
        standable_by,
        flag("shares", shares) or max_range is not None,
        whole_number("most_affected", most_affected, 0, 10**9),
        whole_number("examples", examples, 0, 1000),
    )


@overload
def compare(
    arena: HexArena,
    rules: Variants[Rules] = None,
    *,
    after: HexArena | None = None,
    **keywords: Unpack[CompareKeywords[Unit]],
) -> Comparison[Rules, Unit]: ...
@overload
def compare(
    arena: Table,
    rules: Variants[TableRules] = None,
    *,
    after: Table | None = None,
    **keywords: Unpack[CompareKeywords[Model]],
) -> Comparison[TableRules, Model]: ...
def compare(
    arena: HexArena | Table,
    rules: Variants[Rules | TableRules] = None,
    *,
    after: HexArena | Table | None = None,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    max_range: float | None = None,
    standable_by: Unit | Model | None = None,
    shares: bool = False,
    most_affected: int = 5,
    examples: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare rule variants with the first of them, over every pair of an arena's positions.

    Memory stays bounded however large the arena is, but for the matrix that a function returns.

    Args:
        rules: Names, rules values, functions and paths of rules files, or a dict from names of
            your own to variants. A single one is compared with the arena's own. The default is
            every variant.
        after: Another state of the arena, to compare with `arena` instead. Only the labels that
            both have are compared, under one set of rules.
        attacker, target, threads, progress: As for `los_matrix`.
        max_range: Count only pairs this near, in hexes or inches. It implies `shares`.
        standable_by: Count only the positions where this unit can stand, under the first rules.
        shares: Also count the first variant's sight by range, to give each change as a share.
        most_affected: How many positions to list for each variant.
        examples: How many pairs to explain for each kind of change.

    >>> import arenalos
    >>> found = arenalos.compare(arenalos.load("factory"), ["two-segment", "total-warfare"])
    >>> own, floorless = found.variants
    >>> floorless.gained > 0, floorless.visible == own.visible + floorless.gained - floorless.lost
    (True, True)
    >>> floorless.examples[0].before.visible, floorless.examples[0].after.visible
    (False, True)
    """
    counting = checked_counting(max_range, standable_by, shares, most_affected, examples)
    query = checked_query(
        arena, attacker=attacker, target=target, threads=threads, progress=progress
    )
    cases = checked_cases(query._replace(progress=None), rules, after)
    return compare_cases(standable(cases, standable_by), counting, query.progress)


def checked_cases(query: Query, rules: object, after: Arena | None) -> list[Case]:
    """What `compare` would trace. It raises for bad input, and traces nothing."""
    arena, count = query.arena, query.game.count(query.arena)
    if not count:
        raise ArenaError(f"{arena.name} has no positions to compare")
    if after is None:
        named = variants(arena, rules)
        if len(named) == 1 and named[0][1] != arena.rules:
            named.insert(0, (arena.rules.name, arena.rules))
        return [Case(name, query.under(each), np.arange(count)) for name, each in named]

    if game_of(after) is not query.game or after.size != arena.size:
        raise ArenaError(f"{after.name} is not a state of {arena.name}: its grid or size differs")
    (_, shared), *others = variants(arena, arena.rules if rules is None else rules)
    if others:
        raise ArenaError(
            "two states of an arena are compared under one set of rules: name only one"
        )
    _, earlier, later = np.intersect1d(arena.labels, after.labels, return_indices=True)
    if not len(earlier):
        raise ArenaError(f"{arena.name} and {after.name} have no position in common")
    order = np.argsort(earlier)
    return [
        Case("before", query.under(shared), earlier[order]),
        Case("after", query._replace(arena=after).under(shared), later[order]),
    ]


def standable(cases: list[Case], unit: object) -> list[Case]:
    """The cases, at only those positions where `unit`, if given, can stand in every state."""
    if unit is None:
        return cases
    first = cases[0].query
    unit = checked_unit(first.game, "standable_by", unit)
    states = [cases[0], *(case for case in cases if case.query.arena is not first.arena)]
    masks = [
        footing_of(each.query.arena).can_stand(unit, first.rules)[each.indices] for each in states
    ]
    if not (kept := np.logical_and.reduce(masks)).any():
        raise ArenaError(f"{first.arena.name} has no position where that unit can stand")
    return [case._replace(indices=case.indices[kept]) for case in cases]


def compare_cases(cases: list[Case], counting: Counting, progress: Progress | None) -> Comparison:
    """Trace the cases, and say how each differs from the first."""
    from arenalos._compare.tracing import count_cases

    first, traced = cases[0].query, [(case.query, case.indices) for case in cases]
    baseline, tallies, times = count_cases(
        traced,
        counting.max_range,
        counting.shares,
        counting.examples,
        counting.block_pairs,
        progress,
    )

    def example(query: Query, change: str, row: int, column: int) -> Example:
        ends = baseline.label(row), baseline.label(column)
        return Example(change=change, before=first.sight(*ends), after=query.sight(*ends))

    found = tuple(
        Variant(
            name=case.name,
            rules=case.query.variant,
            share=(totals := tally.totals())["visible"] / max(baseline.pairs, 1),
            seconds=round(seconds, 6),
            by_range=tally.by_range(),
            by_storey=tally.by_storey(),
            most_affected=tally.most_affected(counting.most_affected),
            examples=tuple(example(case.query, *pair) for pair in tally.closest()),
            **totals,
        )
        for case, tally, seconds in zip(cases, tallies, times, strict=True)
    )
    return Comparison(
        arena=first.arena.name,
        grid=first.arena.grid,
        attacker=first.attacker,
        target=first.target,
        positions=len(baseline.indices),
        pairs=baseline.pairs,
        variants=found,
        max_range=counting.max_range,
        standable_by=counting.standable_by,
    )
