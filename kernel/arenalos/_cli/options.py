"""Options that several subcommands share, and the readers of their text.

A subcommand stacks the decorators that it needs:

    @click.command("los")
    @arena_options  # passes `arena`, loaded and with its events applied
    @sight_options  # passes `attacker`, `target` and `rules` as text: see `read_sight`
    @json_option  # passes `as_json`
    def command(arena, attacker, target, rules, as_json):
        keywords = read_sight(arena, attacker, target, rules)
        with long_work() as progress:
            ...
"""

import contextlib
import dataclasses
import functools
import inspect
import itertools
import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import click

import arenalos
from arenalos._api.functionfile import names_function, read_function
from arenalos._api.games import game_of
from arenalos._api.rulesfile import Choice, changed, is_file, one_variant
from arenalos._base.errors import ArenaError, ArenaWarning, unknown
from arenalos._base.files import StrPath, as_path, check_writable
from arenalos._base.threads import MAX_THREADS
from arenalos._cli.console import long_work, print_facts, print_json
from arenalos._cli.games import SYNTAX, mid_air
from arenalos._core.arena import Arena, Game
from arenalos._core.positions import Positions
from arenalos._core.traits import TRAITS

__all__ = [
    "arena_options", "check_output", "json_option", "loading_options", "long_work", "print_facts",
    "print_json", "read_choice", "read_fields", "read_rules", "read_sight", "read_unit",
    "rules_option", "sight_options", "size_options", "stack", "threads_option", "unit_options",
    "warn_of_mid_air",
]  # fmt: skip

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


def stack(*decorators: Decorator) -> Decorator:
    """Several decorators as one, in the order in which they would be written."""
    return lambda function: functools.reduce(lambda f, wrap: wrap(f), decorators[::-1], function)


json_option: Decorator = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threads_option: Decorator = click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    metavar="N",
    help="Threads to use.  [default: one a core]",
)
loading_options = stack(
    click.option("--interiors", is_flag=True, help="Add positions inside a board's buildings."),
    click.option(
        "--grid-step",
        metavar="INCHES",
        callback=lambda _, __, text: None if text is None else _read_value(text),
        help="The distance between a table's positions.  [default: 1]",
    ),
)
unit_options = stack(
    click.option(
        "--attacker",
        metavar="UNIT",
        help="On hexes: mech (the default), tracked, wheeled, hover, infantry or vtol, or a height "
        "in levels, or both: tracked,height=2. On a table: "
        "a model's fields, such as base=40mm,height=2,wounds=3 or hull=4.6x3,facing=90.",
    ),
    click.option("--target", metavar="UNIT", help="The same, for the target."),
)
rules_option: Decorator = click.option(
    "--rules",
    metavar="RULES",
    help="A variant, with any fields changed: diagram or diagram,blocking_points=4. Or a .toml "
    "rules file, or a function in a Python file: my_rules.py:name.  [default: the arena's own]",
)
sight_options = stack(unit_options, rules_option)
size_options = stack(
    click.option("--visibility-only", is_flag=True, help="Keep one bit a pair."),
    click.option(
        "--max-range", type=float, metavar="N", help="Trace only pairs this near: hexes or inches."
    ),
    click.option(
        "--max-memory", metavar="SIZE", help="Keep the whole process within this, such as 500MB."
    ),
)


