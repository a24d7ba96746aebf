"""A comparison as text for a terminal, and as a sheet."""

import csv
import io
import itertools
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from arenalos._base.sheets import as_text
from arenalos._base.text import aligned
from arenalos._compare.results import TOTALS, RangeChange, Variant
from arenalos._core.rules.hexes import differ_only_in_movement

_MOST_LINES = 10
_TOTALS = (TOTALS[0], "share", *TOTALS[1:], "seconds")
_COLUMNS = (
    "arena", "variant", "section", "pairs", *_TOTALS, "range", "attacker", "target", "label",
    "changed", "change", "before", "after",
)  # fmt: skip


def report(
    title: str, variants: Sequence[Variant], unit: str, arenas: Sequence[list[str]] | None = None
) -> str:
    """The summary of every variant, then the details of each against the first.

    A study gives what it has to add about the `arenas`, for each variant but the first.
    """
    first, *others = variants
    head = "variant", "visible", "gained", "lost", "cover", "hindrance", "modifier", "seconds"
    rows = [(first.name, f"{first.share:.2%}", *[""] * 5, f"{first.seconds:.4f}")]
    rows += [
        (
            each.name,
            f"{each.share:.2%}",
            f"{each.gained:,}",
            f"{each.lost:,}",
            f"+{each.cover_gained:,} -{each.cover_lost:,}",
            f"+{each.hindrance_up:,} -{each.hindrance_down:,}",
            f"+{each.modifier_up:,} -{each.modifier_down:,}",
            f"{each.seconds:.4f}",
        )
        for each in others
    ]
    blocks = [title, aligned([head, *rows])]
    for each, more in zip(others, arenas or [[] for _ in others], strict=True):
        details = [*_details(each, first.name, unit), *more]
        verdict = "" if details else ": no difference"
        if differ_only_in_movement(first.rules, each.rules) and not details:
            verdict += " in sight. These rules differ only in movement, which is not compared"
        blocks.append(f"{each.name} against {first.name}{verdict}")
        blocks += [textwrap.indent(block, "  ") for block in details]
    return "\n\n".join(blocks)


def bands(by_range: Sequence[RangeChange], most: int) -> dict[str, RangeChange]:
    """The changes at range 0, and in at most `most` even bands of range with names such as "4-6".

    The `range` of a band is the longest in it.
    """
    width, found = max(1, -(-by_range[-1].range // most)), {}
    for band, group in itertools.groupby(by_range, lambda at: -(-at.range // width)):
        last = band * width
        if by_range[-1].visible_before is not None:  # then no pair beyond it counts
            last = min(last, by_range[-1].range)
        first = (band - 1) * width + 1
        found[f"{first}-{last}" if band and first < last else str(last)] = summed(last, [*group])
    return found


def summed(distance: int, changes: Sequence[RangeChange]) -> RangeChange:
    """The sum of several changes, given the range `distance`."""
    seen = [at.visible_before for at in changes if at.visible_before is not None]
    return RangeChange(
        range=distance,
        gained=sum(at.gained for at in changes),
        lost=sum(at.lost for at in changes),
        visible_before=sum(seen) if seen else None,
    )


def percent(share: float | None, sign: str = "") -> str:
    """A share as a percentage, with enough places that only 0 reads as 0.

    >>> [percent(share) for share in (0.1234, 0.0012, 0.00001, 0, None)], percent(0.02, "+")
    (['12.3%', '0.12%', '0.001%', '0%', '-'], '+2.0%')
    """
    if not share:
        return "-" if share is None else "0%"
    places = 1 if abs(share) >= 0.01 else max(2, math.ceil(-math.log10(abs(share) * 100)))
    return f"{share:{sign}.{places}%}"


def wrapped(paragraph: str) -> str:
    """A paragraph wrapped for a terminal, with no hyphenated name split across lines."""
    return textwrap.fill(paragraph, 80, break_long_words=False, break_on_hyphens=False)


def _by_range(by_range: Sequence[RangeChange], unit: str) -> str:
    found, head = bands(by_range, _MOST_LINES).items(), f"range in {unit}"
    if by_range[0].visible_before is None:
        return aligned([(head, "gained", "lost"), *((n, at.gained, at.lost) for n, at in found)])
    rows: list[Sequence[str | int]] = [(head, "visible before", "gained", "share", "lost", "share")]
    for name, at in found:
        gained, lost = (at.gained, percent(at.gained_share)), (at.lost, percent(at.lost_share))
        rows.append((name, at.visible_before or 0, *gained, *lost))
    return aligned(rows)


def _details(variant: Variant, first: str, unit: str) -> Iterator[str]:
    if variant.gained or variant.lost:
        yield _by_range(variant.by_range, unit)

        storeys = [(f"{s.attacker} -> {s.target}", s.gained, s.lost) for s in variant.by_storey]
        if len(storeys) > _MOST_LINES:
            storeys.sort(key=lambda row: -row[1] - row[2])
            rest = storeys[_MOST_LINES - 1 :]
            others = f"{len(rest)} others", sum(r[1] for r in rest), sum(r[2] for r in rest)
            storeys[_MOST_LINES - 1 :] = [others]
        yield aligned([("storeys", "gained", "lost"), *storeys])
    if variant.most_affected:
        rows = [(at.label, at.gained, at.lost, at.changed) for at in variant.most_affected]
        yield aligned([("most affected", "gained", "lost", "changed"), *rows])
    for example in variant.examples:
        both = textwrap.indent(f"{example.before}\n{example.after}", "  ")
        yield f"Example ({example.change}), {first} and then {variant.name}:\n{both}"


def sheet(comparisons: Iterable[dict[str, Any]], more: Iterable[dict[str, Any]] = ()) -> str:
    """CSV for the `to_dict()` of each comparison: the summaries, the details, then `more` rows."""
    summaries, details = [], []
    for comparison in comparisons:
        for variant in comparison["variants"]:
            names = {"arena": comparison["arena"], "variant": variant["name"]}
            totals = {key: variant[key] for key in _TOTALS} | {"pairs": comparison["pairs"]}
            summaries.append(names | {"section": "summary"} | totals)
            details += [names | {"section": kind} | row for kind, row in _sections(variant)]
    text = io.StringIO()
    rows = [*summaries, *details, *more]
    columns = dict.fromkeys([*_COLUMNS, *(key for row in rows for key in row)])
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({key: as_text(x) if isinstance(x, str) else x for key, x in row.items()})
    return text.getvalue()


def _sections(variant: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from (("range", row) for row in variant["by_range"])
    yield from (("storey", row) for row in variant["by_storey"])
    yield from (("position", row) for row in variant["most_affected"])
    for example in variant["examples"]:
        ends = {key: example["before"][key] for key in ("attacker", "target")}
        told = {key: _in_one_line(example[key]) for key in ("before", "after")}
        yield "example", ends | told | {"change": example["change"]}


def _in_one_line(sight: dict[str, Any]) -> str:
    verdict = "no line of sight"
    if sight["visible"]:
        verdict = "visible, {}cover, hindrance {hindrance}, modifier +{modifier}".format(
            "" if sight["cover"] else "no ", **sight
        )
    return " | ".join([verdict, *sight["reasons"]])
