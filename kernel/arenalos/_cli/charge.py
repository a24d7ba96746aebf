"""`arenalos charge`."""

from typing import Any

import click

import arenalos
from arenalos._cli import options
from arenalos._cli.units import facts, two_units


@click.command("charge")
@two_units
def command(table: Any, origin: list[str], to: list[str], as_json: bool, **keywords: Any) -> None:
    """Measure a charge on a table, with the target's reactions.

    FROM and TO are the places of two units' models, with a slash between places.

    \b
      arenalos charge tournament 24,16.26 24,8
      arenalos charge tournament 12,22/12,24 19,22/19,24 --rules 11th --attacker kind=monster
    """
    found = arenalos.tabletop.charge(table, origin, to, **keywords)
    if as_json:
        options.print_json(facts(found))
        return
    click.echo(str(found))
    for choice in found.reactions:
        effects = [f"overwatch hits on {choice.overwatch}+" if choice.overwatch else "no overwatch"]
        effects += [f"+{choice.fight_bonus} to hit in the fight"] * bool(choice.fight_bonus)
        click.echo(f"    {choice.name}: {', '.join(effects)}")
