"""Where units are, as numbers, and the checks on a turn's units.

A unit's number is its position's index. A VTOL adds its altitude times the number of positions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arenalos._base.checks import checked_index
from arenalos._base.derived import derived
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import located
from arenalos._core.moves import NONE, Array, role
from arenalos._core.rules.hexes import Rules, Unit, Unstated
from arenalos._hex.model import grid
from arenalos._hex.model.arena import (
    HexArena,
    label_of,
    layout_of,
    locate_place,
)
from arenalos._hex.model.layout import levels_at
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.moves.flight import CEILING
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.network import depths
from arenalos._hex.moves.surfaces import Surfaces

DEFAULT_WALK, USUAL_TONS = 4, Unstated(net.USUAL_TONS)
LIMITS = {
    "facing": (1, 6),
    "walk": (0, net.MAX_MP),
    "jump": (0, net.MAX_MP),
    "tons": (0, net.MAX_TONS),
}

_MOST_LABELS = 1 << 16  # that an arena keeps at hand
_NAMES = {
    "mech": "a Mech",
    "tracked": "a tracked vehicle",
    "wheeled": "a wheeled vehicle",
    "hover": "a hovercraft",
    "infantry": "infantry",
    "vtol": "a VTOL",
}


def checked_number(name: str, value: Any, whose: str = "") -> int:
    """A checked facing, count of movement points or weight, by its name in `LIMITS`."""
    least, most = LIMITS[name]
    if type(value) is int and least <= value <= most:
        return value
    return whole_number(whose + name, value, least, most)


def checked_own(name: str, value: Any, unit: Unit) -> int:
    """`checked_number` for the unit that moves, where None is the usual `walk` or `tons`."""
    if value is None and name == "walk":
        return DEFAULT_WALK
    if name == "tons" and (value is None or value is USUAL_TONS):
        return net.INFANTRY_TONS if unit.kind == "infantry" else net.USUAL_TONS
    return checked_number(name, value)


def check_abilities(unit: Unit, jumps: object, lies: object) -> None:
    """Raise if the unit is to jump or be prone, and its kind cannot."""
    if jumps and unit.kind == "vtol":
        raise ArenaError("a VTOL cannot jump: leave jump at 0")
    if lies and unit.kind != "mech":
        raise ArenaError(f"only a Mech can be prone, and this unit's kind is {unit.kind!r}")


def count_numbers(arena: HexArena, unit: Unit) -> int:
    """One more than the greatest number that the unit may have."""
    return len(layout_of(arena).positions) * (net.ALTITUDES if unit.kind == "vtol" else 1)


def number_of(arena: HexArena, unit: Unit, label: str) -> int:
    """The number for a label. A hovercraft's may name the water's surface, and a VTOL's the air."""
    if unit.kind in ("hover", "vtol"):
        (*cell, level), positions = locate_place(arena, label), layout_of(arena).positions
        below = [z for z in levels_at(positions, *cell) if z < level]
        if below and level not in levels_at(positions, *cell):
            under = arena.index(label_of(arena, (cell[0], cell[1], cell[2], below[-1])))
            altitude: int = level - below[-1] - depths(arena).item(under)
            if altitude == 0 or (altitude > 0 and unit.kind == "vtol"):
                return under + altitude * len(positions)
    return arena.index(label)


@derived(STRUCTURE)
def _known_labels(arena: HexArena) -> dict[tuple[str, str], int]:
    """The number for each label and kind of unit that `numbers_of` has lately been given.

    Reading a label costs a tenth of a ranking. Racing threads store the same numbers.
    """
    return {}


