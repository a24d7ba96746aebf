"""`arenalos report`."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import arenalos
from arenalos._api.games import checked_query
from arenalos._base.checks import checked_range
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._cli import options
from arenalos._cli.console import say
from arenalos._cli.output import format_suffix, write_text
from arenalos._core.blocks import part_of
from arenalos._core.query import Query
from arenalos._report import ranking
from arenalos._report.layout import LayoutReport

_TEXT, _PICTURES = (".txt", ".json", ".csv"), (".pdf", ".png", ".svg")


@click.command("report")
@click.argument("sources", metavar="[ARENA]...", nargs=-1)
@click.option("--layouts", is_flag=True, help="Add every layout that import-layout offers.")
@options.sight_options
@click.option(
    "--move",
    metavar="N",
    help="One move: inches on a table, or walking movement points.  [default: 6, or 4 on hexes]",
)
@click.option(
    "--max-range",
    type=float,
    metavar="N",
    help="The reach of the weapons, in inches or hexes: no longer shot counts.",
)
@click.option(
    "--start",
    "starts",
    multiple=True,
    metavar="POSITION",
    help="Compare these positions, and not the arena's own zones or starts. Repeat it.",
)
@click.option(
    "--rank-by",
    type=click.Choice(list(ranking.FIGURES), case_sensitive=False),
    default="threatened",
    show_default=True,
    help="The column that orders several arenas.",
)
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each zone.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write to a .txt, .json or .csv file, or draw a page in a .pdf, .png or .svg.",
)
@options.threads_option
@options.loading_options
def command(
    sources: tuple[str, ...],
    layouts: bool,
    move: str | None,
    max_range: float | None,
    starts: tuple[str, ...],
    rank_by: str,
    as_json: bool,
    as_csv: bool,
    output: str | None,
    threads: int | None,
    interiors: bool,
    grid_step: float | None,
    **sight: Any,
) -> None:
    """Judge a table's layout or a map's starts, or rank many.

    For each deployment zone: its safe places, what an enemy can shoot after one move, its firing
    lanes and staging places, and the objectives that it can hold unseen. If some arenas fail, the
    rest go on, and the exit status is 1.

    \b
      arenalos report tournament --max-range 24 -o tournament.pdf
      arenalos report --layouts --csv
      arenalos report factory
    """
    wanted = [(source, False) for source in dict.fromkeys(sources)]
    wanted += [(name, True) for name in arenalos.tabletop.layout_names()] if layouts else []
    if not wanted:
        raise ArenaError("name at least one ARENA, or pass --layouts")
    many = len(wanted) > 1
    suffix = _format(as_json, as_csv, output, many)
    if output is not None:
        options.check_output(output, *sources, *filter(None, [sight["rules"]]))
    limit = None if max_range is None else checked_range(max_range)
    length = int(move) if move and move.isdecimal() else move

    def read(source: str, imported: bool) -> Any:
        if not imported:
            return arenalos.load(source, interiors=interiors, grid_step=grid_step)
        table = arenalos.tabletop.import_layout(source)
        return table if grid_step is None else table.with_grid(grid_step)

    from arenalos._report.measure import measure

    done: list[tuple[str, LayoutReport, Any]] = []
    with options.long_work("Measuring") as progress:
        for number, (source, imported) in enumerate(wanted):
            part = part_of(progress, number * 100, (number + 1) * 100, len(wanted) * 100)
            try:
                arena = read(source, imported)
                with located(source):
                    keywords = options.read_sight(arena, **sight)
                    rules = keywords.pop("rules")
                    query = checked_query(arena, threads=threads, progress=part, **keywords)
                    query = query.under(rules)
                    if done and (first := done[0][1]).grid != arena.grid:
                        raise ArenaError(f"it is of another game than {first.table}: rank it apart")
                    report = measure(query, length, starts, limit)
            except ArenaError as error:
                if not many:
                    raise
                say(f"Failed: {error}")
            else:
                done.append((source, report, _page(query, report) if suffix in _PICTURES else None))
    if not done:
        raise ArenaError("no arena could be reported on")

    names = [report.table for _, report, _ in done]
    reports = [
        dataclasses.replace(r, table=s) if names.count(r.table) > 1 else r for s, r, _ in done
    ]
    order = ranking.ranked(reports, rank_by)
    if output is not None and suffix in _PICTURES:
        pages = [page for *_, page in done]
        _draw([pages[reports.index(report)] for _, report in order], output, suffix)
    else:
        write_text(_text(order, rank_by, suffix, many), suffix, output)
    if len(done) < len(wanted):
        raise click.exceptions.Exit(1)


def _format(as_json: bool, as_csv: bool, output: str | None, many: bool) -> str:
    """The suffix of the format that is asked for."""
    suffix = Path(output or ".").suffix.lower()
    if output is not None and suffix not in _TEXT + _PICTURES:
        raise ArenaError(f"{output}: end the name in one of {', '.join(_TEXT + _PICTURES)}")
    if suffix not in _PICTURES:
        return format_suffix(as_json, as_csv, output)
    if as_json or as_csv:
        raise ArenaError(f"{output} is a picture: leave out --json and --csv")
    if many and suffix != ".pdf":
        raise ArenaError(f"a {suffix} holds one arena: write a .pdf, which has a page for each")
    import arenalos._draw.canvas  # noqa: F401 (without matplotlib, it says so before any long work)

    return suffix


def _text(
    order: Sequence[tuple[int | None, LayoutReport]], by: str, suffix: str, many: bool
) -> str:
    if suffix == ".csv":
        return ranking.as_sheet(order)
    if suffix == ".json":
        listed = [{"rank": rank} | dataclasses.asdict(report) for rank, report in order]
        return json.dumps(listed if many else dataclasses.asdict(order[0][1]), indent=2) + "\n"
    return f"{ranking.as_table(order, by) if many else order[0][1]}\n"


def _page(query: Query, report: LayoutReport) -> Any:
    from arenalos._report.picture import page

    return page(query, report)


def _draw(pages: list[Any], output: str, suffix: str) -> None:
    from arenalos._draw.canvas.saving import save, save_pages

    if suffix == ".pdf":
        save_pages(pages, output)
    else:
        save(pages[0], output, suffix[1:])
