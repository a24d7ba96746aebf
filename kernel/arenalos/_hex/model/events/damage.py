"""Damage to walls, bridges and tanks."""

from collections.abc import Iterable
from typing import Any

from arenalos._base.arrays import read_only
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._hex.model import grid, smoke, terrain, walls
from arenalos._hex.model.arena import HexArena, label_of, layout_of, plan_of
from arenalos._hex.model.events import targets
from arenalos._hex.model.events.dice import rolled_for
from arenalos._hex.model.events.outcome import (
    Outcome,
    checked_plan,
    moved_to_levels,
    outcome,
    replacing,
)
from arenalos._hex.model.events.rolls import Dice, Generator
from arenalos._hex.model.events.targets import BridgeHexes, WallSection
from arenalos._hex.model.layout import Layout, levels_at
from arenalos._hex.model.plan import HEAVY, MAX_AMOUNT, Hex, Place, Plan, Tank
from arenalos._hex.model.reshape import position_under
from arenalos._hex.model.resolve import densest, places, resolve
from arenalos._hex.model.writer import section_label

_EXPLODES_ON = 6  # on 2d6
_BLAST = (5, 5)  # the groups of damage that each unit beside an exploding tank takes


def damage(
    arena: HexArena,
    target: str,
    points: int,
    *,
    rng: Generator | None = None,
    dice: Iterable[int] | None = None,
    physical: bool = False,
) -> Outcome:
    """Take points off a wall section, a bridge hex or a tank. At CF 0 it is destroyed.

    The other arguments are those of `destroy`.

    >>> import arenalos
    >>> print(damage(arenalos.load("factory"), "0613@0", 100).report)
    Wall section 0613@0 has CF 60 left.
    """
    points = whole_number("the points of damage", points, 0, MAX_AMOUNT)
    return _hit(arena, target, points, Dice(rng, dice), physical)


def destroy(
    arena: HexArena,
    target: str,
    *,
    rng: Generator | None = None,
    dice: Iterable[int] | None = None,
    physical: bool = False,
) -> Outcome:
    """Destroy a wall section, a bridge hex or a tank, whatever its construction factor.

    Args:
        arena: The arena before.
        target: A hex with any level of the storey meant (`0613@4`), one side of a hex
            (`0510:4@0`), or the name of a tank or of a whole bridge. Where a hex holds two kinds
            of thing, put the kind first: `wall 0613@4`.
        rng: The generator that rolls for a tank that is shot and may be full.
        dice: In its place, the faces of real dice: one for whether the tank is full, unless that
            is known, then two for whether it explodes. An iterator can serve several events.
        physical: Whether it is a physical attack, which never sets a tank off.

    >>> import arenalos
    >>> arena, _ = destroy(arenalos.load("factory"), "0710")
    >>> destroy(arena, "0809").report.gone
    ('0610@8', '0809@8', '0909@8')
    """
    return _hit(arena, target, None, Dice(rng, dice), physical)


def _hit(arena: HexArena, target: str, points: int | None, dice: Dice, physical: bool) -> Outcome:
    """Damage a target by `points`, or destroy it outright if that is None."""
    found = targets.find(checked_plan(arena), target)
    flag("physical", physical)
    if isinstance(found, WallSection):
        result = _hit_wall(arena, found, points)
    elif isinstance(found, BridgeHexes):
        result = _hit_bridge(arena, found, points)
    else:
        result = _hit_tank(arena, found, points, dice, physical)
    dice.finish()
    return result


def _cf_left(what: str, cf: int | None, taken: int, points: int | None) -> int:
    """The construction factor that remains after a hit."""
    if points is None:
        return 0
    if cf is None:
        raise ArenaError(f"{what} has no construction factor: give it a cf, or destroy it outright")
    return max(cf - taken - points, 0)


def _hit_wall(arena: HexArena, section: WallSection, points: int | None) -> Outcome:
    plan = plan_of(arena)
    site = walls.canonical(plan.size, section.site)
    bottom = max(wall.storey_at(section.level)[0] for wall in section.parts)
    label = section_label(plan.size, section.site, bottom)
    remaining = []
    for wall in section.parts:
        key = site, wall.storey_at(section.level)[0]
        if key in wall.destroyed:
            continue
        damage_taken = {entry[:2]: entry[2] for entry in wall.damage}
        left = _cf_left(f"wall section {label}", wall.cf, damage_taken.pop(key, 0), points)
        if wall.cf and 0 < left < wall.cf:
            damage_taken[key] = wall.cf - left
        after = wall._replace(
            damage=tuple(sorted((*at, taken) for at, taken in damage_taken.items())),
            destroyed=wall.destroyed if left else tuple(sorted([*wall.destroyed, key])),
        )
        plan = plan._replace(walls=replacing(plan.walls, wall, after))
        remaining.append(left)
    if not remaining:
        raise ArenaError(f"wall section {label} is already destroyed")
    if any(remaining):
        return outcome(arena, plan, f"Wall section {label} has CF {max(remaining)} left.")
    plan = _with_rubble(plan, layout_of(arena), section.site[:2], bottom)
    text = f"Wall section {label} is destroyed, and leaves rubble."
    return outcome(arena, plan, text, destroyed=(label,))


