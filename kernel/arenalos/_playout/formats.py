"""A playout in sentences, as text for a terminal, and as a sheet."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from arenalos._base.sheets import as_text
from arenalos._base.text import aligned
from arenalos._playout.estimates import Estimate
from arenalos._playout.measures import MEASURES, Measure
from arenalos._playout.variant import PlayedVariant

NOTE = (
    "Brackets hold 95% intervals, and changes of shares are in points. A star marks a change that "
    "is too large for chance, even given how many were looked at."
)
_COLUMNS = (
    "arena", "variant", "section", "measure", "value", "low", "high", "change", "change_low",
    "change_high", "clear", "error",
)  # fmt: skip


def findings(variants: Sequence[PlayedVariant]) -> Iterator[str]:
    """A sentence or two on each variant but the first, or on the first if it is alone."""
    first, *others = variants
    if not others:
        wins = MEASURES["win_rate"], first.estimates["win_rate"]
        fire = f"at a mean range of {first.mean_range:.1f} hexes" if first.shots else "with no shot"
        yield (
            f"Under {first.name} the first side wins {with_interval(*wins)} of games, which last "
            f"{first.mean_turns:.1f} turns, {fire}."
        )
    for each in others:
        yield _finding(first, each)
    if silent := [each.name for each in variants if not each.shots]:
        yield f"No shot is fired under {_listed(silent)}: the sides never meet, or are unarmed."


def _finding(first: PlayedVariant, variant: PlayedVariant) -> str:
    opening = f"Against {first.name}, {variant.name}"
    if not variant.games_changed:
        return f"{opening} makes no clear difference: every game goes the same way."
    if not variant.clear:
        change = with_interval(MEASURES["win_rate"], variant.changes["win_rate"], "+")
        return f"{opening} makes no clear difference. The win rate moves by {change} points."
    said = []
    for key in variant.clear:
        measure, before, after = MEASURES[key], getattr(first, key), getattr(variant, key)
        verb, ends = "raises" if after > before else "lowers", map(measure.spelt, (before, after))
        said.append(f"{verb} {measure.phrase} from {' to '.join(ends)} {measure.unit}".strip())
    rest = " It does not clearly change who wins." * ("win_rate" not in variant.clear)
    return f"{opening} {_listed(said)}.{rest}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def with_interval(measure: Measure, estimate: Estimate, sign: str = "") -> str:
    """An estimate as text. With the `sign` "+" it is a change.

    >>> with_interval(MEASURES["mean_range"], Estimate(0.5, -0.1, 1.1), "+")
    '+0.50 (-0.10 to +1.10)'
    """
    return f"{measure.spelt(estimate.value, sign)} {_interval(measure, estimate, sign)}"


def _interval(measure: Measure, estimate: Estimate, sign: str = "") -> str:
    """The brackets of an estimate. An end of a change that would read as 0 gets another place."""
    ends, zero = (estimate.low, estimate.high), measure.spelt(0, "+")
    finer = any(end and measure.spelt(end, sign) == zero for end in ends)
    return "({} to {})".format(*(measure.spelt(end, sign, finer) for end in ends))


def table(variant: PlayedVariant) -> str:
    """One variant's counts of games, and a row for each measure."""
    head = f"{variant.name}: {variant.wins:,} won, {variant.draws:,} drawn, {variant.losses:,} lost"
    if variant.changes:
        head += f"; {variant.games_changed:,} changed"
    rows = []
    for key, measure in MEASURES.items():
        own, change = variant.estimates[key], variant.changes.get(key)
        row = [f"  {titled(measure)}", measure.spelt(own.value), _interval(measure, own)]
        if change is not None:
            row += [measure.spelt(change.value, "+"), _interval(measure, change, "+")]
            row.append("*" * (key in variant.clear))
        rows.append(row)
    return "\n".join([head, *map(str.rstrip, aligned(rows).splitlines())])


def titled(measure: Measure) -> str:
    """A measure's title, with its unit."""
    return f"{measure.title}, {measure.unit}" if measure.unit else measure.title


def by_arena(arenas: Sequence[tuple[str, Sequence[PlayedVariant]]], number: int) -> str:
    """The win rate, range and length on each arena under one variant, with their changes."""
    keys = "win_rate", "mean_range", "mean_turns"
    rows = [["  arena", "wins", "range", "turns"]]
    for name, variants in arenas:
        cells = [MEASURES[key].spelt(getattr(variants[number], key)) for key in keys]
        if changes := variants[number].changes:
            cells = [
                f"{cell} {MEASURES[key].spelt(changes[key].value, '+'):>6}"
                for cell, key in zip(cells, keys, strict=True)
            ]
        rows.append([f"  {name}", *cells])
    return aligned(rows)


def sheet(playout: dict[str, Any]) -> str:
    """CSV for a playout's `to_dict()`: a row for each variant and measure, in all and by arena."""
    parts = [("total", playout)] + [("arena", each) for each in playout["arenas"]]
    rows = [
        {"arena": part["arena"], "variant": variant["name"], "section": section} | row
        for section, part in parts[: None if len(parts) > 2 else 1]
        for variant in part["variants"]
        for row in _rows(variant)
    ]
    failures = playout["failures"].items()
    rows += [{"arena": name, "section": "failure", "error": why} for name, why in failures]
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({key: as_text(x) if isinstance(x, str) else x for key, x in row.items()})
    return text.getvalue()


def _rows(variant: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key in MEASURES:
        row = {"measure": key} | variant["estimates"][key]
        if change := variant["changes"].get(key):
            row |= {"change": change["value"], "clear": key in variant["clear"]}
            row |= {"change_low": change["low"], "change_high": change["high"]}
        yield row
    for key in "wins", "draws", "losses", "shots", "games_changed":
        yield {"measure": key, "value": variant[key]}
