"""`arenalos matrix`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

import click

from arenalos._api.games import checked_query
from arenalos._base.errors import ArenaError
from arenalos._base.files import check_name
from arenalos._bulk.blocks import PendingMatrix, checked_form, checked_limit
from arenalos._cli import options
from arenalos._cli.facts import matrix_facts, print_matrix_facts
from arenalos._cli.games import SYNTAX
from arenalos._core.arena import Arena
from arenalos._core.matrix.encodings import Encoded, Store
from arenalos._core.matrix.export import write_csv
from arenalos._core.matrix.matrix import require_cells
from arenalos._core.matrix.writer import require_room, write_npz
from arenalos._core.positions import Positions
from arenalos._core.query import Query

_ENDS = "the attacker", "the target"
_SLICE = re.compile(r"(\d{0,12}):(\d{0,12})")


@click.command("matrix")
@options.arena_options
@click.option("-o", "--output", metavar="FILE", help="Save it as an .npz, or as a .csv.")
@options.sight_options
@click.option(
    "--rows",
    multiple=True,
    metavar="POSITIONS",
    help="Only these attackers: labels, or START:STOP in matrix order from 0. Repeat the option "
    "or put spaces between them.",
)
@click.option("--columns", multiple=True, metavar="POSITIONS", help="Only these targets.")
@options.size_options
@options.threads_option
@options.json_option
def command(
    arena: Arena,
    output: str | None,
    rows: tuple[str, ...],
    columns: tuple[str, ...],
    visibility_only: bool,
    max_range: float | None,
    max_memory: str | None,
    threads: int | None,
    as_json: bool,
    **sight: Any,
) -> None:
    """Compute who sees whom, for every pair of positions.

    Without -o it only prints a summary.
    """
    keywords = options.read_sight(arena, **sight)
    rules = keywords.pop("rules")
    query = checked_query(arena, threads=threads, **keywords).under(rules)
    form, limit = checked_form(visibility_only, max_range), checked_limit(max_memory)
    in_memory = limit is None and form.encoding == "bytes"
    if in_memory and not rows and not columns:
        query.game.require_matrix(arena)
    chosen = _positions(query, "--rows", rows), _positions(query, "--columns", columns)
    for who, unit, side in zip(_ENDS, (query.attacker, query.target), chosen, strict=True):
        if side is not None:
            options.warn_of_mid_air(arena, who, unit, side)
    height, width = (query.game.count(arena) if side is None else len(side) for side in chosen)
    if in_memory:
        require_cells(height, width)  # blocks would do, but so large a job needs --max-memory
    write = write_csv if output and output.lower().endswith(".csv") else write_npz
    if output is not None:
        options.check_output(output)
        if write is write_npz:
            check_name(output, ".npz")
            require_room(output, (height, width), form)

    visible = 0

    def counted(blocks: Iterable[Encoded]) -> Iterator[Encoded]:
        nonlocal visible
        for block in blocks:
            visible += block.visible_pairs()
            yield block
            del block  # before the next is made

    with options.long_work() as progress:
        began = time.perf_counter()
        trace = PendingMatrix(query._replace(progress=progress), form, limit, *chosen)
        with trace.begun() as (source, blocks):
            if output is None:
                visible = sum(map(Store.visible_pairs, blocks))
            else:
                write(output, source, form, counted(blocks))
        seconds = round(time.perf_counter() - began, 2)
    print_matrix_facts(matrix_facts(source, form, visible, output) | {"seconds": seconds}, as_json)


def _positions(query: Query, option: str, given: tuple[str, ...]) -> Positions | None:
    if not given:
        return None
    items: list[int | str] = []
    for word in " ".join(given).split():
        if match := _SLICE.fullmatch(word):
            count = query.game.count(query.arena)
            start, stop = int(match[1] or 0), int(match[2] or count)
            if not start < stop <= count:
                raise ArenaError(f"{word} must be a run of positions within 0:{count}")
            items += range(start, stop)
        else:
            items += SYNTAX[query.arena.grid].split_labels(word)
    if not items:
        raise ArenaError(f"{option} needs at least one position")
    return query.positions(option, items)
