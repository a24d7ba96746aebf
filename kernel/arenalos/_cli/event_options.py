"""The options that apply events to an arena before a command uses it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import click
import numpy as np

from arenalos import events
from arenalos._base.errors import ArenaError
from arenalos._cli.console import say
from arenalos._io.toml import located

# In the order in which they are applied, whatever the order typed.
_EVENTS = {
    "wind": ("1-6", "Turn the wind to blow this way, clockwise from 1 (north)."),
    "lift": ("LIFT=LEVEL", "Send a lift, by name or hex, to a storey: small=8."),
    "damage": ("TARGET=POINTS", "Damage a wall section, bridge hex or tank: 0613@0=40."),
    "destroy": ("TARGET", "Destroy one: 0613@0, the hexside 0510:4@0, or a name."),
    "fire": ("POSITION[=light]", "Light a fire, whose smoke drifts downwind."),
    "smoke": ("POSITION[=light]", "Place smoke, heavy unless said."),
}
EVENT_OPTIONS = (*_EVENTS, "seed")


def event_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add an option for each event, and `--seed`. Pass their values on to `apply_events`."""
    function = click.option(
        "--seed",
        type=click.IntRange(min=0),
        metavar="N",
        help="Seed the dice, which decide whether a tank explodes.  [default: 0]",
    )(function)
    for name, (metavar, text) in reversed(_EVENTS.items()):
        function = click.option(f"--{name}", multiple=True, metavar=metavar, help=text)(function)
    return function


def apply_events(arena: Any, options: Mapping[str, Any]) -> Any:
    """The arena after the events in `options`. Their reports go to standard error."""
    chosen = [(name, text) for name in _EVENTS for text in options.get(name) or ()]
    if not chosen:
        return arena
    rng = np.random.default_rng(options.get("seed") or 0)
    reports = []
    for name, text in chosen:
        with located(f"--{name} {text}"):
            arena, report = _event(name, text, rng)(arena)
        reports.append(report)
    for report in reports:
        say(str(report))
    return arena


def _event(name: str, text: str, rng: np.random.Generator) -> Callable[..., events.Outcome]:
    if name == "wind":
        return partial(events.turn_wind, wind=_number(name, text))
    if name == "destroy":
        return partial(events.destroy, target=text, rng=rng)
    subject, _, value = text.partition("=")
    if name == "lift":
        if not value:  # As a position: 0509@8.
            subject, _, value = text.partition("@")
        return partial(events.move_lift, lift=subject, to=_number(name, value))
    if name == "damage":
        return partial(events.damage, target=subject, points=_number(name, value), rng=rng)
    event = events.light_fire if name == "fire" else events.place_smoke
    return partial(event, at=subject, density=value or "heavy")


def _number(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ArenaError(f"write it as --{name} {_EVENTS[name][0]}, with a whole number") from None
