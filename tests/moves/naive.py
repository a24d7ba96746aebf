"""Moves on hexes, slowly and straight from the rules: one voxel, step and shot at a time."""

import functools
import heapq
import itertools
import math

import arenalos
from arenalos import events
from arenalos._hex.model import grid
from arenalos._hex.model.between import sight_point, walled_voxels

# The facings that point from one half of a hex across to the other.
ACROSS = {grid.WEST: (2, 3), grid.EAST: (5, 6), grid.NORTH: (3, 4, 5), grid.SOUTH: (6, 1, 2)}


def turned(facing, sides):
    return (facing + sides - 1) % 6 + 1


def twin(cell):
    return (*cell[:2], cell[2] + (1 if cell[2] % 2 else -1))


class World:
    """An arena as sets. A cell is (column, row, half), and a place is a cell and a level."""

    def __init__(self, arena):
        self.arena, self.plan, self.land = arena, arena._plan, arena._layout.terrain
        self.places = [tuple(place) for place in arena._layout.positions.tolist()]
        self.standing = set(self.places)
        self.plates = self.standing | {tuple(floor) for floor in arena._layout.floors.tolist()}
        self.plates |= {(*at, 0, lift.top) for lift in self.plan.lifts for at in lift.hexes}
        self.cells = {}
        for place in self.places:
            self.cells.setdefault(place[:2], set()).add(place[:3])
        self.ramps = {
            frozenset(pair) for ramp in self.plan.ramps for pair in itertools.pairwise(ramp.path)
        }
        self.walled = functools.cache(self.walled)
        self.steps = functools.cache(self.steps)
        self.ridden = functools.cache(self.ridden)

    def ridden(self, name, stop):
        empty = events.load_lift(self.arena, name, 0).arena
        return World(events.move_lift(empty, name, stop).arena)

    def bed(self, cell):
        return int(self.land.level[cell[:2]] - self.land.depth[cell[:2]])

    def roof(self, cell):
        built = max(self.land.building[cell[:2]], self.land.tank[cell[:2]])
        return int(self.land.level[cell[:2]] + built) if built else self.bed(cell)

    def lift(self, place):
        lifts = self.plan.lifts
        return next((x for x in lifts if place[:2] in x.hexes and place[3] in x.stops), None)

    def walled(self, one, other, voxel):
        walls = self.arena._layout.walls
        return voxel in walled_voxels(walls, sight_point(*one), sight_point(*other))

    def open_above(self, place, level):
        """Whether there is only air from a place's foot up to the voxel `level`."""
        cell, voxels = place[:3], range(place[3], level + 1)
        return not any((*cell, z) in self.plates for z in voxels[1:]) and not any(
            self.walled(cell, cell, z) for z in voxels
        )

    def bears(self, place, tons):
        hex, level = place[:2], place[3]
        limits = [b.limit for b in self.plan.bridges if hex in b.standing and level == b.level]
        if level == self.roof(place):
            limits += [tank.limit for tank in self.plan.tanks if tank.solid and hex in tank.hexes]
        lift = self.lift(place)
        return not (
            any(limit is not None and tons > limit for limit in limits)
            or self.land.impassable[hex]
            or (self.land.woods[hex] == 3 and level == self.bed(place))
            or (lift and lift.car != level)
        )

    def extra(self, place):
        hex, heap = place[:2], place in self.plan.rubble
        if place[3] != self.bed(place):
            return int(heap)
        depth = self.land.depth[hex]
        water = 0 if depth == 0 else 1 if depth == 1 else 3
        heap = heap or self.land.rubble[hex]
        return int(self.land.woods[hex] + self.land.rough[hex] + heap + water)

    def steps(self, here, way):
        """Each step that way, as (place, cost, the halves that it passes through)."""
        ahead = [(cell, True) for cell in self.cells.get(grid.neighbour(*here[:2], way), ())]
        if way in ACROSS.get(here[2], ()):
            ahead.append((twin(here), False))
        found = []
        for (cell, leaves), there in itertools.product(ahead, self.places):
            if there[:3] != cell:
                continue
            high, rise = max(here[3], there[3]), there[3] - here[3]
            if self.walled(here[:3], cell, high) or not (
                self.open_above(here, high) and self.open_above(there, high)
            ):
                continue
            lower = there if rise < 0 else here
            level, cost = there[3], 1 + self.extra(there)
            if frozenset((here, there)) in self.ramps:
                pass
            elif abs(rise) > 1 and (*lower[:3], high) in self.plan.holes:
                if rise > 0:
                    continue
                holes = [z for z in range(level + 1, high + 1) if (*cell, z) in self.plan.holes]
                level, cost = high, 3 * len(holes)
            elif abs(rise) <= 2:
                cost += abs(rise)
            else:
                continue
            passed = []
            if leaves and way in ACROSS.get(here[2], ()):
                passed.append((*twin(here), here[3]))
            if leaves and turned(way, 3) in ACROSS.get(cell[2], ()):
                passed.append((*twin(cell), level))
            if self.standing.issuperset(passed):
                found.append((there, cost, passed))
        return found

    def held(self, units):
        """The places that units take up. One in a car goes wherever the car does."""
        places = {self.places[unit] for unit in units}
        return places | {
            (*at[:3], z) for at in places if self.lift(at) for z in self.lift(at).stops
        }

    def on_foot(self, start, facing, points, running, tons, enemies):
        """The least cost of each (place, facing). A state also holds the rides that led to it."""
        best, worlds = {}, {(): self}
        waiting = [(0, start, facing, ())]
        if (home := self.lift(start)) and home.car != start[3]:  # It has just ridden there.
            worlds[home.name, start[3]] = self.ridden(home.name, start[3])
            waiting = [(0, start, facing, (home.name, start[3]))]
        while waiting:
            spent, here, facing, rides = heapq.heappop(waiting)
            if spent > points or (here, facing, rides) in best:
                continue
            best[here, facing, rides] = spent
            world, lift = worlds[rides], self.lift(here)
            options = [(1, here, turned(facing, side), rides) for side in (1, -1)]
            for way in [facing] if running else [facing, turned(facing, 3)]:
                for there, cost, passed in world.steps(here, way):
                    wet = self.land.depth[there[:2]] and there[3] == self.bed(there)
                    shaft = self.lift(there)
                    if not (
                        (way != facing and there[3] != here[3])
                        or (running and wet)
                        or enemies.intersection([there, *passed])
                        or not world.bears(there, tons)
                        or (shaft and shaft != lift and shaft.name in rides)
                    ):
                        options.append((cost, there, facing, rides))
            if lift and lift.name not in rides and here not in enemies:
                load = max(lift.load, tons) if lift == home else lift.load + tons
                for stop in lift.stops:
                    storeys = abs(lift.stops.index(stop) - lift.stops.index(here[3]))
                    if storeys == 1 and (lift.limit is None or load <= lift.limit):
                        worlds[(*rides, lift.name, stop)] = world.ridden(lift.name, stop)
                        options.append((1, (*here[:3], stop), facing, (*rides, lift.name, stop)))
            for cost, *state in options:
                heapq.heappush(waiting, (spent + cost, *state))
        costs = {}
        for (place, facing, _), spent in best.items():
            costs.setdefault((place, facing), spent)
        return costs

    def landings(self, start, points, tons):
        """The cost of each place that a jump can end on, by flooding the voxels."""

        def air(cell, voxel):
            for lift in self.plan.lifts:
                shaft = cell[:2] in lift.hexes and lift.stops[0] <= voxel < lift.top
                if shaft and max(stop for stop in lift.stops if stop <= voxel) != lift.car:
                    return False
            inside = voxel < self.roof(cell) or self.walled(cell, cell, voxel)
            return voxel <= start[3] + points and not inside

        def flown(cell):
            return grid.distance(*start[:2], *cell[:2])

        reached, waiting = set(), [start] if points and air(start[:3], start[3]) else []
        while waiting:
            if (here := waiting.pop()) in reached:
                continue
            reached.add(here)
            cell, voxel = here[:3], here[3]
            options = [(cell, voxel + 1)] * ((*cell, voxel + 1) not in self.plates)
            options += [(cell, voxel - 1)] * (here not in self.plates)
            around = [grid.neighbour(*cell[:2], way) for way in range(1, 7)]
            onward = [hex for hex in around if flown(hex) == flown(cell) + 1 <= points]
            for hex in [cell[:2], *onward]:
                for other in self.cells.get(hex, set()) - {cell}:
                    options += [(other, voxel)] * (not self.walled(cell, other, voxel))
            waiting += [(*other, z) for other, z in options if air(other, z)]
        return {
            place: max(flown(place), 1)
            for place in reached & self.standing - {start}
            if self.bears(place, tons)
        }

    def moves(self, at, facing=1, walk=4, jump=0, enemies=(), friends=(), tons=50):
        """The cost of each (position, facing, mode). Units are given as indices."""
        start, foes = self.places[at], self.held(enemies)
        run = math.ceil(1.5 * walk)
        walked = self.on_foot(start, facing, walk, False, tons, foes)
        found = {(*state, "walk" if cost else "stand"): cost for state, cost in walked.items()}
        for state, cost in self.on_foot(start, facing, run, True, tons, foes).items():
            if state not in walked:
                found[(*state, "run")] = cost
        for place, cost in self.landings(start, jump, tons).items():
            found.update({(place, way, "jump"): cost for way in range(1, 7)})
        taken = (foes | self.held(friends)) - {start}
        return {
            (self.places.index(place), way, mode): cost
            for (place, way, mode), cost in found.items()
            if place not in taken
        }


