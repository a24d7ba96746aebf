"""The options that apply events to an arena before a command uses it."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import click
import numpy as np

from arenalos import events
from arenalos._base.errors import ArenaError
from arenalos._base.files import check_writable
from arenalos._base.toml import located
from arenalos._cli.console import say
from arenalos._hex.model.events.rolls import warn_of_spare_dice

# In the order in which they are applied, whatever the order typed. Each may be repeated, and those
# with no word for their value are flags.
_EVENTS = {
    "starts": ("PLAYERS", "Roll a start position for each player."),
    "fill_tanks": ("", "Roll in secret for which tanks are full. Only --save keeps the result."),
    "wind": ("1-6", "Turn the wind to blow this way, clockwise from 1 (north)."),
    "load": ("LIFT=TONS", "Set the weight aboard a lift."),
    "lift": ("LIFT=LEVEL", "Send a lift, by name or hex, to a storey: small=8."),
    "call": ("LIFT=POSITION", "Call a lift from next to its shaft: small=0510@8."),
    "damage": ("TARGET=POINTS", "Damage a wall section, bridge hex or tank: 0613@0=40."),
    "destroy": ("TARGET", "Destroy one: 0613@0, the hexside 0510:4@0, or a name."),
    "fire": ("POSITION[=light]", "Light a fire, whose smoke drifts downwind."),
    "put_out": ("POSITION", "Put out a fire. Its smoke clears."),
    "smoke": ("POSITION[=light]", "Place smoke, heavy unless said. =none takes it away."),
    "end_turn": ("", "Bring each called lift one storey nearer. Repeat it for more turns."),
}
_SETTINGS: dict[str, dict[str, Any]] = {
    "physical": {"is_flag": True, "help": "The damage is physical, and sets no tank off."},
    "seed": {
        "type": click.IntRange(min=0),
        "metavar": "N",
        "help": "Seed the dice, to repeat a run.  [default: a new seed, which is printed]",
    },
    "dice": {
        "metavar": "FACES",
        "multiple": True,
        "help": "Use real dice, in order. 5,3,4 is a full tank, then 7 on the 2d6 to explode.",
    },
    "save": {"metavar": "FILE", "help": "Save the arena after its events, as a .toml file."},
}
_REPEATED_FLAG: dict[str, Any] = {"count": True, "callback": lambda _, __, times: (True,) * times}
EVENT_OPTIONS = (*_EVENTS, *_SETTINGS)


def event_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `EVENT_OPTIONS`. Pass their values on to `apply_events`."""
    for name, keywords in reversed(_SETTINGS.items()):
        function = click.option(_option(name), **keywords)(function)
    for name, (metavar, text) in reversed(_EVENTS.items()):
        keywords = {"multiple": True, "metavar": metavar} if metavar else _REPEATED_FLAG
        function = click.option(_option(name), help=text, **keywords)(function)
    return function


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def apply_events(arena: Any, options: Mapping[str, Any]) -> Any:
    """The arena after the events in `options`, saved if they ask. Reports go to standard error."""
    given = click.get_current_context().params
    if (path := options["save"]) is not None:
        check_writable(path, inputs=_other_words(given))
    seed = secrets.randbelow(1_000_000) if given["seed"] is None else given["seed"]
    rng = np.random.default_rng(seed)
    unused, faces = rng.bit_generator.state, _faces(options)
    dice = {"rng": rng} if faces is None else {"dice": faces}

    lines = []
    for name in _EVENTS:
        for text in options[name]:
            with located(_option(name) if text is True else f"{_option(name)} {text}"):
                arena, report = _event(name, text, dice, options["physical"])(arena)
            lines.append(str(report))
    if rng.bit_generator.state != unused:
        given["seed"] = seed  # for the command's other arenas, and the commands that a page offers
        lines.append(f"The seed was {seed}: --seed {seed} repeats these rolls.")
    if path is not None:
        arena.save(path)
        lines.append(f"Saved the arena as {path}.")
    for line in lines:
        say(line)
    warn_of_spare_dice(faces or ())
    return arena


def _other_words(given: Mapping[str, Any]) -> Iterator[str]:
    """All the command's other arguments, any of which may name a file that it reads."""
    for name, value in given.items():
        words = value if isinstance(value, tuple) else [value]
        yield from (word for word in words if word and isinstance(word, str) and name != "save")


def _faces(options: Mapping[str, Any]) -> Iterator[int] | None:
    if not options["dice"]:
        return None
    text = ",".join(options["dice"])
    if options["seed"] is not None:
        raise ArenaError("give --seed or --dice, not both")
    try:
        return iter([int(face) for face in text.replace(",", " ").split()])
    except ValueError:
        raise ArenaError(f"--dice {text}: list the faces rolled, such as --dice 5,3,4") from None


def _event(
    name: str, text: str, dice: Mapping[str, Any], physical: bool
) -> Callable[..., events.Outcome]:
    if name == "starts":
        return partial(events.roll_starts, players=_number(name, text), **dice)
    if name == "fill_tanks":
        return partial(events.fill_tanks, **dice)
    if name == "end_turn":
        return events.end_turn
    if name == "put_out":
        return partial(events.put_out_fire, at=text)
    if name == "wind":
        return partial(events.turn_wind, wind=_number(name, text))
    if name == "destroy":
        return partial(events.destroy, target=text, physical=physical, **dice)
    subject, _, value = text.partition("=")
    if name == "load":
        return partial(events.load_lift, lift=subject, tons=_number(name, value))
    if name == "lift":
        if not value:  # As a position: 0509@8.
            subject, _, value = text.partition("@")
        return partial(events.move_lift, lift=subject, to=_number(name, value))
    if name == "call":
        if not value:
            raise ArenaError(f"write it as --call {_EVENTS[name][0]}")
        return partial(events.call_lift, lift=subject, at=value)
    if name == "damage":
        points = _number(name, value)
        return partial(events.damage, target=subject, points=points, physical=physical, **dice)
    event = events.light_fire if name == "fire" else events.place_smoke
    return partial(event, at=subject, density=value or "heavy")


def _number(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ArenaError(f"write it as --{name} {_EVENTS[name][0]}, with a whole number") from None
