"""Fire, wind and smoke."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from arenalos._base.arrays import read_only
from arenalos._base.checks import choice
from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.positions import HexPosition, HexSelection
from arenalos._hex.model import grid, smoke, terrain
from arenalos._hex.model.arena import (
    HexArena,
    changed,
    label_of,
    layout_of,
    locate_dry,
    smoke_of_fires,
)
from arenalos._hex.model.events.outcome import (
    Outcome,
    Report,
    checked_label,
    checked_plan,
    outcome,
    place_labels,
    places_of,
)
from arenalos._hex.model.plan import DENSITIES, Place
from arenalos._hex.model.resolve import densest, resmoked

_DENSITIES = {"none": 0, **DENSITIES}


def smoke_from(arena: HexArena, fire: HexPosition, wind: int | None = None) -> list[str]:
    """The labels that a fire would fill with smoke, in matrix order. The arena is not changed.

    `wind` is the direction that it blows towards, clockwise from 1 (north). The default is the
    arena's own, which is 5 unless its file or an event says otherwise.

    >>> import arenalos
    >>> smoke_from(arenalos.load("factory"), "0909@8", wind=5)
    ['0808@0', '0809@8', '0910@0']
    """
    plan = checked_plan(arena)
    wind = plan.wind if wind is None else whole_number("the wind", wind, 1, 6)
    return [
        label_of(arena, at)
        for at in smoke.drift(layout_of(arena), _fire_position(arena, fire), wind)
    ]


def light_fire(arena: HexArena, at: HexPosition, *, density: str = "heavy") -> Outcome:
    """Light a fire. From now on its smoke follows the wind, and the walls and floors that stand.

    >>> import arenalos
    >>> light_fire(arenalos.load("factory"), "0909@0").report.smoke
    ('0808@0', '0809@0', '0910@0')
    """
    plan = checked_plan(arena)
    place = _fire_position(arena, at)
    fires = densest([*plan.fires, (*place, choice("density", density, DENSITIES))])
    return outcome(arena, plan._replace(fires=fires), f"A fire burns at {label_of(arena, place)}.")


def turn_wind(arena: HexArena, wind: int) -> Outcome:
    """Make the wind blow towards a direction, clockwise from 1 (north). Fires' smoke moves.

    >>> import arenalos
    >>> burning, _ = light_fire(arenalos.load("factory"), "0909@0")
    >>> report = turn_wind(burning, 6).report
    >>> report.smoke, report.cleared
    (('0908@0',), ('0910@0',))
    """
    plan = checked_plan(arena)._replace(wind=whole_number("the wind", wind, 1, 6))
    return outcome(arena, plan, f"The wind blows towards direction {plan.wind}.")


def place_smoke(
    arena: HexArena, at: HexSelection, *, density: str | Iterable[str | int] = "heavy"
) -> Outcome:
    """Put `light` or `heavy` smoke at one or more positions, or take it away with `none`.

    It replaces any smoke placed there before, and stays whatever the wind does. `density` may also
    list one for each position, as words or as numbers from 0 to 2, to move smoke in one event.

    >>> import arenalos
    >>> place_smoke(arenalos.load("factory"), "0513@4 0612e@0", density="light").report.smoke
    ('0513@4', '0612e@0')
    """
    plan = checked_plan(arena)
    places = [terrain.above_water(plan.terrain, p) for p in places_of(arena, "the smoke", at)]
    if not places:
        raise ArenaError("smoke needs at least one label, such as '0101@0'")
    placed = dict(zip(places, _densities(density, len(places)), strict=True))
    by_density: tuple[list[Place], ...] = [], [], []
    for place, points in sorted(placed.items()):
        by_density[points].append(place)
    texts = [
        f"{word} smoke lies at {' '.join(place_labels(arena, where))}."
        for word, where in zip(("No placed", "Light", "Heavy"), by_density, strict=True)
        if where
    ]
    # Every step from here touches only these places, but for copying the set and the rows.
    new = {(*place, points) for place, points in placed.items() if points}
    old = {(*place, points) for place in placed for points in DENSITIES.values()} - new
    clouds = plan.smoke if plan.smoke.isdisjoint(old) else plan.smoke - old
    drifted = smoke_of_fires(arena, plan.fires, plan.wind)
    rows, filled, cleared = resmoked(
        layout_of(arena).smoke, {at: max(own, drifted.get(at, 0)) for at, own in placed.items()}
    )
    report = Report(
        text=" ".join(texts),
        smoke=place_labels(arena, filled),
        cleared=place_labels(arena, cleared),
    )
    return Outcome(changed(arena, plan._replace(smoke=clouds | new), clouds=rows), report)


def _densities(given: Any, count: int) -> list[int]:
    """The `density` argument of `place_smoke`, as a number for each of `count` places."""
    given = given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [choice("density", given, _DENSITIES)] * count
    listed = list(itertools.islice(given, count + 1))
    if len(listed) != count:
        raise ArenaError(f"density must be one word, or list one for each of the {count} positions")
    return [
        choice("density", each, _DENSITIES)
        if isinstance(each, str)
        else whole_number("each density", each, 0, 2)
        for each in listed
    ]


def put_out_fire(arena: HexArena, at: HexSelection) -> Outcome:
    """Put out the fire at one or more positions. Its smoke clears.

    A board's fire, or one from the `fire` layer, is put out from any position of its hex.

    >>> import arenalos
    >>> burning, _ = light_fire(arenalos.load("factory"), "0909@0")
    >>> print(put_out_fire(burning, "0909@0").report)
    The fire at 0909@0 is out. Smoke clears from 0808@0 0809@0 0910@0.
    """
    plan = checked_plan(arena)
    land = plan.terrain
    places = {terrain.above_water(land, place) for place in places_of(arena, "at", at)}
    if not places:
        raise ArenaError("at needs at least one label, such as '0101@0'")
    burning = {fire[:4] for fire in plan.fires}
    for place in sorted(places - burning):
        if not land.fire[place[:2]]:
            near = " ".join(label_of(arena, at) for at in sorted(burning) if at[:2] == place[:2])
            hint = f". Hex {grid.hex_label(plan.size, *place[:2])} burns at {near}" if near else ""
            raise ArenaError(f"there is no fire at {label_of(arena, place)}{hint}")
    if hexes := [place[:2] for place in places if land.fire[place[:2]]]:
        plane = land.fire.copy()
        plane[tuple(np.transpose(hexes))] = 0
        land = land._replace(fire=read_only(plane))
    fires = frozenset(fire for fire in plan.fires if fire[:4] not in places)
    text = f"The fire at {' '.join(label_of(arena, place) for place in sorted(places))} is out."
    return outcome(arena, plan._replace(terrain=land, fires=fires), text)


def _fire_position(arena: HexArena, given: HexPosition) -> Place:
    """The place of a fire. One in mid-air is refused."""
    label = checked_label(arena, "the fire", given)
    place = locate_dry(arena, label)
    under = smoke.surface_under(layout_of(arena), place)
    if under[3] < place[3]:
        raise ArenaError(
            f"a fire at {label} has nothing to burn on: the surface under it is "
            f"{label_of(arena, under)}"
        )
    return place
