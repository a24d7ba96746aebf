"""`arenalos shots`."""

import itertools
from typing import Any

import click

import arenalos
from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError
from arenalos._base.text import aligned
from arenalos._base.toml import located
from arenalos._cli import options

_ANSWERS = "visible", "cover", "hindrance", "modifier"


@click.command("shots")
@options.arena_options
@click.argument("typed", metavar="[NAME=]POSITION[:UNIT]...", nargs=-1, required=True)
@options.rules_option
@options.json_option
def command(arena: Any, typed: tuple[str, ...], rules: str | None, as_json: bool) -> None:
    """List every shot among some units, with its range and the terrain's modifier.

    Each unit is a position, with any name before it, and after it what `los --attacker` takes.
    `arenalos los` gives the reasons for any one shot.

    \b
      arenalos shots factory atlas=0610@8 locust=0512@4 apc=0107:tracked 0505@6:vtol
      arenalos shots tournament 12,22 19,27:base=40mm,height=2
    """
    if len(typed) < 2:
        raise ArenaError("a shot needs two units: give two or more positions")
    names, places, units = zip(*(_read(arena, text) for text in typed), strict=True)
    for name in names:
        if names.count(name) > 1:
            raise ArenaError(f"two units are both called {name}: name them, as in atlas=POSITION")
    with options.long_work():
        shots = arenalos.sight_among(arena, places, units, rules=options.read_rules(arena, rules))
    records = [
        {"attacker": names[pair[0]], "target": names[pair[1]]}
        | {"range": round(shots.range.item(pair), 4)}
        | {field: getattr(shots, field).item(pair) for field in _ANSWERS}
        for pair in itertools.permutations(range(len(names)), 2)
    ]
    for name in itertools.compress(names, ~shots.placed):
        raise ArenaError(f"{name} does not fit where it stands")
    if as_json:
        options.print_json({"units": dict(zip(names, places, strict=True)), "shots": records})
    else:
        click.echo(aligned([["attacker", "target", "range", *_ANSWERS], *map(_row, records)]))


def _read(arena: Any, text: str) -> tuple[str, str, Any]:
    """A unit's name, the label of its place, and what it is."""
    head, _, described = text.partition(":")
    name, _, at = head.rpartition("=")
    game = game_of(arena)
    with located(text):
        unit, place = options.read_unit(game, described), game.positions(arena, "the unit", [at])
    (label,) = game.labels(arena, place)
    options.warn_of_mid_air(arena, f"the unit {name}".strip(), unit, place)
    return name or label, label, unit


def _row(shot: dict[str, Any]) -> list[str]:
    head = [shot["attacker"], shot["target"], f"{round(shot['range'], 2):g}"]
    if not shot["visible"]:
        return [*head, "no", "-", "-", "-"]
    cover = "yes" if shot["cover"] else "no"
    return [*head, "yes", cover, str(shot["hindrance"]), f"+{shot['modifier']}"]
