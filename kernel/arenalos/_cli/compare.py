"""`arenalos compare`."""

from __future__ import annotations

import dataclasses
import json
import os
from typing import Any

import click
from click.core import ParameterSource

import arenalos
from arenalos._api.games import GAMES, checked_query, game_of
from arenalos._api.load import built_in_names
from arenalos._api.rulesfile import choices, is_file
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._cli import options
from arenalos._cli.console import say
from arenalos._cli.event_options import apply_events, event_options
from arenalos._cli.output import format_suffix, write_text
from arenalos._cli.scheduler import executor_at, scheduler_option
from arenalos._compare import formats
from arenalos._compare.compare import (
    Case,
    checked_cases,
    checked_counting,
    compare_cases,
    standable,
)
from arenalos._compare.comparison import Comparison
from arenalos._compare.study import study
from arenalos._compare.totals import study_sheet
from arenalos._core.blocks import part_of
from arenalos._core.traits import TRAITS


class ListingCommand(click.Command):
    """`--rules` and `--forces` take every word up to the next option, which click cannot say."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-") and option != "--":
                option = word.partition("=")[0]
            elif option in ("--rules", "--forces") and spelt[-1] != option:
                spelt.append(option)
            spelt.append(word)
        return super().parse_args(ctx, spelt)


@click.command("compare", cls=ListingCommand)
@click.argument("arenas", metavar="ARENA...", nargs=-1)
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES...",
    help="Variants (diagram, or diagram,blocking_points=4), .toml rules files and functions "
    "(my_rules.py:name). The rest are compared with the first, and a single one with the arena's "
    "own.  [default: every variant]",
)
@click.option("--after", metavar="ARENA", help="Compare with this state of the arena instead.")
@click.option("--total", is_flag=True, help="Sum over the arenas, as for a folder.")
@options.unit_options
@click.option(
    "--max-range", type=float, metavar="N", help="Count only pairs this near: hexes or inches."
)
@click.option("--standable-by", metavar="UNIT", help="Count only where this unit can stand.")
@click.option("--shares", is_flag=True, help="Give a share beside each count by range.")
@click.option(
    "--most-affected",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="Positions, or in a study arenas, to list for each variant.",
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
@click.option("--chart", metavar="FILE", help="Also draw the study, in a .png or .svg file.")
@options.threads_option
@scheduler_option
@options.loading_options
@event_options
def command(
    arenas: tuple[str, ...],
    rules: tuple[str, ...],
    after: str | None,
    total: bool,
    attacker: str | None,
    target: str | None,
    max_range: float | None,
    standable_by: str | None,
    shares: bool,
    chart: str | None,
    scheduler: str | None,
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

    A folder, --total, --chart or --scheduler makes it a study: one report on all the arenas. If
    some of them fail, the rest go on, and the exit status is 1.

    \b
      arenalos compare boards/ --rules total-warfare diagram --max-range 21 --chart study.png

    With --after, events apply to that arena alone, so this shows what an event changes:

    \b
      arenalos compare factory --after factory --fire 0909@8 --wind 5
    """
    if not arenas:
        raise ArenaError("name at least one ARENA, before --rules: that takes every word after it")
    if output is not None:
        options.check_output(output, *arenas, *rules, *filter(None, [after]))
    suffix = format_suffix(as_json, as_csv, output)
    if total or chart is not None or scheduler is not None or any(map(is_folder, arenas)):
        _refuse_in_a_study("after", "examples", *events)
        chosen = [*map(options.read_choice, rules)]
        units = {"attacker": attacker, "target": target, "standable_by": standable_by}
        keywords = {
            "max_range": max_range, "most_affected": most_affected, "threads": threads,
            "interiors": interiors, "grid_step": grid_step, **_read_units(units, chosen),
        }  # fmt: skip
        _study(arenas, chosen or None, keywords, scheduler, suffix, output, chart)
        return
    if events["save"] is not None and after is None and len(arenas) > 1:
        raise ArenaError("--save writes one arena: name only one")
    counting = checked_counting(max_range, None, shares, most_affected, examples)

    def read_cases(source: str) -> tuple[list[Case], Any]:
        arena, later = arenalos.load(source, interiors=interiors, grid_step=grid_step), None
        if after is not None:
            later = arenalos.load(after, interiors=interiors, grid_step=grid_step)
            later = apply_events(later, events)
        with located(source):
            arena = arena if later is not None else apply_events(arena, events)
            chosen = [each if is_file(each) else options.read_rules(arena, each) for each in rules]
            units = options.read_sight(arena, attacker, target, None)
            query = checked_query(arena, threads=threads, **units)
            unit = None if standable_by is None else options.read_unit(game_of(arena), standable_by)
            return standable(checked_cases(query, chosen or None, later), unit), unit

    waiting = [read_cases(source) for source in arenas]  # All is checked before any is traced.
    names = [cases[0].query.arena.name for cases, _ in waiting]
    found: list[Comparison] = []
    with options.long_work("Comparing") as progress:
        for done, source in enumerate(arenas):
            part = part_of(progress, done * 100, (done + 1) * 100, len(arenas) * 100)
            # Taking it off the list frees the arena, and what it has cached, once it is done.
            cases, unit = waiting.pop(0)
            result = compare_cases(cases, counting._replace(standable_by=unit), part)
            ambiguous = names.count(result.arena) > 1
            found.append(dataclasses.replace(result, arena=source) if ambiguous else result)
    if suffix == ".csv":
        write_text(formats.sheet(each.to_dict() for each in found), suffix, output)
    elif suffix == ".json":
        write_text(json.dumps([each.to_dict() for each in found], indent=2) + "\n", suffix, output)
    else:
        write_text("\n\n\n".join(map(str, found)) + "\n", suffix, output)


