"""`arenalos compare`."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Any

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.event_options import apply_events, event_options
from arenalos._compare import formats
from arenalos._compare.compare import Case, checked_cases, compare_cases
from arenalos._compare.comparison import Comparison
from arenalos._compare.rulesfile import is_file
from arenalos._core.blocks import part_of
from arenalos._games import checked_query
from arenalos._io.files import check_name, write_atomically
from arenalos._io.toml import located


class _Command(click.Command):
    """`--rules` takes every word up to the next option, which click has no way to say."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-") and option != "--":
                option = word.partition("=")[0]
            elif option == "--rules" and spelt[-1] != "--rules":
                spelt.append("--rules")
            spelt.append(word)
        return super().parse_args(ctx, spelt)


@click.command("compare", cls=_Command)
@click.argument("arenas", metavar="ARENA...", nargs=-1)
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES...",
    help="Variants (diagram, or diagram,blocking_points=4) and .toml rules files. The rest are "
    "compared with the first, and a single one with the arena's own.  [default: every variant]",
)
@click.option("--after", metavar="ARENA", help="Compare with this state of the arena instead.")
@options.unit_options
@click.option(
    "--most-affected",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="Positions to list for each variant.",
)
@click.option(
    "--examples",
    type=click.IntRange(0, 1000),
    default=1,
    show_default=True,
    metavar="N",
    help="Pairs to explain for each kind of change.",
)
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("-o", "--output", metavar="FILE", help="Write to a .txt, .json or .csv file.")
@options.threads_option
@options.loading_options
@event_options
def command(
    arenas: tuple[str, ...],
    rules: tuple[str, ...],
    after: str | None,
    attacker: str | None,
    target: str | None,
    as_json: bool,
    as_csv: bool,
    output: str | None,
    most_affected: int,
    examples: int,
    threads: int | None,
    interiors: bool,
    grid_step: float | None,
    **events: Any,
) -> None:
    """Compare rule variants, on each ARENA in turn.

    \b
      arenalos compare factory --rules two-segment solid-floors geometric
      arenalos compare *.board --rules total-warfare my-rules.toml -o variants.csv

    With --after, events apply to that arena alone, so this shows what an event changes:

    \b
      arenalos compare factory --after factory --fire 0909@8 --wind 5
    """
    if not arenas:
        raise ArenaError("name at least one ARENA, before --rules: that takes every word after it")
    if output is not None:
        options.check_output(output, *arenas, *rules, *filter(None, [after]))
    suffix = _suffix(as_json, as_csv, output)

    def read_cases(source: str) -> list[Case]:
        arena, later = arenalos.load(source, interiors=interiors, grid_step=grid_step), None
        if after is not None:
            later = arenalos.load(after, interiors=interiors, grid_step=grid_step)
            later = apply_events(later, events)
        with located(source):
            arena = arena if later is not None else apply_events(arena, events)
            chosen = [each if is_file(each) else options.read_rules(arena, each) for each in rules]
            units = options.read_sight(arena, attacker, target, None)
            query = checked_query(arena, threads=threads, **units)
            return checked_cases(query, chosen or None, later)

    waiting = [read_cases(source) for source in arenas]  # All is checked before any is traced.
    names = [cases[0].query.arena.name for cases in waiting]
    found: list[Comparison] = []
    with options.long_work("Comparing") as progress:
        for done, source in enumerate(arenas):
            part = part_of(progress, done * 100, (done + 1) * 100, len(arenas) * 100)
            # Taking it off the list frees the arena, and what it has cached, once it is done.
            result = compare_cases(waiting.pop(0), most_affected, examples, part)
            ambiguous = names.count(result.arena) > 1
            found.append(dataclasses.replace(result, arena=source) if ambiguous else result)
    _write(found, suffix, output)


def _suffix(as_json: bool, as_csv: bool, output: str | None) -> str:
    """The suffix of the format that is asked for, by a flag or by the output's name."""
    if as_json and as_csv:
        raise ArenaError("choose one format, not --csv and --json")
    asked = ".json" if as_json else ".csv" if as_csv else None
    if output is None:
        return asked or ".txt"
    if asked:
        check_name(output, asked)
    elif (asked := Path(output).suffix.lower()) not in (".txt", ".json", ".csv"):
        raise ArenaError(f"{output}: end the name in .txt, .json or .csv")
    return asked


def _write(found: list[Comparison], suffix: str, output: str | None) -> None:
    if suffix == ".csv":
        text = formats.sheet(each.to_dict() for each in found)
    elif suffix == ".json":
        text = json.dumps([each.to_dict() for each in found], indent=2) + "\n"
    else:
        text = "\n\n\n".join(map(str, found)) + "\n"
    if output is None:
        click.echo(text, nl=False)
        return
    data = formats.sheet_bytes(text) if suffix == ".csv" else text.encode(errors="backslashreplace")
    with write_atomically(output) as file:
        file.write(data)
