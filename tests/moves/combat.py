"""Shots, paths and whole games, read plainly from the rules."""

import dataclasses
import heapq
import itertools
import math

import numpy as np

import arenalos
from arenalos import Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import locate_place
from arenalos._hex.sight.explain import trace_of
from arenalos.moves import MODES, SIDES, WEAPONS, Enemy

TYPICAL = [WEAPONS[name] for name in ("large-laser", "medium-laser", "medium-laser", "srm-6")]


@dataclasses.dataclass
class Fighter:
    """A unit as it stands after its move. `at` is a label."""

    at: str
    unit: Unit
    weapons: list
    facing: int | None
    gunnery: int = 4
    attacker_modifier: int = 0
    target_modifier: int = 0
    prone: bool = False

    @property
    def body(self):
        return Unit(1) if self.prone else self.unit


def centre(arena, label):
    return grid.centre(*locate_place(arena, label)[:2])


def degrees_right(arena, at, facing, other):
    """How far clockwise from a unit's facing another is, in whole degrees from -180 to 179."""
    (x, y), (far_x, far_y) = centre(arena, at), centre(arena, other)
    if (x, y) == (far_x, far_y):
        return 0
    bearing = round(math.degrees(math.atan2((far_x - x) / math.sqrt(3), y - far_y)))
    return (bearing - 60 * (facing - 1) + 180) % 360 - 180


def side_named(degrees, front, flank):
    if abs(degrees) <= front:
        return "front"
    return "rear" if abs(degrees) > flank else "right" if degrees > 0 else "left"


def lean(arena, origin, to, attacker, target, rules):
    """1 if the worse side of a divided line is clockwise as the target sees it, -1 if not, or 0."""
    readings = (dataclasses.replace(rules, divided=side) for side in ("defender", "attacker"))
    units = {"attacker": attacker, "target": target}
    worse, better = (arenalos.line_of_sight(arena, origin, to, rules=r, **units) for r in readings)
    if (worse.visible, worse.modifier) == (better.visible, better.modifier):
        return 0
    (x, y), (far_x, far_y) = centre(arena, to), centre(arena, origin)
    passed = [grid.centre(step.column, step.row) for step in trace_of(worse).steps]
    return int(np.sign(sum((far_x - x) * (b - y) - (far_y - y) * (a - x) for a, b in passed)))


def side_hit(arena, origin, to, facing, attacker, target, rules):
    degrees, front = degrees_right(arena, to, facing, origin), 30
    if target.kind in ("mech", "infantry"):
        front = 90
    if abs(degrees) in (front, 150):
        degrees += lean(arena, origin, to, attacker, target, rules)
    return side_named(degrees, front, 150)


def bears(weapon, kind, arc):
    if arc is None or weapon.arc == "all":
        return True
    if weapon.arc == "rear":
        return arc == "rear"
    return {"mech": arc != "rear", "infantry": True}.get(kind, arc == "front")


def shot(arena, one, other, rules):
    """The sight, the arc, the side hit, and the roll that each weapon needs or None."""
    bodies = {"attacker": one.body, "target": other.body}
    sight = arenalos.line_of_sight(arena, one.at, other.at, rules=rules, **bodies)
    arc, side, hexes = None, "front", sight.range
    if one.facing:
        arc = side_named(degrees_right(arena, one.at, one.facing, other.at), 60, 120)
    if other.facing and sight.visible:
        side = side_hit(arena, one.at, other.at, other.facing, one.body, other.body, rules)
    needs = []
    for weapon in one.weapons:
        number = one.gunnery + one.attacker_modifier + other.target_modifier + sight.modifier
        number += 0 if hexes <= weapon.ranges[0] else 2 if hexes <= weapon.ranges[1] else 4
        if weapon.minimum and hexes <= weapon.minimum:
            number += weapon.minimum - hexes + 1
        if other.prone:
            number += -2 if hexes <= 1 else 1
        in_range = hexes <= weapon.ranges[2] and (hexes > 0 or one.unit.kind == "infantry")
        fires = sight.visible and in_range and bears(weapon, one.unit.kind, arc) and number <= 12
        needs.append(number if fires else None)
    return sight, arc or "front", side, needs


def thirty_sixths(weapons, side, needs):
    """The expected damage of a shot, times 36."""
    rolls = [a + b for a, b in itertools.product(range(1, 7), repeat=2)]
    fired = [(weapon, n) for weapon, n in zip(weapons, needs, strict=True) if n is not None]
    total = sum(weapon.damage * sum(roll >= n for roll in rolls) for weapon, n in fired)
    return total * (1.5 if side == "rear" else 1)