def arena_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the ARENA argument and the loading and event options, and pass `arena` alone."""
    from arenalos._cli.event_options import EVENT_OPTIONS, apply_events, event_options

    @functools.wraps(function)
    def with_arena(arena: str, interiors: bool, grid_step: Any, **options: Any) -> Any:
        loaded = arenalos.load(arena, interiors=interiors, grid_step=grid_step)
        chosen = {name: options.pop(name) for name in EVENT_OPTIONS}
        return function(arena=apply_events(loaded, chosen), **options)

    # Click lists options from the outermost decorator in, and these belong last.
    own = vars(with_arena).pop("__click_params__", [])
    decorated = stack(loading_options, event_options)(with_arena)
    vars(decorated)["__click_params__"] += own
    return click.argument("arena")(decorated)


def check_output(path: StrPath, *inputs: StrPath) -> Path:
    """`path`, once it is known to be writable, and neither the ARENA nor one of `inputs`."""
    if path == "-":
        raise ArenaError("-o needs the name of a file: `-` does not stand for standard output")
    context = click.get_current_context(silent=True)
    arena = context.params.get("arena") if context else None
    check_writable(path, inputs=[*inputs, arena] if isinstance(arena, str) else inputs)
    return as_path(path)


def warn_of_mid_air(arena: Arena, who: str, unit: Any, at: Positions) -> None:
    """Warn of the first few typed places at which `unit` has nothing to stand on."""
    said = (mid_air(arena, who, unit, place) for place in at.places[~at.listed])
    for text in itertools.islice(filter(None, said), 3):
        warnings.warn(text, ArenaWarning, stacklevel=2)


def read_sight(
    arena: Arena, attacker: str | None, target: str | None, rules: str | None
) -> dict[str, Any]:
    """The text of `sight_options` as keywords for `los_matrix` or `line_of_sight`."""
    return {
        "attacker": read_unit(game_of(arena), attacker),
        "target": read_unit(game_of(arena), target),
        "rules": read_rules(arena, rules),
    }


def read_unit(game: Game, text: str | None) -> Any:
    """The unit of `game` that typed text describes, or its default unit for no text.

    >>> from arenalos._api.games import GAMES
    >>> {read_unit(GAMES["hex"], text).height for text in ("vehicle", "1", "height=1")}
    {1}
    >>> read_unit(GAMES["table"], "hull=4.6x3,aircraft=yes").hull
    (4.6, 3.0)
    """
    word, fields = read_fields(text or "")
    kind = game.traits.unit_type
    fields = SYNTAX[game.traits.grid].unit_keywords(_read_value(word), fields)
    _check_fields(f"field of a {kind.__name__.lower()}", fields, inspect.signature(kind).parameters)
    return kind(**fields)


def read_rules(arena: Arena, text: str | None) -> Any:
    """The rules that typed text names: a rules file, a function, or a variant with any changes.

    The variant `own`, which is also the default, is the arena's own rules.

    >>> read_rules(arenalos.load("factory"), "diagram,blocking-points=4").name
    'diagram with blocking_points=4'
    """
    if text and is_file(text):
        return one_variant(text, arena)
    if text and names_function(text):
        return read_function(text)
    name, changes = read_fields(text or "")
    kind = type(arena.rules)
    if name.lower() not in ("", "own"):
        return kind.named(name, **changes)
    _check_fields("field of the rules", changes, [field.name for field in dataclasses.fields(kind)])
    return dataclasses.replace(arena.rules, **changes)


def read_choice(text: str) -> Choice | str:
    """The variant that typed text names, before any arena is known, or a rules file's name."""
    if is_file(text):
        return text
    if names_function(text):
        return Choice(base=read_function(text))
    name, changes = read_fields(text)
    return changed(name or None, changes, TRAITS.values())


def read_fields(text: str) -> tuple[str, dict[str, Any]]:
    """The word and the fields of the text `word,field=value,...`. Either part may be missing."""
    listed = text.replace(" with ", ",").split(",")  # `Rules.name` has a " with "
    parts = [part.strip() for part in listed if part.strip()]
    word = parts.pop(0) if parts and "=" not in parts[0] else ""
    fields = {}
    for part in parts:
        name, equals, value = part.partition("=")
        field = name.strip().lower().replace("-", "_")
        if not equals:
            raise ArenaError(f"expected field=value, not {part!r}, in {text!r}")
        if field in fields:
            raise ArenaError(f"{field} is given twice in {text!r}")
        fields[field] = _read_value(value.strip())
    return word, fields


def _check_fields(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for field in given:
        if field not in known:
            raise unknown(what, field, known)


def _read_value(text: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return _FLAGS.get(text.lower(), text.lower())
