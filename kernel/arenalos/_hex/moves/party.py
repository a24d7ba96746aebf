"""Who takes part in some states, wherever they stand: their kinds, their weights and their arms."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from arenalos._core.moves import NONE, Array
from arenalos._core.rules.hexes import KINDS, Unit
from arenalos._core.weapons import ARCS, TYPICAL, Weapon
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.kernel.arcs import front_side


@dataclass(frozen=True, eq=False)
class Member:
    """A checked unit, its weapons, and its tons or NONE. Get one from `member_of`.

    It is equal only to itself, so that a tuple of them is quick to look up.
    """

    unit: Unit
    weapons: tuple[Weapon, ...]
    tons: int


@functools.lru_cache(1024)
def member_of(unit: Unit | None, weapons: tuple[Weapon, ...] | None, tons: int = NONE) -> Member:
    """The one member for these. None is a Mech, or the typical weapons."""
    return Member(unit or Unit(), TYPICAL if weapons is None else weapons, tons)


USUAL = member_of(None, None)


@dataclass(frozen=True, eq=False)
class Party:
    """The moving unit, its enemies and then its friends. It is equal only to itself."""

    members: tuple[Member, ...]
    units: tuple[Unit, ...]
    enemies: int
    others: Array  # int64 [other unit, UNIT_KIND...], as `explore` takes them
    alike: list[tuple[Unit, Array]]  # each distinct unit among the enemies, and its slots
    arms: Array  # these two are as in a `View`
    damage: Array


@functools.lru_cache(256)
def party_of(members: tuple[Member, ...], enemies: int) -> Party:
    """The party of some members, of whom so many after the first are enemies."""
    units = tuple(member.unit for member in members)
    others = [(KINDS.index(m.unit.kind), m.unit.height, m.tons) for m in members[1:]]
    foes = units[1 : 1 + enemies]
    alike = [(unit, np.flatnonzero([unit == foe for foe in foes])) for unit in dict.fromkeys(foes)]
    armed = [(member.unit.kind, member.weapons) for member in members]
    parts = {each: _damage_table(*each) for each in armed[: 1 + enemies]}
    ends = np.cumsum([1, *map(len, parts.values())]).tolist()
    rows = {each: (ends[n], ends[n + 1] - ends[n]) for n, each in enumerate(parts)}
    arms = [(*rows[each], front_side_of(each[0])) for each in armed[: 1 + enemies]]
    damage = np.concatenate([np.zeros(fire.ROW_SIZE, np.float32), *parts.values()], axis=None)
    described = np.array(others, np.int64).reshape(-1, 3)
    return Party(members, units, enemies, described, alike, np.array(arms, np.int64), damage)


def front_side_of(kind: str) -> int:
    """How many degrees each way the front side of a kind of unit reaches."""
    return int(front_side(kind in ("mech", "infantry")))


def weapon_rows(weapons: tuple[Weapon, ...]) -> Array:
    """float64 [weapon, DAMAGE...]."""
    rows = [(w.damage, *w.ranges, w.minimum, ARCS.index(w.arc)) for w in weapons]
    return np.array(rows, np.float64).reshape(-1, fire.WEAPON)


@functools.lru_cache(256)
def _damage_table(kind: str, weapons: tuple[Weapon, ...]) -> Array:
    """One unit's part of a damage table."""
    rows = weapon_rows(weapons)
    reach, bases = int(rows[:, fire.LONG].max(initial=-1)), slice(fire.LEAST_BASE, fire.MISSES + 1)
    hexes, arcs, base = np.ogrid[: reach + 1, : fire.ANY_ARC + 1, bases]
    total = np.zeros((reach + 1, fire.ANY_ARC + 1, fire.ARC_SIZE))
    for weapon in rows:
        needs = fire.needs_of(weapon, KINDS.index(kind), hexes, arcs, base)
        total += weapon[fire.DAMAGE] * fire.ways_to_roll(needs)
    return (total / 36).astype(np.float32)