def _with_rubble(plan: Plan, layout: Layout, spot: Hex, level: int) -> Plan:
    """The plan with a wall section's rubble, on the position at or under the section's foot."""
    rubble_at = {position_under(layout, at) for at in places(layout.split, [spot], level)}
    if any(at[3] != terrain.bed(plan.terrain, *spot) for at in rubble_at):
        return plan._replace(rubble=plan.rubble | rubble_at)
    rubble = plan.terrain.rubble.copy()
    rubble[spot] = max(rubble[spot], 1)
    return plan._replace(terrain=plan.terrain._replace(rubble=read_only(rubble)))


def _hit_bridge(arena: HexArena, deck: BridgeHexes, points: int | None) -> Outcome:
    plan, bridge = plan_of(arena), deck.bridge
    hexes = sorted(set(deck.hexes).intersection(bridge.standing))
    names = tuple(grid.hex_label(plan.size, *spot) for spot in hexes or deck.hexes)
    what = f"hex {names[0]} is" if len(names) == 1 else f"hexes {' '.join(names)} are"
    if not hexes:
        raise ArenaError(f"bridge {what} already gone")
    if points is not None and len(deck.hexes) > 1:
        raise ArenaError(f"damage goes to one hex of a bridge: name one of {' '.join(names)}")
    damage_taken = dict(bridge.damage)
    left = _cf_left(f"bridge hex {names[0]}", bridge.cf, damage_taken.get(hexes[0], 0), points)
    damage_taken = {spot: taken for spot, taken in damage_taken.items() if spot not in hexes}
    if bridge.cf and 0 < left < bridge.cf:
        damage_taken[hexes[0]] = bridge.cf - left
    after = bridge._replace(
        damage=tuple(sorted(damage_taken.items())),
        destroyed=bridge.destroyed if left else tuple(sorted([*bridge.destroyed, *hexes])),
    )
    plan = plan._replace(bridges=replacing(plan.bridges, bridge, after))
    if left:
        return outcome(arena, plan, f"Bridge hex {names[0]} has CF {left} left.")
    lost = places(layout_of(arena).split, set(bridge.standing) - set(after.standing), bridge.level)
    text = f"Bridge {what} destroyed." + ("" if after.standing else " The whole bridge falls.")
    return outcome(arena, _dropped(plan, lost), text, destroyed=names)


def _hit_tank(
    arena: HexArena, tank: Tank, points: int | None, dice: Dice, physical: bool
) -> Outcome:
    plan, layout = plan_of(arena), layout_of(arena)
    if tank.destroyed:
        raise ArenaError(f"tank {tank.name} is already destroyed")
    left = _cf_left(f"tank {tank.name}", tank.cf, tank.damage, points)
    if tank.cf and left:
        plan = plan._replace(
            tanks=replacing(plan.tanks, tank, tank._replace(damage=tank.cf - left))
        )
        return outcome(arena, plan, f"Tank {tank.name} has CF {left} left.")
    after, rolls, rolled = _shot(tank, dice) if tank.solid and not physical else (tank, (), "")
    plan = plan._replace(
        tanks=replacing(plan.tanks, tank, after._replace(damage=0, destroyed=True))
    )
    tops = [
        place
        for spot in tank.hexes
        for place in places(layout.split, [spot], terrain.surface(layout.terrain, *spot))
    ]
    facts: dict[str, Any] = {"destroyed": (tank.name,), "rolls": rolls}
    if sum(rolls) < _EXPLODES_ON:
        text = f"Tank {tank.name} is destroyed.{rolled}"
        return outcome(arena, _dropped(plan, tops), text, **facts)
    plan = plan._replace(fires=densest([*plan.fires, *((*top, HEAVY) for top in tops)]))
    around = {grid.neighbour(*spot, way) for spot in tank.hexes for way in range(1, 7)}
    damaged = tuple(
        label_of(arena, (*spot, half, level))
        for spot in sorted(around.difference(tank.hexes))
        if grid.on_map(plan.size, *spot)
        for half in grid.halves(int(layout.split[spot]))
        for level in levels_at(layout.positions, *spot, half)
    )
    text = (
        f"Tank {tank.name} explodes and burns.{rolled} A unit at {' '.join(damaged)} takes "
        f"{sum(_BLAST)} damage, as missile hits in groups of {_BLAST[0]} on the front table."
    )
    return outcome(arena, _dropped(plan, tops), text, damaged=damaged, hits=_BLAST, **facts)


def _shot(tank: Tank, dice: Dice) -> tuple[Tank, tuple[int, ...], str]:
    """Roll for a solid tank that is shot to pieces.

    Returns the tank, known to be full or empty; the 2d6 for an explosion, if it was full; and the
    report's words for both.
    """
    if not dice and tank.full is not False:
        raise ArenaError(f"tank {tank.name} may explode: pass rng, or physical=True, or real dice")
    tank = rolled_for(tank, dice)
    if not tank.full:
        return tank, (), " It was empty."
    first, second = (dice.roll(f"2d6 for whether tank {tank.name} explodes") for _ in range(2))
    text = f" It was full. Rolled: {first} + {second} = {first + second}"
    return tank, (first, second), f"{text}, and {_EXPLODES_ON} or more sets it off."


def _dropped(plan: Plan, lost: list[Place]) -> Plan:
    """The plan once the fire, smoke and rubble on `lost` places have dropped to what is below."""
    if not (plan.fires or plan.smoke or plan.rubble):
        return plan
    layout = resolve(plan._replace(fires=frozenset()))
    gone = set(lost)
    rubble = frozenset(position_under(layout, at) if at in gone else at for at in plan.rubble)
    return moved_to_levels(
        plan._replace(rubble=rubble), {at: smoke.surface_under(layout, at)[3] for at in lost}
    )
