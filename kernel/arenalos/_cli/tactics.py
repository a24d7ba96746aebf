"""The best move of `arenalos moves`, in a player's words."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence

from arenalos._core.moves import Enemy
from arenalos._core.rules.hexes import KINDS, Unit
from arenalos._core.weapons import Weapon, Weapons, checked_weapons
from arenalos._hex.moves.arcs import SIDES
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.party import weapon_rows
from arenalos._moves.results import Moves, Shots, search_of

_COMPASS = "north", "north-east", "south-east", "south", "south-west", "north-west"


def explained(
    best: Moves, unit: object, weapons: Weapons, enemies: Sequence[Enemy], anticipate: bool
) -> list[str]:
    """Sentences on the one move in `best`: whom it can shoot, on what roll, and what comes back."""
    move, out, back = best[0], best.outgoing, best.incoming
    names = [f"enemy {n} at {at}" for n, at in enumerate(search_of(best).enemies, 1)]
    going = "stand at" if move.mode == "stand" else f"{move.mode} to"
    if not move.facing:
        lines = [f"Best: {going} {move.label}."]
        lines += _sightings("It sees", names, out, " (in cover)", "It sees no enemy.")
        lines += _sightings("It is seen by", names, back, " (it has cover)", "No enemy sees it.")
        away = f"The nearest enemy is {best.feature('path_range')[0]:.1f} inches' walk away."
        return [*lines, away] if names else lines[:1]

    lines = [
        f"Best: {going} {move.label}, facing {_COMPASS[move.facing - 1]}"
        f"{', and lie prone' * bool(best.prone[0])}. That adds {best.attacker_modifiers[0]} to its "
        f"own shots, and {best.target_modifiers[0]} to those at it."
    ]
    lines += ["It meets a hazard."] * bool(best.hazards[0])
    ranges = best.ranges[0].tolist()
    for n in sorted(range(len(names)), key=lambda n: -out.damage[0, n]):
        if out.damage[0, n]:
            told = _volley(unit, weapons, ranges[n], out, n, faces=True)
            lines.append(f"It can shoot {names[n]}, {told}")
        elif out.visible[0, n]:
            lines.append(
                f"It sees {names[n]}, at range {ranges[n]}, but has no weapon that can hit."
            )
    if names and not out.damage.any():
        lines.append(
            f"It has no shot. The nearest enemy is {best.feature('path_range')[0]:g} MP off."
        )
    for n, enemy in enumerate(enemies):
        if back.damage[0, n]:
            told = _volley(enemy.unit, enemy.weapons, ranges[n], back, n, enemy.facing is not None)
            lines.append(f"{names[n].replace('e', 'E', 1)} can shoot it, {told}")
    lines += ["Nothing comes back."] * bool(names and not back.damage.any())
    if anticipate and names:
        dealt, taken = (best.feature(name)[0] for name in ("damage_dealt", "damage_taken"))
        lines.append(
            f"Once the enemies have answered, it should deal {dealt:.1f} and take {taken:.1f}."
        )
    return lines


def _volley(unit: object, weapons: Weapons, hexes: int, shots: Shots, n: int, faces: bool) -> str:
    """The range, the side hit, the rolls and the damage of a shot at or from enemy `n`."""
    kind, own = (
        KINDS.index(unit.kind if isinstance(unit, Unit) else "mech"),
        checked_weapons(weapons),
    )
    arc = shots.arc[0, n] if faces else fire.ANY_ARC
    needs = fire.needs_of(weapon_rows(own).T, kind, hexes, arc, shots.to_hit[0, n]).tolist()
    alike = collections.Counter(zip(map(_name, own), needs, strict=True))
    rolls = [
        f"{f'{count} x ' * (count > 1)}{name} on {max(roll, 2)}+ "
        f"({fire.ways_to_roll(roll) / 36:.0%})"
        for (name, roll), count in alike.items()
        if roll < fire.MISSES
    ]
    side = SIDES[shots.side[0, n]].replace("right", "right side").replace("left", "left side")
    return (
        f"at range {hexes} in the {side}{', in cover' * bool(shots.cover[0, n])}: "
        f"{', '.join(rolls)}. That is {shots.damage[0, n]:.1f} expected damage."
    )


def _name(weapon: Weapon) -> str:
    return weapon.name or f"{weapon.damage:g} damage"


def _sightings(
    opening: str, names: list[str], shots: Shots, cover: str, none: str
) -> Iterator[str]:
    """One sentence on the enemies that a model sees, or that see it."""
    seen = [
        name + cover * bool(shots.cover[0, n])
        for n, name in enumerate(names)
        if shots.visible[0, n]
    ]
    yield f"{opening} {'; '.join(seen)}." if seen else none
