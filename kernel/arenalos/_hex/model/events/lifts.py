"""Loading, riding and calling lifts."""

import contextlib
import numbers

from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._core.positions import HexPosition
from arenalos._hex.model import grid, labels
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.events.outcome import (
    Outcome,
    checked_label,
    checked_plan,
    moved_to_levels,
    outcome,
    replacing,
)
from arenalos._hex.model.plan import MAX_AMOUNT, Lift, Plan


def move_lift(arena: HexArena, lift: str, to: int) -> Outcome:
    """Take a lift, given by name or by hex, to the stop at level `to`. Its doors open there.

    The ride takes `report.turns` turns, at 1 MP each. An overloaded car stays put.

    >>> import arenalos
    >>> print(move_lift(arenalos.load("factory"), "small", 4).report)
    Lift small goes from level 0 to 4. Its doors are open there, and shut elsewhere.
    """
    plan = checked_plan(arena)
    found = find_lift(plan, lift)
    if not isinstance(to, numbers.Integral) or isinstance(to, bool) or to not in found.stops:
        stops = ", ".join(map(str, found.stops))
        raise ArenaError(f"lift {found.name} has no storey at level {to!r}: it stops at {stops}")
    plan, text = _ride(plan, found, int(to))
    return outcome(arena, plan, text, turns=0 if found.overloaded else _storeys(found, int(to)))


def load_lift(arena: HexArena, lift: str, tons: int) -> Outcome:
    """Say how many tons are now aboard a lift. Over its limit it will not move.

    >>> import arenalos
    >>> print(load_lift(arenalos.load("factory"), "large", 150).report)
    Lift large carries 150 tons, over its limit of 125.
    """
    plan = checked_plan(arena)
    found = find_lift(plan, lift)
    loaded = found._replace(load=whole_number("a load in tons", tons, 0, MAX_AMOUNT))
    plan = plan._replace(lifts=replacing(plan.lifts, found, loaded))
    return outcome(arena, plan, f"{_load(loaded)}.")


def call_lift(arena: HexArena, lift: str, at: HexPosition) -> Outcome:
    """Call a lift from a position next to its shaft. It comes a storey at each `end_turn`.

    A call stands until the car arrives, so make rival calls in order of initiative.

    >>> import arenalos
    >>> call_lift(arenalos.load("factory"), "small", "0510@8").report.turns
    2
    """
    plan = checked_plan(arena)
    found = find_lift(plan, lift)
    at = checked_label(arena, "at", at)
    column, row, _, level = layout_of(arena).positions[arena.index(at)].tolist()
    if min(grid.distance(column, row, *spot) for spot in found.hexes) != 1:
        raise ArenaError(f"{at} is not next to the shaft of lift {found.name}")
    if level not in found.stops:
        raise ArenaError(f"lift {found.name} does not stop at the level of {at}")
    if found.called not in (None, level):
        text = f"Lift {found.name} is already on its way to level {found.called}."
        return outcome(arena, plan, text)
    if level == found.car:
        return outcome(arena, plan, f"Lift {found.name} is already at level {level}.")
    plan = plan._replace(lifts=replacing(plan.lifts, found, found._replace(called=level)))
    text = f"Lift {found.name} is called to level {level}."
    if found.overloaded:
        text += f" {_load(found)}, and waits until it is lighter."
    return outcome(arena, plan, text, turns=_storeys(found, level))


def end_turn(arena: HexArena) -> Outcome:
    """Let a turn pass: each lift that has been called comes one storey nearer.

    >>> import arenalos
    >>> called, _ = call_lift(arenalos.load("factory"), "small", "0510@8")
    >>> end_turn(called).arena.describe()["lifts"][0]["car"]
    4
    """
    plan = checked_plan(arena)
    texts = []
    for lift in plan.lifts:
        if lift.called is not None:
            step = 1 if lift.called > lift.car else -1
            plan, text = _ride(plan, lift, lift.stops[lift.stops.index(lift.car) + step])
            texts.append(text)
    return outcome(arena, plan, " ".join(texts) or "No lift has been called.")


def find_lift(plan: Plan, given: object) -> Lift:
    """The lift with this name, or in this hex."""
    for lift in plan.lifts:
        if isinstance(given, str) and lift.name.lower() == given.strip().lower():
            return lift
    with contextlib.suppress(ArenaError):
        spot = labels.parse(plan.size, given, allow="@")[:2]
        for lift in plan.lifts:
            if spot in lift.hexes:
                return lift
    raise unknown("lift", given, [lift.name for lift in plan.lifts])


def _storeys(lift: Lift, to: int) -> int:
    """How many storeys the car is from the stop at level `to`."""
    return abs(lift.stops.index(to) - lift.stops.index(lift.car))


def _load(lift: Lift) -> str:
    """A report's words for what a lift carries."""
    over = f", over its limit of {lift.limit}" if lift.overloaded else ""
    return f"Lift {lift.name} carries {lift.load} tons{over}"


def _ride(plan: Plan, lift: Lift, to: int) -> tuple[Plan, str]:
    """The plan with the car, and what lies in it, at level `to`; and the report's words."""
    if to == lift.car:
        return plan, f"Lift {lift.name} is already at level {to}."
    if lift.overloaded:
        return plan, f"{_load(lift)}, and stays at level {lift.car}."
    moved = lift._replace(car=to, called=None if lift.called == to else lift.called)
    plan = plan._replace(lifts=replacing(plan.lifts, lift, moved))
    text = f"Lift {lift.name} goes from level {lift.car} to {to}."
    return (
        moved_to_levels(plan, {(*spot, grid.WHOLE, lift.car): to for spot in lift.hexes}),
        f"{text} Its doors are open there, and shut elsewhere.",
    )
