"""Tracing an arena under several rules, block by block."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, Unpack, overload

import numpy as np

from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.threads import Progress
from arenalos._compare.comparison import Comparison
from arenalos._compare.results import Example, Variant
from arenalos._compare.rulesfile import variants
from arenalos._compare.tally import Compared, Tally
from arenalos._core.arena import Arena
from arenalos._core.blocks import part_of, trace_blocks
from arenalos._core.positions import Indices
from arenalos._core.query import Query
from arenalos._games import checked_query, game_of
from arenalos._io.files import StrPath
from arenalos._matrix.matrix import Matrix

if TYPE_CHECKING:
    from arenalos._core.keywords import CompareKeywords
    from arenalos._hex.model.arena import HexArena
    from arenalos._rules.hexes import Rules, Unit
    from arenalos._rules.tables import Model, TableRules
    from arenalos._table.model.table import Table

R = TypeVar("R")
Variants: TypeAlias = StrPath | R | Iterable[StrPath | R] | Mapping[str, str | R] | None

_BLOCK_PAIRS = 48 << 20  # two blocks are held at once, at one byte a pair


class Case(NamedTuple):
    """One of the things compared: an arena under one set of rules, at these positions."""

    name: str
    query: Query
    indices: Indices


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
    most_affected: int = 5,
    examples: int = 1,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare rule variants with the first of them, over every pair of an arena's positions.

    Memory stays bounded however large the arena is.

    Args:
        rules: Names, rules values and paths of rules files, or a dict from names of your own to
            variants. A single one is compared with the arena's own. The default is every variant.
        after: Another state of the arena, to compare with `arena` instead. Only the labels that
            both have are compared, under one set of rules.
        attacker, target, threads, progress: As for `los_matrix`.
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
    most_affected = whole_number("most_affected", most_affected, 0, 10**9)
    examples = whole_number("examples", examples, 0, 1000)
    query = checked_query(
        arena, attacker=attacker, target=target, threads=threads, progress=progress
    )
    cases = checked_cases(query._replace(progress=None), rules, after)
    return compare_cases(cases, most_affected, examples, query.progress)


def checked_cases(query: Query, rules: object, after: Arena | None) -> list[Case]:
    """What `compare` would trace. It raises for bad input, and traces nothing."""
    arena, count = query.arena, query.game.count(query.arena)
    if not count:
        raise ArenaError(f"{arena.name} has no positions to compare")
    if after is None:
        named = variants(arena, rules)
        if len(named) == 1 and named[0][1] != arena.rules:
            named.insert(0, (arena.rules.name, arena.rules))
        return [Case(name, query._replace(rules=each), np.arange(count)) for name, each in named]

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
        Case("before", query._replace(rules=shared), earlier[order]),
        Case("after", query._replace(arena=after, rules=shared), later[order]),
    ]


def compare_cases(
    cases: list[Case], most_affected: int, examples: int, progress: Progress | None
) -> Comparison:
    """Trace the cases side by side, and count how each differs from the first."""
    first = cases[0].query
    compared, count = Compared(first, cases[0].indices), len(cases[0].indices)
    tallies = [Tally(compared, examples) for _ in cases]
    tracers = [_TimedBlocks(case) for case in cases]
    start = 0
    while start < count:
        baseline = next(tracers[0])
        stop = start + baseline.shape[0]
        report = part_of(progress, start * len(cases), stop * len(cases), count * len(cases))
        for number, (tracer, tally) in enumerate(zip(tracers, tallies, strict=True)):
            tally.add(start, baseline, next(tracer) if number else baseline)
            if report is not None:
                report(number + 1, len(cases))
        del baseline  # before the next is traced
        start = stop

    def example(query: Query, change: str, row: int, column: int) -> Example:
        ends = compared.label(row), compared.label(column)
        return Example(change=change, before=first.sight(*ends), after=query.sight(*ends))

    found = tuple(
        Variant(
            name=case.name,
            rules=case.query.rules,
            share=tally.totals["visible"] / count**2,
            seconds=round(tracer.seconds, 6),
            by_range=tally.by_range(),
            by_storey=tally.by_storey(),
            most_affected=tally.most_affected(most_affected),
            examples=tuple(
                example(case.query, change, row, column)
                for change, closest in tally.closest.items()
                for _, row, column in closest
            ),
            **tally.totals,
        )
        for case, tracer, tally in zip(cases, tracers, tallies, strict=True)
    )
    return Comparison(
        arena=first.arena.name,
        grid=first.arena.grid,
        attacker=first.attacker,
        target=first.target,
        positions=count,
        pairs=count**2,
        variants=found,
    )


class _TimedBlocks(Iterator[Matrix]):
    """A case's matrix in blocks of rows, and the seconds spent on tracing them."""

    def __init__(self, case: Case) -> None:
        positions = case.query.positions("positions", case.indices)
        # A first call may compile its kernels or load them, which is not the variant's time.
        next(trace_blocks(case.query, positions, positions, _BLOCK_PAIRS))
        self._blocks = trace_blocks(case.query, positions, positions, _BLOCK_PAIRS)
        self.seconds = 0.0

    def __next__(self) -> Matrix:
        began = time.perf_counter()
        block = next(self._blocks)
        self.seconds += time.perf_counter() - began
        return block