def degrees_off(arena, at, facing, enemy):
    """The angle from the unit's facing to an enemy, between the hexes' centres. None in one hex."""
    (x, y), (far_x, far_y) = (
        grid.centre(*arena._layout.positions[end, :2].tolist()) for end in (at, enemy)
    )
    if (x, y) == (far_x, far_y):
        return None
    bearing = math.degrees(math.atan2((far_x - x) / math.sqrt(3), y - far_y))
    return round(abs((bearing - 60 * (facing - 1) + 180) % 360 - 180), 6)


def features(arena, move, enemies, unit=None, rules=None):
    """A move's features by name, from `line_of_sight`. `enemies` are (index, unit)."""
    at = arena.index(move.label)
    found, world = dict.fromkeys(arenalos.moves.FEATURES, 0), World(arena)
    if lift := world.lift(world.places[at]):
        arena = world.ridden(lift.name, world.places[at][3]).arena
    for enemy, kind in enemies:
        out = arenalos.line_of_sight(arena, at, enemy, attacker=unit, target=kind, rules=rules)
        back = arenalos.line_of_sight(arena, enemy, at, attacker=kind, target=unit, rules=rules)
        angle = degrees_off(arena, at, move.facing, enemy)
        found["seen"] += out.visible
        found["cover"] += out.cover
        found["modifier"] += out.modifier
        found["seen_by"] += back.visible
        found["cover_against"] += back.cover
        found["modifier_against"] += back.modifier
        found["ahead"] += out.visible and angle is not None and angle <= 60
        found["behind"] += back.visible and angle is not None and angle > 120
        found["height"] += (arena.coordinates[at, 2] - arena.coordinates[enemy, 2]) / len(enemies)
    found["range"] = min((arena.ranges([at], [enemy]).item() for enemy, _ in enemies), default=0)
    return found | {"cost": move.cost} | {mode: int(move.mode == mode) for mode in ("run", "jump")}
