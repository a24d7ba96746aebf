"""Fire, wind and smoke."""

from collections.abc import Sequence

from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.positions import HexPosition, HexSelection
from arenalos._hex.events.outcome import Outcome, label_of, outcome, plan_of
from arenalos._hex.model import labels, smoke
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.plan import DENSITIES, Place
from arenalos._hex.model.resolve import densest
from arenalos._hex.readers.values import choice


def smoke_from(arena: HexArena, fire: HexPosition, wind: int | None = None) -> list[str]:
    """The labels that a fire would fill with smoke, in matrix order. The arena is not changed.

    `wind` is the direction that it blows towards, clockwise from 1 (north). The default is the
    arena's own, which is 5 unless its file or an event says otherwise.

    >>> import arenalos
    >>> smoke_from(arenalos.load("factory"), "0909@8", wind=5)
    ['0808@0', '0809@8', '0910@0']
    """
    plan = plan_of(arena)
    wind = plan.wind if wind is None else whole_number("the wind", wind, 1, 6)
    return [
        arena._label(at) for at in smoke.drift(arena._layout, _fire_position(arena, fire), wind)
    ]


def light_fire(arena: HexArena, at: HexPosition, *, density: str = "heavy") -> Outcome:
    """Light a fire. From now on its smoke follows the wind, and the walls and floors that stand.

    >>> import arenalos
    >>> light_fire(arenalos.load("factory"), "0909@0").report.smoke
    ('0808@0', '0809@0', '0910@0')
    """
    plan = plan_of(arena)
    place = _fire_position(arena, at)
    fires = densest([*plan.fires, (*place, choice("density", density, DENSITIES))])
    return outcome(arena, plan._replace(fires=fires), f"A fire burns at {arena._label(place)}.")


def turn_wind(arena: HexArena, wind: int) -> Outcome:
    """Make the wind blow towards a direction, clockwise from 1 (north). Fires' smoke moves.

    >>> import arenalos
    >>> burning, _ = light_fire(arenalos.load("factory"), "0909@0")
    >>> report = turn_wind(burning, 6).report
    >>> report.smoke, report.cleared
    (('0908@0',), ('0910@0',))
    """
    plan = plan_of(arena)._replace(wind=whole_number("the wind", wind, 1, 6))
    return outcome(arena, plan, f"The wind blows towards direction {plan.wind}.")


def place_smoke(arena: HexArena, at: HexSelection, *, density: str = "heavy") -> Outcome:
    """Put `light` or `heavy` smoke at one or more positions, or take it away with `none`.

    It replaces any smoke placed there before, and stays whatever the wind does.

    >>> import arenalos
    >>> place_smoke(arenalos.load("factory"), "0513@4 0612e@0", density="light").report.smoke
    ('0513@4', '0612e@0')
    """
    plan = plan_of(arena)
    points = choice("density", density, {**DENSITIES, "none": 0})
    places = {arena._locate_dry(label) for label in _labels(arena, at)}
    if not places:
        raise ArenaError("smoke needs at least one label, such as '0101@0'")
    clouds = {cloud for cloud in plan.smoke if cloud[:4] not in places}
    clouds.update((*place, points) for place in places if points)
    where = " ".join(map(arena._label, sorted(places)))
    text = f"{('No placed', 'Light', 'Heavy')[points]} smoke lies at {where}."
    return outcome(arena, plan._replace(smoke=frozenset(clouds)), text)


def _labels(arena: HexArena, given: HexSelection | None) -> Sequence[str]:
    """The labels of a selection, in which one text may also hold several."""
    items = given if isinstance(given, list | tuple) else [given]
    if given is None or all(isinstance(item, str) for item in items):
        return labels.words(given)
    return arena._labels(arena._positions("the smoke", given).places)


def _fire_position(arena: HexArena, given: HexPosition) -> Place:
    """The place of a fire, which must be on something."""
    label = label_of(arena, "the fire", given)
    place = arena._locate_dry(label)
    under = smoke.surface_under(arena._layout, place)
    if under[3] < place[3]:
        raise ArenaError(
            f"a fire at {label} has nothing to burn on: the surface under it is "
            f"{arena._label(under)}"
        )
    return place
