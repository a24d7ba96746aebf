"""Tracing an arena under several rules, block by block."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import arenalos
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.threads import Progress
from arenalos._compare.comparison import Comparison
from arenalos._compare.results import Example, Variant
from arenalos._compare.rulesfile import AnyRules, variants
from arenalos._compare.tally import Indices, Positions, Tally
from arenalos._io.files import StrPath
from arenalos._matrix.matrix import Matrix

if TYPE_CHECKING:
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

_Given = StrPath | AnyRules
_BLOCK_PAIRS = 48 << 20  # two blocks are held at once, at one byte a pair


@dataclass
class _Side:
    """An arena under one set of rules. `chosen` is the positions compared, unless all are."""

    name: str
    arena: Any
    rules: AnyRules
    chosen: Indices | None = None
    seconds: float = 0.0

    def trace(self, start: int, stop: int, options: dict[str, Any]) -> Matrix:
        rows: Any = None if self.chosen is None else self.chosen[start:stop]
        if rows is None and stop - start < len(self.arena.coordinates):
            rows = range(start, stop)

        def work() -> Matrix:
            return arenalos.los_matrix(
                self.arena, rules=self.rules, rows=rows, columns=self.chosen, **options
            )

        if start == 0:
            work()  # It may compile its kernels or load them, which is not the variant's time.
        began = time.perf_counter()
        matrix = work()
        self.seconds += time.perf_counter() - began
        return matrix


def compare(
    arena: HexArena | Table,
    rules: _Given | Iterable[_Given] | Mapping[str, str | AnyRules] | None = None,
    *,
    after: HexArena | Table | None = None,
    attacker: Any = None,
    target: Any = None,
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
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r}")
    sides = plan(arena, rules, after)
    first = sides[0]
    chosen = np.arange(len(arena.coordinates)) if first.chosen is None else first.chosen
    positions, count = Positions(arena, chosen), len(chosen)
    tallies = [Tally(positions, examples) for _ in sides]
    units = {"attacker": attacker, "target": target}
    step = max(1, _BLOCK_PAIRS // count)
    starts = range(0, count, step)
    for block, start in enumerate(starts):
        stop = min(count, start + step)
        baseline = first.trace(start, stop, units | {"threads": threads})
        units = {"attacker": baseline.attacker, "target": baseline.target}
        for number, (side, tally) in enumerate(zip(sides, tallies, strict=True)):
            other = side.trace(start, stop, units | {"threads": threads}) if number else baseline
            tally.add(start, baseline, other)
            del other  # before the next is traced
            if progress is not None:
                progress(block * len(sides) + number + 1, len(starts) * len(sides))
        del baseline

    def explained(side: _Side, row: int, column: int) -> Any:
        ends = positions.label(row), positions.label(column)
        return arenalos.line_of_sight(side.arena, *ends, rules=side.rules, **units)

    found = tuple(
        Variant(
            name=side.name,
            rules=side.rules,
            share=tally.totals["visible"] / count**2,
            seconds=round(side.seconds, 6),
            by_range=tally.by_range(),
            by_storey=tally.by_storey(),
            most_affected=tally.most_affected(most_affected),
            examples=tuple(
                Example(change=change, before=explained(first, *at), after=explained(side, *at))
                for change, closest in tally.closest.items()
                for _, *at in closest
            ),
            **tally.totals,
        )
        for side, tally in zip(sides, tallies, strict=True)
    )
    return Comparison(
        arena=arena.name, grid=arena.grid, positions=count, pairs=count**2, variants=found, **units
    )


def plan(arena: Any, rules: object, after: Any = None) -> list[_Side]:
    """What `compare` would trace. It raises for bad input, and traces nothing."""
    for given in [arena] if after is None else [arena, after]:
        if getattr(given, "grid", None) not in ("hex", "table") or not hasattr(given, "labels"):
            raise ArenaError(f"expected one arena from arenalos.load, not {given!r}")
    if not len(arena.coordinates):
        raise ArenaError(f"{arena.name} has no positions to compare")
    named = variants(arena.rules, rules if rules is not None or after is None else arena.rules)
    if after is None:
        if len(named) == 1 and named[0][1] != arena.rules:
            named.insert(0, (arena.rules.name, arena.rules))
        return [_Side(name, arena, each) for name, each in named]
    if len(named) > 1:
        raise ArenaError(
            "two states of an arena are compared under one set of rules: name only one"
        )
    if (after.grid, after.size) != (arena.grid, arena.size):
        raise ArenaError(f"{after.name} is not a state of {arena.name}: its grid or size differs")
    _, mine, theirs = np.intersect1d(arena.labels, after.labels, return_indices=True)
    if not len(mine):
        raise ArenaError(f"{arena.name} and {after.name} have no position in common")
    order, shared = np.argsort(mine), named[0][1]
    return [
        _Side("before", arena, shared, mine[order]),
        _Side("after", after, shared, theirs[order]),
    ]
