"""`arenalos shoot`."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.units import facts, read_models, read_places, two_units


@click.command("shoot")
@two_units
@click.option("--others", metavar="PLACES", help="The places of the models of all other units.")
@click.option("--other", multiple=True, metavar="MODEL", help="As --attacker, for --others.")
@click.option(
    "--models-block/--no-models-block",
    default=None,
    help="Whether those models block sight. By default they do under an edition.",
)
def command(table: Any, origin: list[str], to: list[str], as_json: bool, **keywords: Any) -> None:
    """Judge one unit's shot at another on a table.

    FROM and TO are the places of two units' models, with a slash between places. `arenalos los`
    gives the reasons for any one pair.

    \b
      arenalos shoot tournament 12,22/12,27 19,22/19,27
      arenalos shoot tournament 2,20 10,20 --rules 11th --others 6,20 --other hull=3x5
    """
    others, models = keywords.pop("others"), keywords.pop("other")
    if models and others is None:
        raise ArenaError("--other describes the models at --others: give their places too")
    if others is not None:
        keywords["others"] = read_places("--others", others)
        keywords["other_models"] = read_models(table, models)
    sight = arenalos.tabletop.unit_sight(table, origin, to, **keywords)
    if as_json:
        options.print_json(facts(sight))
    else:
        click.echo("\n  ".join(_lines(sight, origin, to)))


def _lines(sight: "arenalos.tabletop.UnitSight", origin: list[str], to: list[str]) -> Iterator[str]:
    def some(chosen: Sequence[int], places: list[str]) -> str:
        listed = f" ({' / '.join(places[n] for n in chosen)})" if chosen else ""
        return f"{len(chosen)} of {len(places)}{listed}"

    effects = {
        "cover": sight.cover,
        f"+{sight.save_bonus} to save": sight.save_bonus,
        f"-{sight.modifier} to hit": sight.modifier,
        "plunging fire: +1 to hit": sight.plunging_hit,
        "plunging fire: 1 more armour penetration": sight.plunging_penetration,
    }
    words = ["visible" if sight else "not visible", *(name for name, x in effects.items() if x)]
    yield f"{', '.join(words)}, at {sight.range:.2f} inches"
    if sight:
        yield f"models that can shoot: {some(sight.shooters, origin)}"
        yield f"models seen: {some(sight.seen, to)}"
        yield f"models in cover: {some(sight.in_cover, to)}"
    if sight.plunging:
        yield f"models with plunging fire: {some(sight.plunging, origin)}"