def damage(arena, one, other, rules):
    return thirty_sixths(one.weapons, *shot(arena, one, other, rules)[2:]) / 36


def ways_to(world, goals, tons):
    """{position: (MP to the nearest goal, the facings that set out on such a way)}. No lifts."""
    entering = {}
    for here, way in itertools.product(world.places, range(1, 7)):
        ahead = [step[:2] for step in world.steps(here, way)]
        for there, cost in ahead + [(end, 1) for end in world.stairs(here)]:
            if world.bears(there, tons):
                entering.setdefault(there, []).append((here, way, cost))
    found = {}
    waiting = [(0, world.places[goal], way) for goal in goals for way in range(1, 7)]
    heapq.heapify(waiting)
    while waiting:
        spent, there, way = heapq.heappop(waiting)
        if there not in found:
            found[there] = spent, set()
            for here, facing, cost in entering.get(there, ()):
                heapq.heappush(waiting, (spent + cost, here, facing))
        if found[there][0] == spent:
            found[there][1].add(way)
    return {n: found[place] for n, place in enumerate(world.places) if place in found}


def play(match, arena, rules, starts, dice, weights, anticipate):
    """One game of a match by `rank_moves`: the rows of its moves and shots, and the armour left."""
    units, sides, (first_movers, rolls) = match.units, match.sides.tolist(), dice
    armour, moves, shots = [float(unit.armour) for unit in units], [], []
    first_weapon = [0, *itertools.accumulate(len(unit.weapons) for unit in units)]
    standing = {
        n: Fighter(match.label(at, altitude), unit.unit, unit.weapons, facing, unit.gunnery)
        for (n, at, altitude, facing), unit in zip(starts, units, strict=True)
    }
    stops = {
        arena.index(f"{grid.hex_label(arena.size, *at)}@{stop}")
        for lift in arena._plan.lifts
        for at in lift.hexes
        for stop in set(lift.stops) - {lift.car}
    }
    for turn, first in enumerate(first_movers.tolist(), 1):
        waiting = [[n for n in standing if sides[n] == side] for side in (first, 1 - first)]
        if not all(waiting):
            break
        for fighter in standing.values():
            fighter.attacker_modifier = fighter.target_modifier = 0
        moved = set()
        for n in [n for pair in itertools.zip_longest(*waiting) for n in pair if n is not None]:
            others, own, unit = [[], []], standing[n], units[n]
            for m, other in standing.items():
                known = dataclasses.asdict(other) | {"unit": other.unit, "weapons": other.weapons}
                if sides[m] != sides[n] and m not in moved and not anticipate[sides[n]]:
                    known |= {"facing": None, "attacker_modifier": 1}
                pace = {name: getattr(units[m], name) for name in ("walk", "jump", "tons")}
                others[sides[m] == sides[n]] += [Enemy(**known, **pace, moved=m in moved)] * (
                    m != n
                )
            ranked = arenalos.rank_moves(
                arena, own.at, own.facing, unit.walk, unit.jump, others[0], friends=others[1],
                unit=unit.unit, tons=unit.tons, weapons=unit.weapons, gunnery=unit.gunnery,
                rules=rules, anticipate=anticipate[sides[n]],
                weights=(weights[sides[n]] or {}) | {"threats": 0, "exposure": 0},
            )  # fmt: skip
            best = ranked[~np.isin(ranked.positions, list(stops)) | (ranked.altitudes > 0)][:1]
            own.at, own.facing = best[0].label, best[0].facing
            own.attacker_modifier = best.attacker_modifiers.item()
            own.target_modifier = best.target_modifiers.item()
            moves.append((turn, n, own.at, own.facing, MODES.index(best[0].mode), best[0].cost))
            moved.add(n)
        for n, own in standing.items():
            aims = {
                m: shot(arena, own, o, rules) for m, o in standing.items() if sides[m] != sides[n]
            }
            target = max(aims, key=lambda m: thirty_sixths(own.weapons, *aims[m][2:]))
            sight, _, side, needs = aims[target]
            for number, (weapon, least) in enumerate(zip(own.weapons, needs, strict=True)):
                if least is not None:
                    roll = rolls[turn - 1, first_weapon[n] + number]
                    done = weapon.damage * (1.5 if side == "rear" else 1) * (roll >= least)
                    armour[target] -= done
                    seen = sight.range, sight.hindrance, sight.cover, sight.modifier
                    shots.append((turn, n, target, number, *seen, SIDES.index(side), least, done))
        standing = {n: own for n, own in standing.items() if armour[n] > 0}
    return moves, shots, [max(left, 0) for left in armour]
