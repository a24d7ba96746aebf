"""`arenalos los`."""

import dataclasses
from typing import Any

import click

import arenalos
from arenalos._cli import options


@click.command("los")
@options.arena_options
@click.argument("origin", metavar="FROM")
@click.argument("to")
@options.sight_options
@options.json_option
def command(arena: Any, origin: str, to: str, as_json: bool, **sight: Any) -> None:
    """Explain the line of sight between two positions.

    On hexes a position is a hex with any half and level: 0512, 0512@4, 0612w@4. On a table it is
    a point in inches, with any height: 12.5,30 or 12.5,30@5.
    """
    keywords = options.read_sight(arena, **sight)
    with options.long_work():
        answer = arenalos.line_of_sight(arena, origin, to, **keywords)
    if as_json:
        facts = dataclasses.asdict(answer)
        options.print_json({key: facts[key] for key in facts if not key.startswith("_")})
    else:
        click.echo(str(answer))
