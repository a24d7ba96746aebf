"""The result of `study`: the comparisons of many arenas, summed and summarised."""

import collections
import dataclasses
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from arenalos._api.rulesfile import Choice
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._base.sheets import sheet_bytes
from arenalos._base.text import aligned
from arenalos._compare import formats
from arenalos._compare.comparison import Comparison
from arenalos._compare.formats import percent
from arenalos._compare.results import TOTALS, ArenaChange, Spread, StoreyChange, Variant
from arenalos._compare.sentences import sentences
from arenalos._core.traits import TRAITS


@dataclass(frozen=True, kw_only=True, repr=False)
class Study:
    """Variants side by side on many arenas. Print it for the report, or draw it with `plot.study`.

    Attributes:
        total: The counts of all the arenas, summed, so that large ones weigh most. Where a
            variant's `rules` differ among the arenas, it has those of the first.
        spread: For each of `total.variants`, how its effect differs among the arenas.
        arenas: The comparison of each arena, by name. It lists no positions and no examples.
        failures: For each source that is left out, a message that names it.
    """

    total: Comparison
    spread: tuple[Spread, ...]
    arenas: tuple[Comparison, ...]
    failures: dict[str, str]

    @property
    def summary(self) -> tuple[str, ...]:
        """What was found, in plain sentences: a paragraph for each variant."""
        return tuple(sentences(self.total, self.spread, self.arenas, len(self.failures)))

    def to_dict(self) -> dict[str, Any]:
        """The whole study, ready for JSON."""
        return {
            "format": 1,
            "summary": self.summary,
            "total": self.total.to_dict(),
            "spread": [dataclasses.asdict(each) for each in self.spread],
            "arenas": [each.to_dict() for each in self.arenas],
            "failures": self.failures,
        }

    def to_csv(self, path: StrPath) -> None:
        """Write one sheet: the total, its details, the spread, and a row for each arena."""
        check_name(path, ".csv")
        with write_atomically(path) as file:
            file.write(sheet_bytes(study_sheet(self)))

    def __str__(self) -> str:
        unit, title = TRAITS[self.total.grid].distance_unit, self.total._title()
        arenas = [list(_tables(each)) for each in self.spread[1:]]
        report = formats.report(title, self.total.variants, unit, arenas)
        return "\n\n".join([*map(formats.wrapped, self.summary), report])

    def __repr__(self) -> str:
        return f"<Study of {', '.join(each.name for each in self.spread)} on {self.total.arena}>"


def study_sheet(study: Study) -> str:
    """The text of `Study.to_csv`."""
    rows: list[dict[str, Any]] = [
        {"arena": study.total.arena, "variant": each.name, "section": "spread"}
        | {"median": each.median, "gaining": each.gaining, "losing": each.losing}
        for each in study.spread
    ]
    for n, arena in enumerate(study.arenas):
        for variant, spread in zip(arena.variants, study.spread, strict=True):
            names = {"arena": arena.arena, "variant": spread.name, "section": "arena"}
            counts = {key: getattr(variant, key) for key in (*TOTALS, "share", "seconds")}
            rows.append(names | counts | {"pairs": arena.pairs, "net": spread.changes[n]})
    rows += [
        {"arena": name, "section": "failure", "error": why} for name, why in study.failures.items()
    ]
    return formats.sheet([study.total.to_dict()], rows)


def _tables(spread: Spread) -> Iterator[str]:
    """The text tables that show how one variant's effect differs among the arenas."""
    if any(spread.changes):
        figures = min(spread.changes), spread.median, max(spread.changes)
        counts = spread.gaining, spread.losing
        head = "arenas", "gain", "lose", "least", "median", "most"
        yield aligned([head, (len(spread.changes), *counts, *(percent(x, "+") for x in figures))])
    if spread.most_affected:
        rows = [
            (at.arena, percent(at.change, "+"), at.gained, at.lost, at.modified)
            for at in spread.most_affected
        ]
        yield aligned([("most affected", "sight", "gained", "lost", "modified"), *rows])


def study_of(
    found: dict[str, Comparison], chosen: list[Choice], failures: dict[str, str], most: int
) -> Study:
    """The study that sums the comparisons `found` for each source.

    Arenas that share a name are called by their sources instead.
    """
    names = collections.Counter(each.arena for each in found.values())
    arenas = [
        dataclasses.replace(each, arena=source) if names[each.arena] > 1 else each
        for source, each in found.items()
    ]
    arenas.sort(key=lambda each: each.arena)
    pairs = sum(each.pairs for each in arenas)
    variants = tuple(
        _summed([each.variants[n] for each in arenas], choice, pairs)
        for n, choice in enumerate(chosen)
    )
    total = dataclasses.replace(
        arenas[0],
        arena=f"{len(arenas):,} arena{'s' * (len(arenas) > 1)}",
        positions=sum(each.positions for each in arenas),
        pairs=pairs,
        variants=variants,
    )
    return Study(
        total=total,
        spread=tuple(_spread(arenas, n, each.name, most) for n, each in enumerate(variants)),
        arenas=tuple(arenas),
        failures=dict(sorted(failures.items())),
    )


def _summed(variants: Sequence[Variant], choice: Choice, pairs: int) -> Variant:
    """One variant's counts, summed over the arenas, which have `pairs` pairs in all."""
    ranges, storeys = collections.defaultdict(list), collections.defaultdict(list)
    for variant in variants:
        for at in variant.by_range:
            ranges[at.range].append(at)
        for between in variant.by_storey:
            storeys[between.attacker, between.target].append(between)
    totals = {key: sum(getattr(each, key) for each in variants) for key in TOTALS}
    return Variant(
        name=choice.name_among({each.name for each in variants}),
        rules=variants[0].rules,
        share=totals["visible"] / pairs,
        seconds=round(sum(each.seconds for each in variants), 6),
        by_range=tuple(formats.summed(*each) for each in sorted(ranges.items())),
        by_storey=tuple(
            StoreyChange(
                attacker=ends[0],
                target=ends[1],
                gained=sum(each.gained for each in storeys[ends]),
                lost=sum(each.lost for each in storeys[ends]),
            )
            for ends in sorted(storeys, key=lambda ends: [*map(_level, ends)])
        ),
        most_affected=(),
        examples=(),
        **totals,
    )


def _level(storey: str) -> float:
    return -math.inf if storey == "ground" else float(storey.removeprefix("level "))


def _spread(arenas: Sequence[Comparison], number: int, name: str, most: int) -> Spread:
    changes, weights = [], []
    for arena in arenas:
        seen, variant = max(arena.variants[0].visible, 1), arena.variants[number]
        gained, lost = variant.gained, variant.lost
        modified = variant.modifier_up + variant.modifier_down
        changes.append(
            ArenaChange(
                arena=arena.arena,
                change=(gained - lost) / seen,
                gained=gained,
                lost=lost,
                modified=modified,
            )
        )
        weights.append(((gained + lost) / seen, modified / seen))
    order = sorted(range(len(arenas)), key=weights.__getitem__, reverse=True)
    return Spread(
        name=name,
        changes=tuple(each.change for each in changes),
        median=statistics.median(each.change for each in changes),
        gaining=sum(each.change > 0 for each in changes),
        losing=sum(each.change < 0 for each in changes),
        most_affected=tuple(changes[n] for n in order[:most] if any(weights[n])),
    )