def numbers_of(
    arena: HexArena, given: Sequence[Any], units: Sequence[Unit], enemies: int
) -> list[int]:
    """Checked numbers, from the labels or numbers of the moving unit, its enemies and friends."""
    known, count = _known_labels(arena), len(layout_of(arena).positions)
    numbers: list[int] = []
    for at in given:
        unit = units[len(numbers)]
        if type(at) is int and 0 <= at < count:
            number = at
        elif not isinstance(at, str):
            number = checked_index(role(len(numbers), enemies), at, count_numbers(arena, unit))
        elif (number := known.get((at, unit.kind), NONE)) == NONE:
            if len(known) >= _MOST_LABELS:
                known.clear()
            with located(role(len(numbers), enemies)):
                number = known[at, unit.kind] = number_of(arena, unit, at)
        numbers.append(number)
    if len(set(numbers)) < len(numbers):
        check_stacking(arena, numbers, units, enemies)
    return numbers


def places_of(arena: HexArena, numbers: Any) -> Array:
    """int32 [number, 4]: the column, row, half and level."""
    positions = layout_of(arena).positions
    altitude, index = np.divmod(numbers, len(positions))
    places = positions[index]
    places[:, net.LEVEL] += np.where(altitude, depths(arena)[index] + altitude, 0)
    if (places[:, net.LEVEL] > grid.MAX_LEVEL).any():
        raise ArenaError(f"a VTOL is above level {grid.MAX_LEVEL}, which is the highest")
    return np.asarray(places)


def position_label(arena: HexArena, number: int) -> str:
    """The label for a number."""
    if number < len(layout_of(arena).positions) <= _MOST_LABELS:
        return arena.labels[number]
    return label_of(arena, places_of(arena, [number])[0].tolist())


def check_stacking(
    arena: HexArena, numbers: list[int], units: Sequence[Unit], enemies: int
) -> None:
    """Raise if more units are in one position than may be."""
    together: dict[int, list[int]] = {}
    for n, at in enumerate(numbers):
        if at == NONE:
            continue
        (here := together.setdefault(at, [])).append(n)
        for rule, most, counted in (
            ("one Mech", 1, [m for m in here if units[m].kind == "mech"]),
            ("two units of a side", net.MOST_OF_A_SIDE, [m for m in here if not 0 < m <= enemies]),
            ("four units", net.MOST_IN_A_HEX, here),
        ):
            if len(counted) > most:
                *rest, last = (role(m, enemies) for m in counted)
                raise ArenaError(
                    f"{', '.join(rest)} and {last} are {'all' if most > 1 else 'both'} at "
                    f"{position_label(arena, at)}: a position holds at most {rule}"
                )


def cannot_start(arena: HexArena, at: int, unit: Unit, rules: Rules) -> ArenaError:
    """The error for a unit that cannot be where it starts."""
    name, label = _NAMES[unit.kind], position_label(arena, at)
    if at >= len(layout_of(arena).positions):
        return ArenaError(
            f"{name} cannot fly at {label}: it must be in open air, above any trees, clear of "
            f"impassable terrain, and at most {CEILING} levels above the hex"
        )
    advice = ". Give the level at which it flies, after the @" * (unit.kind == "vtol")
    return ArenaError(_cannot_stand(label, unit, _surface(arena, at, unit, rules)) + advice)


def obstacle(arena: HexArena, at: int, unit: Unit, rules: Rules, tons: int | None) -> str:
    """Why no move of the unit can end on a position, or "" if one may, or if `at` is in the air."""
    if at >= len(layout_of(arena).positions):
        return ""
    feet, label = _surface(arena, at, unit, rules), position_label(arena, at)
    if not feet.can_stand[0]:
        return _cannot_stand(label, unit, feet)
    if (weight := checked_own("tons", tons, unit)) > feet.bears[0]:
        return f"it bears {feet.bears[0]} tons, and the unit weighs {weight}"
    return ""


def _surface(arena: HexArena, at: int, unit: Unit, rules: Rules) -> Surfaces:
    return Surfaces(arena, places_of(arena, [at]), unit, rules)


def _cannot_stand(label: str, unit: Unit, feet: Surfaces) -> str:
    causes = " and ".join(cause for cause, holds in feet.causes.items() if holds[0])
    return f"{_NAMES[unit.kind]} cannot stand at {label}, because of {causes or 'the lack of room'}"