def is_folder(source: str) -> bool:
    """Whether `source` is a folder of arenas. A built-in arena wins over a folder of its name."""
    return source.lower() not in built_in_names() and os.path.isdir(source)  # noqa: PTH112


def picture_format(path: str) -> str:
    """The format that a picture's name asks for, once the file is known to be writable."""
    if (form := options.check_output(path).suffix.lower()[1:]) not in ("png", "svg"):
        raise ArenaError(f"{path}: end the name in .png or .svg")
    return form


def _refuse_in_a_study(*names: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            option = name.replace("_", "-")
            raise ArenaError(f"--{option} is for arenas compared one by one, and not for a study")


def _read_units(texts: dict[str, str | None], rules: list[Any]) -> dict[str, Any]:
    """The typed units as values, of the first game that suits both them and the rules."""
    given = {name: text for name, text in texts.items() if text is not None}
    chosen, faults = choices(rules, TRAITS.values()) if rules else [], []
    suited = [game for game in GAMES.values() if all(each.suits(game.traits) for each in chosen)]
    for game in suited or GAMES.values():
        try:
            return {name: options.read_unit(game, text) for name, text in given.items()}
        except ArenaError as error:
            faults.append(error)
    raise faults[0]


def _study(
    sources: tuple[str, ...],
    rules: list[Any] | None,
    keywords: dict[str, Any],
    scheduler: str | None,
    suffix: str,
    output: str | None,
    chart: str | None,
) -> None:
    if chart is not None:
        picture = picture_format(chart)
        from arenalos._draw.canvas.saving import save  # now, in case matplotlib is missing
    with executor_at(scheduler) as executor, options.long_work("Comparing") as progress:
        found = study(sources, rules, executor=executor, progress=progress, **keywords)
    for message in found.failures.values():
        say(f"Failed: {message}")
    if suffix == ".json":
        write_text(json.dumps(found.to_dict(), indent=2) + "\n", suffix, output)
    else:
        write_text(study_sheet(found) if suffix == ".csv" else f"{found}\n", suffix, output)
    if chart is not None:
        save(arenalos.plot.study(found), chart, picture)
    if found.failures:
        raise click.exceptions.Exit(1)
