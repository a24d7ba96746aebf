"""`arenalos precompute`."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import click

from arenalos._base.errors import ArenaError
from arenalos._bulk.inputs import rules_named, variant_names
from arenalos._bulk.precompute import precompute
from arenalos._cli import options
from arenalos._cli.console import say
from arenalos._compare.rulesfile import is_file
from arenalos._games import GAMES
from arenalos._rules.either import AnyRules

_TIMEOUT = 10  # seconds, for a scheduler to answer


@click.command("precompute")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Where the matrices go.")
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES",
    help="A variant, with any fields changed, or `own`. Repeat it for more.  [default: own]",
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
@options.threads_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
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
        if path.lower() in ("own", *variant_names()) and not Path(path).exists():
            raise ArenaError(f"{path} is a variant and no file: write --rules {path}")
    variants = [*map(_read_rules, rules)]
    pairs = [pair for text in units for pair in _read_pairs(text)]
    with _executor(scheduler) as executor, options.long_work("Precomputing") as progress:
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


def _read_rules(text: str) -> AnyRules | None:
    if is_file(text):  # Its changes may be to an arena's own rules, which differ.
        raise ArenaError(f"{text}: give the fields here instead, as in diagram,blocking_points=4")
    name, changes = options.read_fields(text)
    if name.lower() not in ("", "own"):
        return rules_named(name, **changes)
    if changes:
        raise ArenaError(f"name the variant to change, as in total-warfare,{text.split(',')[-1]}")
    return None


def _read_pairs(text: str) -> list[tuple[Any, Any]]:
    """The pair for each grid that it suits: `height=2` is a unit, and a model too."""
    attacker, colon, target = text.partition(":")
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


@contextlib.contextmanager
def _executor(scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler is None:
        yield None
        return
    if not scheduler.strip():
        raise ArenaError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        from distributed import Client
    except ImportError:
        raise ArenaError('--scheduler needs Dask: run `pip install ".[dask]"` in a clone') from None
    try:
        client = Client(scheduler, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArenaError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker to join {scheduler}.")
        yield client.get_executor(pure=False)
