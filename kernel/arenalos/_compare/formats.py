"""A comparison as text for a terminal, and as a sheet."""

import csv
import io
import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from arenalos._base.text import aligned
from arenalos._compare.results import Variant
from arenalos._compare.tally import TOTALS

_MOST_LINES = 10
_TOTALS = (TOTALS[0], "share", *TOTALS[1:], "seconds")
_COLUMNS = (
    "arena", "variant", "section", "pairs", *_TOTALS, "range", "attacker", "target", "label",
    "changed", "change", "before", "after",
)  # fmt: skip
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A formula; a truth value; or digits with no more than a number, a date or a time would add.
_MISREAD = re.compile(
    rf"\s*[=+\-@].*|true|false|(?=.*\d)(?:[^a-z@]|[etz]|[ap]m|(?<![a-z]){_MONTH}(?![a-z]))*",
    re.IGNORECASE | re.DOTALL,
)


def report(title: str, variants: Sequence[Variant], unit: str) -> str:
    """The summary of every variant, then the details of each against the first."""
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
    for each in others:
        details = list(_details(each, first.name, unit))
        blocks.append(f"{each.name} against {first.name}" + ("" if details else ": no difference"))
        blocks += [textwrap.indent(block, "  ") for block in details]
    return "\n\n".join(blocks)


def _details(variant: Variant, first: str, unit: str) -> Iterator[str]:
    if variant.by_range:
        width = max(1, -(-variant.by_range[-1].range // _MOST_LINES))
        bands = []
        for band, group in itertools.groupby(variant.by_range, lambda at: -(-at.range // width)):
            changes, last = list(group), band * width
            name = f"{last - width + 1}-{last}" if band and width > 1 else str(last)
            bands.append((name, sum(at.gained for at in changes), sum(at.lost for at in changes)))
        yield aligned([(f"range in {unit}", "gained", "lost"), *bands])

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


def sheet(comparisons: Iterable[dict[str, Any]]) -> str:
    """CSV for the `to_dict()` of each comparison: the summaries, then the details."""
    summaries, details = [], []
    for comparison in comparisons:
        for variant in comparison["variants"]:
            names = {"arena": comparison["arena"], "variant": variant["name"]}
            totals = {key: variant[key] for key in _TOTALS} | {"pairs": comparison["pairs"]}
            summaries.append(names | {"section": "summary"} | totals)
            details += [names | {"section": kind} | row for kind, row in _sections(variant)]
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in summaries + details:
        writer.writerow({key: _as_text(x) if isinstance(x, str) else x for key, x in row.items()})
    return text.getvalue()


def sheet_bytes(text: str) -> bytes:
    """A sheet for a file. Excel reads more than ASCII as UTF-8 only after a byte order mark."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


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


def _as_text(name: str) -> str:
    """`name`, after an apostrophe if a spreadsheet would take it for anything but text.

    >>> [_as_text(name) for name in ("0105", "=A1", "3-Mar", "0512@4", "16x17-seaport")]
    ["'0105", "'=A1", "'3-Mar", '0512@4', '16x17-seaport']
    """
    return f"'{name}" if _MISREAD.fullmatch(name[:300]) else name
