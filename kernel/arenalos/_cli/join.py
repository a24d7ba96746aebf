"""`arenalos join`."""

from typing import Any

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options


@click.command("join")
@click.argument("sources", metavar="ARENA...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="The .toml file to write.")
@click.option(
    "--across",
    type=click.IntRange(min=1),
    metavar="N",
    help="Start a new row, to the south, after this many.  [default: one row]",
)
@click.option(
    "--turn",
    "turns",
    type=click.IntRange(min=1),
    multiple=True,
    metavar="N",
    help="Give the Nth arena, from 1, a half turn first. Repeat it for each.",
)
@click.option("--rules", metavar="RULES", help="The map's own rules, if those of its parts differ.")
@options.json_option
def command(
    sources: tuple[str, ...],
    output: str,
    across: int | None,
    turns: tuple[int, ...],
    rules: str | None,
    as_json: bool,
) -> None:
    """Join boards side by side into one map, from west to east."""
    across = across or len(sources)
    if len(sources) % across:
        raise ArenaError(f"{len(sources)} arenas do not fill rows of {across}")
    if (last := max(turns, default=0)) > len(sources):
        raise ArenaError(f"--turn {last}: the arenas are numbered from 1 to {len(sources)}")
    path = options.check_output(output, *sources)
    if path.suffix.lower() != ".toml":
        raise ArenaError(f"{output}: must end in .toml, as an arena file does")
    parts: list[Any] = [arenalos.load(source) for source in sources]
    chosen: Any = options.read_rules(parts[0], rules) if rules else None
    rows = [parts[first : first + across] for first in range(0, len(parts), across)]
    joined = arenalos.join(rows, rules=chosen, name=path.stem, turned=[n - 1 for n in turns])
    joined.save(path)
    if as_json:
        options.print_json(joined.describe() | {"file": output})
    else:
        click.echo(f"{output}: {joined.size[0]} x {joined.size[1]} hexes")
