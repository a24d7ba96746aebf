"""Weapons on hexes, and a short table of the common ones."""

from __future__ import annotations

import functools
import itertools
import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from arenalos._base.errors import ArenaError, unknown, whole_number

Arc = Literal["front", "rear", "all"]
ARCS: tuple[Arc, ...] = get_args(Arc)

MAX_DAMAGE, MAX_RANGE, MAX_WEAPONS = 10_000, 999, 100
GUNNERY = 4
COMBAT_LIMITS = {"gunnery": (0, 12), "attacker_modifier": (0, 20), "target_modifier": (-4, 20)}


@dataclass(frozen=True)
class Weapon:
    """A weapon on hexes. `WEAPONS` has the common ones.

    Attributes:
        damage: That of a hit. For missiles, the mean.
        ranges: The last hex of short, medium and long range.
        minimum: Its minimum range, at and under which it is harder to hit with.
        arc: "front" bears on all but the rear arc of a Mech, on the forward arc of a vehicle, and
            all round for infantry. "rear" bears on the rear arc, and "all" on everything.
        name: What explanations call it. Weapons that differ only in name are equal.

    >>> Weapon(damage=10, ranges=(6, 12, 18), minimum=3) == WEAPONS["ppc"]
    True
    """

    damage: float
    ranges: tuple[int, int, int]
    minimum: int = 0
    arc: Arc = "front"
    name: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ArenaError(f"a weapon's name must be text, not {reprlib.repr(self.name)}")
        whose, damage = f"{self.name}: " if self.name else "a weapon's ", self.damage
        is_number = isinstance(damage, numbers.Real) and not isinstance(damage, bool)
        if not (is_number and 0 <= damage <= MAX_DAMAGE):
            raise ArenaError(
                f"{whose}damage must be a number from 0 to {MAX_DAMAGE:,}, "
                f"not {reprlib.repr(damage)}"
            )
        given: Any = self.ranges
        given = given.tolist() if isinstance(given, np.ndarray) else given
        if not isinstance(given, tuple | list) or len(given) != 3:
            raise ArenaError(
                f"{whose}ranges must be the last hexes of short, medium and long range, such as "
                f"(3, 6, 9), not {reprlib.repr(self.ranges)}"
            )
        ranges = tuple(whole_number(f"{whose}ranges: each", end, 0, MAX_RANGE) for end in given)
        if list(ranges) != sorted(ranges):
            raise ArenaError(
                f"{whose}ranges are out of order: {ranges} must rise from short to medium to long"
            )
        if not isinstance(self.arc, str) or self.arc not in ARCS:
            raise unknown("arc of a weapon", self.arc, ARCS)
        vars(self).update(
            damage=int(damage) if damage == int(damage) else float(damage),
            ranges=ranges,
            minimum=whole_number(f"{whose}minimum range", self.minimum, 0, ranges[-1]),
            arc=str(self.arc),
        )
        # Of numbers alone, so that it holds in any process that unpickles it.
        vars(self)["_hash"] = hash((self.damage, ranges, self.minimum, ARCS.index(self.arc)))

    def __hash__(self) -> int:
        return self._hash  # type: ignore[attr-defined]


def _missiles(name: str, each: int, means: dict[int, float], *rest: Any) -> Iterable[Weapon]:
    """Launchers, given the damage of a missile and the mean hits of each size of salvo."""
    return (
        Weapon(each * mean, *rest, name=f"{name}-{size}")  # type: ignore[misc]
        for size, mean in means.items()
    )


WEAPONS: Mapping[str, Weapon] = MappingProxyType(
    {
        weapon.name: weapon
        for weapon in (
            Weapon(3, (1, 2, 3), name="small-laser"),
            Weapon(5, (3, 6, 9), name="medium-laser"),
            Weapon(8, (5, 10, 15), name="large-laser"),
            Weapon(10, (6, 12, 18), 3, name="ppc"),
            Weapon(2, (1, 2, 3), name="flamer"),
            Weapon(2, (1, 2, 3), name="machine-gun"),
            Weapon(2, (8, 16, 24), 4, name="ac-2"),
            Weapon(5, (6, 12, 18), 3, name="ac-5"),
            Weapon(10, (5, 10, 15), name="ac-10"),
            Weapon(20, (3, 6, 9), name="ac-20"),
            Weapon(15, (7, 15, 22), 2, name="gauss-rifle"),
            *_missiles("lrm", 1, {5: 3.2, 10: 6.3, 15: 9.5, 20: 12.7}, (7, 14, 21), 6),
            *_missiles("srm", 2, {2: 1.4, 4: 2.6, 6: 4.0}, (3, 6, 9)),
        )
    }
)
"""The common weapons, by name. Wherever a `Weapon` goes, so does one of these names."""

TYPICAL = tuple(WEAPONS[name] for name in ("large-laser", "medium-laser", "medium-laser", "srm-6"))
"""The weapons of a unit that is given none: those of a typical medium Mech."""

Weapons: TypeAlias = Iterable[Weapon | str] | Weapon | str | None


def checked_weapons(given: Any) -> tuple[Weapon, ...]:
    """Some weapons and names as a tuple of weapons. One stands for a list of one."""
    if given is None:
        return TYPICAL
    if type(given) not in (list, tuple):
        if isinstance(given, Weapon | str):
            given = [given]
        elif np.iterable(given) and not isinstance(given, bytes | Mapping):
            given = list(itertools.islice(given, MAX_WEAPONS + 1))  # it may be endless
        else:
            raise ArenaError(
                f"weapons must be a list such as ['ppc', Weapon(5, (3, 6, 9))], "
                f"not {reprlib.repr(given)}"
            )
    if len(given) > MAX_WEAPONS:
        raise ArenaError(f"weapons holds more than the limit of {MAX_WEAPONS}")
    return tuple([each if isinstance(each, Weapon) else _named(each) for each in given])


def _named(name: object) -> Weapon:
    if not isinstance(name, str):
        raise ArenaError(f"each of weapons must be a Weapon or a name, not {reprlib.repr(name)}")
    return _look_up(name)


@functools.lru_cache(256)
def _look_up(name: str) -> Weapon:
    """The weapon with a name such as "ac-20", which may be spelt "AC/20" or "ac 20" too."""
    if found := WEAPONS.get("-".join(re.findall(r"[^\W\d_]+|\d+", name.lower()))):
        return found
    raise unknown("weapon", name, WEAPONS)


def combat_number(name: str, value: Any) -> int:
    """A checked gunnery or modifier, by its name in `COMBAT_LIMITS`."""
    least, most = COMBAT_LIMITS[name]
    if type(value) is int and least <= value <= most:
        return value
    return whole_number(name, value, least, most)
