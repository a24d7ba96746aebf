"""What every event returns, and what every event checks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import checked_index
from arenalos._base.errors import ArenaError
from arenalos._hex.model import labels
from arenalos._hex.model.arena import (
    HexArena,
    changed,
    label_of,
    layout_of,
    locate_place,
    plan_of,
    positions_of,
)
from arenalos._hex.model.grid import position_label
from arenalos._hex.model.plan import Place, Plan
from arenalos._hex.model.resolve import densest, pack

_Item = TypeVar("_Item")


@dataclass(frozen=True, kw_only=True)
class Report:
    """What an event did. Printed, it says so in words. Every label is as in `arena.labels`.

    Attributes:
        text: What happened, in words.
        gone: The positions that exist no longer.
        added: The positions that are new.
        destroyed: The wall sections, tank, or hexes of bridge, woods or building destroyed.
        damaged: The positions whose units take `hits`. Applying them is the caller's job.
        hits: The damage to each, in groups: missile hits on the front table.
        smoke: The places that have newly filled with smoke.
        cleared: The places that the smoke has left.
        turns: The turns that a lift's ride took, or that a called lift will take.
        starts: Each player's start position.
        rolls: Every die rolled in the open, in order.

    >>> import arenalos
    >>> report = arenalos.events.destroy(arenalos.load("factory"), "0710").report
    >>> print(report)
    Bridge hex 0710 is destroyed.
    >>> report.gone
    ('0710@8',)
    """

    text: str
    gone: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    destroyed: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()
    hits: tuple[int, ...] = ()
    smoke: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    turns: int = 0
    starts: tuple[str, ...] = ()
    rolls: tuple[int, ...] = ()

    def __str__(self) -> str:
        return self.text


class Outcome(NamedTuple):
    """The arena after an event, and the report: `arena, report = events.destroy(arena, ...)`."""

    arena: HexArena
    report: Report


def checked_plan(arena: object) -> Plan:
    """The content of a hex arena. Anything else is refused."""
    if not isinstance(arena, HexArena):
        hint = ": pass its `.arena`" if isinstance(arena, Outcome) else ""
        raise ArenaError(f"events happen on a hex arena, not on a {type(arena).__name__}{hint}")
    return plan_of(arena)


def checked_label(arena: HexArena, what: str, given: object) -> str:
    """The label of a position that a user gave as a label or as an index."""
    if isinstance(given, str):
        return given
    positions = layout_of(arena).positions
    return label_of(arena, tuple(positions[checked_index(what, given, len(positions))].tolist()))


def places_of(arena: HexArena, what: str, given: object) -> list[Place]:
    """The places of a selection, in its order. One text may also hold several labels."""
    items = given if isinstance(given, list | tuple) else [given]
    if given is None or all(isinstance(item, str) for item in items):
        return [locate_place(arena, label) for label in labels.words(given)]
    return list(map(tuple, positions_of(arena, what, given).places.tolist()))


def place_labels(arena: HexArena, places: Iterable[Any]) -> tuple[str, ...]:
    """The label of each place."""
    size = plan_of(arena).size
    return tuple([position_label(size, *place) for place in places])


def outcome(before: HexArena, plan: Plan, text: str, **facts: Any) -> Outcome:
    """The result of an event that turns the arena's plan into `plan`.

    `text` and `facts` are fields of the report. The changes in positions and smoke are added here.
    """
    after = changed(before, plan)
    old, new = layout_of(before), layout_of(after)
    if old.positions is not new.positions:
        facts["gone"] = _missing(before, old.positions, new.positions)
        facts["added"] = _missing(before, new.positions, old.positions)
    if old.smoke is not new.smoke:
        was, now = (set(map(tuple, each.smoke[:, :4].tolist())) for each in (old, new))
        facts["cleared"] = place_labels(before, sorted(was - now))
        facts["smoke"] = place_labels(before, sorted(now - was))
    if plan.smoke == plan_of(before).smoke:  # placed smoke that only rose or fell is no news
        for field, verb in (("smoke", "fills"), ("cleared", "clears from")):
            if facts.get(field):
                text += f" Smoke {verb} {' '.join(facts[field])}."
    return Outcome(after, Report(text=text, **facts))


def _missing(
    arena: HexArena, rows: NDArray[np.int32], others: NDArray[np.int32]
) -> tuple[str, ...]:
    """The labels of the positions in `rows` that are not in `others`. Both are sorted."""
    keys, known = pack(rows), pack(others)
    found = rows[np.append(known, -1)[known.searchsorted(keys)] != keys]
    return place_labels(arena, found.tolist())


def moved_to_levels(plan: Plan, levels: Mapping[Place, int]) -> Plan:
    """The plan with the fire, smoke and rubble at these places taken to new levels."""

    def moved(found: Iterable[Any]) -> list[Any]:
        return [(*at[:3], levels.get(at[:4], at[3]), *at[4:]) for at in found]

    return plan._replace(
        fires=densest(moved(plan.fires)),
        smoke=densest(moved(plan.smoke)),
        rubble=frozenset(moved(plan.rubble)),
    )


def replacing(items: Iterable[_Item], old: _Item, new: _Item) -> tuple[_Item, ...]:
    """`items` with `new` in the place of `old`."""
    return tuple(new if item is old else item for item in items)
