"""`arenalos precompute`."""

import re
import time
from pathlib import Path
from typing import Any

import click

from arenalos._api.games import GAMES
from arenalos._api.rulesfile import variant_names
from arenalos._base.errors import ArenaError
from arenalos._bulk.precompute import precompute
from arenalos._cli import options
from arenalos._cli.console import say
from arenalos._cli.scheduler import executor_at, scheduler_option
from arenalos._core.traits import TRAITS


@click.command("precompute")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Where the matrices go.")
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES",
    help="A variant or `own`, with any fields changed, or a .toml rules file. Repeat it for "
    "more.  [default: own]",
)
@click.option(
    "--units",
    multiple=True,
    metavar="ATTACKER:TARGET",
    help="Heights on hexes, as 2:1, or models on tables, as base=32mm:base=60mm,height=4. "
    "Repeat it for more.",
)
@options.size_options
@options.loading_options
@click.option("--verify", is_flag=True, help="Read each existing matrix, and redo it if damaged.")
@click.option(
    "--compress/--no-compress",
    default=True,
    help="Write format 2, or the uncompressed format 1 that `matrix` writes.  [default: compress]",
)
@options.threads_option
@scheduler_option
@options.json_option
def command(
    paths: tuple[str, ...],
    output: str,
    rules: tuple[str, ...],
    units: tuple[str, ...],
    scheduler: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Save the matrices of many arenas in one folder.

    A PATH is an arena, or a folder to search for .board and .toml files. A second run redoes only
    what changed. If some arenas fail, the rest go on, and the exit status is 1.
    """
    for path in paths:
        if path.lower() in ("own", *variant_names(TRAITS.values())) and not Path(path).exists():
            raise ArenaError(f"{path} is a variant and no file: write --rules {path}")
    variants: list[Any] = [*map(options.read_choice, rules)]
    pairs = [pair for text in units for pair in _read_pairs(text)]
    with executor_at(scheduler) as executor, options.long_work("Precomputing") as progress:
        began = time.perf_counter()
        summary = precompute(
            paths,
            output,
            rules=variants,
            units=pairs,
            executor=executor,
            progress=progress,
            **flags,
        )
        seconds = round(time.perf_counter() - began, 2)
    for message in summary.failures.values():
        say(f"Failed: {message}")
    if as_json:
        counts = {"written": len(summary.written), "unchanged": len(summary.unchanged)}
        facts = {"folder": output, **counts, "failures": summary.failures, "seconds": seconds}
        options.print_json(facts)
    else:
        click.echo(f"{output}: {summary}, in {seconds:.1f} s")
    if summary.failures:
        raise click.exceptions.Exit(1)


def _read_pairs(text: str) -> list[tuple[Any, Any]]:
    """The units that ATTACKER:TARGET names, in each game that it suits: `height=2` suits both."""
    # Library keys hold `vehicle` as a height of 1, which sees and is seen as `tracked` is.
    keyed = re.sub(r"(?i)(^|:) *vehicle *(?=$|[,:])", r"\g<1>1", text)
    attacker, colon, target = keyed.partition(":")
    pairs, errors = [], {}
    for grid, game in GAMES.items():
        try:
            first = options.read_unit(game, attacker)
            pairs.append((first, options.read_unit(game, target) if colon else first))
        except ArenaError as error:
            errors[grid] = error
    if not pairs:
        raise ArenaError(f"--units {text}: {errors['table' if '=' in text else 'hex']}")
    return pairs
