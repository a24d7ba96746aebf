"""What `charge` and `shoot` share: a table, and a unit at each end."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import click

from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.games import load_table

_MODELS = (
    "A model's fields, such as base=120x92mm,height=4,kind=monster. Give it once for the whole "
    "unit, or once for each place."
)


def two_units(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the arguments and options, and pass on those of `tabletop.charge`, with `as_json`."""

    @click.argument("source", metavar="TABLE")
    @click.argument("origin", metavar="FROM")
    @click.argument("to")
    @click.option("--attacker", multiple=True, metavar="MODEL", help=_MODELS)
    @click.option("--target", multiple=True, metavar="MODEL", help="The same, for the target.")
    @options.rules_option
    @options.json_option
    @functools.wraps(function)
    def read(
        source: str, origin: str, to: str, rules: str | None, as_json: bool, **units: Any
    ) -> None:
        table = load_table(source)
        keywords = {"rules": options.read_rules(table, rules)}
        for name in "attacker", "target":
            keywords[name] = read_models(table, units[name])
        keywords |= {name: given for name, given in units.items() if name not in keywords}
        ends = read_places("FROM", origin), read_places("TO", to)
        with options.long_work():
            function(table, *ends, as_json, **keywords)
        for who, places in zip(("attacker", "target"), ends, strict=True):
            models = keywords[who] if len(units[who]) > 1 else [keywords[who]] * len(places)
            for place, model in zip(places, models, strict=True):
                at = game_of(table).positions(table, who, [place])
                options.warn_of_mid_air(table, f"the {who}", model, at)

    return read


def read_models(table: Any, given: Sequence[str | None]) -> Any:
    """One model for a whole unit, or one for each place, from an option that may repeat."""
    models = [options.read_unit(game_of(table), text) for text in given or [None]]
    return models if len(models) > 1 else models[0]


def read_places(what: str, text: str) -> list[str]:
    """The places in an argument, which has a slash between them."""
    found = [place.strip() for place in text.replace(";", "/").split("/") if place.strip()]
    if not found:
        raise ArenaError(f"{what} needs a place such as 12,20, or several as 12,20/13.5,20")
    return found


def facts(answer: Any) -> dict[str, Any]:
    """The public fields of an answer, for JSON, which has null in place of infinity."""
    fields = dataclasses.asdict(answer).items()
    return {key: None if x == math.inf else x for key, x in fields if not key.startswith("_")}
