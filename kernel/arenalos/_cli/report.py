"""`arenalos report`."""

import dataclasses
from typing import Any

import click

import arenalos
from arenalos._cli import options


@click.command("report")
@click.argument("source", metavar="TABLE")
@options.sight_options
@click.option("--grid-step", metavar="INCHES", help="The distance between positions.  [default: 1]")
@options.threads_option
@options.json_option
def command(source: str, grid_step: Any, threads: int | None, as_json: bool, **sight: Any) -> None:
    """Judge whether a table's layout is fair.

    For each deployment zone: how much of the table it sees, and how much is hidden from it. For
    each objective: how exposed the models that hold it are. With --json, the hidden positions are
    listed too.
    """
    table = arenalos.Table.load(source, grid_step=grid_step)
    keywords = options.read_sight(table, **sight)
    with options.long_work() as progress:
        report = arenalos.tabletop.layout_report(
            table, threads=threads, progress=progress, **keywords
        )
    if as_json:
        options.print_json(dataclasses.asdict(report))
    else:
        click.echo(str(report))
