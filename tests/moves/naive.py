"""Moves on hexes, slowly and straight from the rules: one voxel, step and shot at a time."""

import functools
import heapq
import itertools
import math

import arenalos
from arenalos import Unit, events
from arenalos._hex.model import grid
from arenalos._hex.model.arena import layout_of, plan_of
from tests.reference import plane, walls

CLOSED = math.inf
KINDS = "mech", "tracked", "wheeled", "hover", "infantry"
TABLE = """
woods:1 1 1 - - 0 | woods:2 2 - - - 1 | woods:3 - - - - 2
jungle:1 2 - - - 2 | jungle:2 3 - - - 3 | jungle:3 - - - - 4
rough:1 1 1 - 1 1 | rough:2 2 - - - 2 | rubble:1 1 1 - 1 1 | rubble:6 2 - - - 2
swamp:1 1 2 2 0 2 | mud:1 1 1 1 0 1 | ice:1 1 1 1 0 1 | sand:1 0 0 1 0 1
snow:1 0 0 1 0 1 | snow:2 1 1 - 0 1 | magma:1 0 0 - 0 - | magma:2 1 - - - -
geyser:1 1 1 - 1 1 | industry:1 1 0 0 0 0 | rapids:1 1 1 1 0 1 | rapids:2 2 2 2 0 2
"""
EXTRAS = {}  # terrain: {the lowest grade of a row: {kind: MP}}
for row in TABLE.strip().replace("\n", "|").split("|"):
    (name, grade), *costs = row.split()[0].split(":"), *row.split()[1:]
    priced = [CLOSED if cost == "-" else int(cost) for cost in costs]
    EXTRAS.setdefault(name, {})[int(grade)] = dict(zip(KINDS, priced, strict=True))

GRIPS = "gravel", "tracked"

# The facings that point from one half of a hex across to the other.
ACROSS = {grid.WEST: (2, 3), grid.EAST: (5, 6), grid.NORTH: (3, 4, 5), grid.SOUTH: (6, 1, 2)}


def turned(facing, sides):
    return (facing + sides - 1) % 6 + 1


def twin(cell):
    return (*cell[:2], cell[2] + (1 if cell[2] % 2 else -1))


def target_modifier(hexes):
    return sum(hexes >= least for least in (3, 5, 7, 10, 18, 25))


class World:
    """An arena as sets, for one unit. A cell is (column, row, half), and a place adds a level."""

    def __init__(self, arena, unit=None, rules=None):
        self.arena, self.plan, self.land = arena, plan_of(arena), layout_of(arena).terrain
        self.unit, self.rules = unit or Unit(), rules or arena.rules
        self.kind = self.unit.kind
        self.places = [tuple(place) for place in layout_of(arena).positions.tolist()]
        self.standing = set(self.places)
        self.plates = self.standing | {tuple(floor) for floor in layout_of(arena).floors.tolist()}
        self.plates |= {(*at, 0, lift.top) for lift in self.plan.lifts for at in lift.hexes}
        self.cells, self.in_cell = {}, {}
        for place in self.places:
            self.in_cell.setdefault(place[:3], []).append(place)
            self.cells.setdefault(place[:2], set()).add(place[:3])
        self.ramps = {
            frozenset(pair) for ramp in self.plan.ramps for pair in itertools.pairwise(ramp.path)
        }
        self.walls_between = functools.cache(self.walls_between)
        for name in "steps", "hazard", "lift", "level", "wet", "bears", "stairs":
            setattr(self, name, functools.cache(getattr(self, name)))
        self.ridden = functools.cache(self.ridden)

    def ridden(self, name, stop):
        empty = events.load_lift(self.arena, name, 0).arena
        return World(events.move_lift(empty, name, stop).arena, self.unit, self.rules)

    def bed(self, cell):
        return int(self.land.level[cell[:2]] - self.land.depth[cell[:2]])

    def roof(self, cell):
        built = max(self.land.building[cell[:2]], self.land.tank[cell[:2]])
        return int(self.land.level[cell[:2]] + built) if built else self.bed(cell)

    def lift(self, place):
        lifts = self.plan.lifts
        return next((x for x in lifts if place[:2] in x.hexes and place[3] in x.stops), None)

    def walls_between(self, one, other):
        p, q = (plane.sight_point(cell[:2], grid.HALF_LETTERS[cell[2]]) for cell in (one, other))
        found = set()
        for start, end, thickness, voxels, _ in layout_of(self.arena).walls:
            ends = plane.real(start), plane.real(end)
            if p == q:
                met = plane.nearest(p, *ends)[0] <= thickness / 2 + plane.TOUCH
            else:
                met = walls.meet(p, q, (*ends, thickness), voxels)
            found.update(voxels if met else ())
        return found

    def walled(self, one, other, voxel):
        return voxel in self.walls_between(one, other)

    def open_above(self, place, level):
        """Whether there is only air from a place's foot up to the voxel `level`."""
        cell, voxels = place[:3], range(place[3], level + 1)
        return not any((*cell, z) in self.plates for z in voxels[1:]) and not any(
            self.walled(cell, cell, z) for z in voxels
        )

    def has(self, name, place):
        return int(getattr(self.land, name)[place[:2]])

    def deck(self, place):
        """The level of the board's bridge in that hex, or None."""
        if self.has("bridge", place):
            return self.has("level", place) + self.has("bridge_height", place)
        return None

    def on_deck(self, place):
        return place[3] == self.deck(place) != self.bed(place)

    def under_ice(self, place):
        return bool(self.has("ice", place)) and place[3] < self.has("level", place)

    def natural(self, place):
        on_ice = self.has("ice", place) and place[3] == self.has("level", place)
        return (on_ice or place[3] == self.bed(place)) and not self.on_deck(place)

    def wet(self, place):
        return self.has("depth", place) > 0 and place[3] == self.bed(place)

    def indoors(self, place):
        return 0 <= place[3] - self.has("level", place) < self.has("building", place)

    def ground_floor(self, place):
        return self.indoors(place) and place[3] == self.has("level", place)

    def doorstep(self, floor, other):
        """Whether these are a ground floor and any ground, between which no ceiling counts."""
        return self.ground_floor(floor) and (self.natural(other) or self.ground_floor(other))

    def fast_road(self, place):
        surface = ("paved", "dirt", "gravel")[self.has("road_surface", place)]
        if self.has("pavement", place) or place[3] == self.deck(place):
            surface = "paved"
        return surface == "paved" or self.kind == "hover" or (surface, self.kind) == GRIPS

    def level(self, place, kind=None):
        """Where a unit stands: a hovercraft or a VTOL is on the water."""
        floats = (kind or self.kind) in ("hover", "vtol") and not self.has("ice", place)
        return self.has("level", place) if floats and self.wet(place) else place[3]

    def terrains(self, place):
        found = {name: self.has(name, place) * self.natural(place) for name in EXTRAS}
        if found["jungle"]:
            found["jungle"], found["woods"] = found["woods"], 0
        found["rubble"] = found["rubble"] or place in self.plan.rubble
        found["ice"] *= not self.under_ice(place)
        found["rapids"] *= self.wet(place)
        return {name: grade for name, grade in found.items() if grade}

    def extra(self, place):
        """What a step that is not paved pays for the terrain. It may be CLOSED."""
        total = 0
        for name, grade in self.terrains(place).items():
            total += EXTRAS[name][max(g for g in EXTRAS[name] if g <= grade)][self.kind]
        if self.kind == "mech" and self.wet(place):
            total += 1 if self.has("depth", place) == 1 else self.rules.deep_water_mp
        return total

    def hazard(self, place):
        risks = {"magma", "ice", "rubble"} | ({"swamp"} if self.kind != "hover" else set())
        return bool(
            risks & self.terrains(place).keys()
            or (self.wet(place) and self.kind != "hover")
            or (self.has("black_ice", place) and self.natural(place) and not self.wet(place))
            or (self.has("black_ice", place) and self.on_deck(place))
            or (
                self.has("basement", place) and self.ground_floor(place) and self.kind != "infantry"
            )
            or (self.has("hazardous_liquid", place) and self.natural(place))
            or (
                self.has("fire", place)
                and place[3] <= max(self.roof(place), self.has("level", place))
            )
            or (*place[:3], self.level(place, "hover")) in {fire[:4] for fire in self.plan.fires}
        )

    def exits(self, place):
        """The directions in which a step is paved, 0 for within the hex. None without a road."""
        found = None
        if self.natural(place) and self.has("pavement", place):
            return range(7)
        if self.natural(place) and self.has("road", place):
            found = self.has("road_exits", place)
        if place[3] == self.deck(place):
            found = (found or 0) | self.has("bridge_exits", place)
        return None if found is None else [way for way in range(1, 7) if found >> way - 1 & 1]

    def barred(self, place):
        deck, armoured = self.deck(place), self.has("armoured", place)
        armoured = armoured or self.has("building_class", place) == 3
        on_roof = place[3] == self.roof(place) > self.has("level", place)
        return bool(
            self.has("impassable", place)
            or (self.has("pit", place) and self.natural(place))
            or (deck is not None and place[3] < deck < self.level(place) + self.unit.height)
            or (self.under_ice(place) and self.kind != "mech")
            or (self.wet(place) and self.kind not in ("mech", "hover"))
            or (on_roof and self.kind in ("tracked", "wheeled", "hover"))
            or (armoured and self.indoors(place) and self.kind != "infantry")
        )

    def can_stand(self, place):
        closed = self.extra(place) == CLOSED and self.exits(place) is None
        return not (closed or self.barred(place))

    def bears(self, place, tons):
        hex, level = place[:2], place[3]
        limits = [b.limit for b in self.plan.bridges if hex in b.standing and level == b.level]
        if level == self.roof(place):
            limits += [tank.limit for tank in self.plan.tanks if tank.solid and hex in tank.hexes]
        if self.on_deck(place):
            limits.append(self.has("bridge_cf", place) or None)
        if self.has("level", place) < level <= self.roof(place):
            usual = [None, 15, 40, 90, 120][self.has("building_type", place)]
            limits.append(self.has("cf", place) or usual)
        lift = self.lift(place)
        return not (
            any(limit is not None and tons > limit for limit in limits)
            or (lift and lift.car != level)
        )

    def reaches(self, low, high):
        """Whether a step can pass between a place and one as high or higher."""
        if low[3] < high[3] and self.doorstep(low, high):
            return self.open_above(low, low[3]) and self.open_above(high, high[3])
        if low[3] < high[3] == self.deck(low) and not (self.on_deck(high) or self.under_ice(low)):
            return self.open_above(low, high[3] - 1)  # from the bank, to under the bridge
        return self.open_above(low, high[3]) and self.open_above(high, high[3])

    def sheer(self, low, high, way_down, rising):
        drop = self.has("level", high) - self.has("level", low)
        cliff = self.has("cliff", high) >> way_down - 1 & 1 and drop in (1, 2)
        stops = self.kind == "infantry" or (self.kind != "mech" and rising)
        return cliff and stops and self.natural(low) and self.natural(high)

    def fits(self, here, there):
        """Whether there is room, for a hovercraft on the water and for a Mech under ice."""
        high = max(self.level(here), self.level(there))
        for place, other in (here, there), (there, here):
            over = [z for z in range(place[3] + 1, high + 1) if (*place[:3], z) in self.plates]
            if (
                over
                and over != [high] * (high == self.deck(place))
                and not self.doorstep(place, other)
            ):
                return False
        return not self.under_ice(there) or high + self.unit.height <= self.has("level", there)

    def steps(self, here, way):
        """Each step that way, as (place, cost, the halves that it passes through, paved, drop)."""
        ahead = [(cell, True) for cell in self.cells.get(grid.neighbour(*here[:2], way), ())]
        if way in ACROSS.get(here[2], ()):
            ahead.append((twin(here), False))
        found, back, mech = [], turned(way, 3), self.kind == "mech"
        for cell, leaves, there in ((*each, at) for each in ahead for at in self.in_cell[each[0]]):
            if self.barred(there):
                continue
            low, high = sorted([here, there], key=lambda place: place[3])
            if self.walled(here[:3], cell, high[3]) or not (
                self.reaches(low, high) and self.fits(here, there)
            ):
                continue
            enters = back * leaves in (self.exits(there) or ())
            paved = enters and way * leaves in (self.exits(here) or ())
            if self.on_deck(there) and leaves and not enters:
                continue
            if not paved and (
                CLOSED in (self.extra(here), self.extra(there))
                or (leaves and self.sheer(here, there, back, rising=True))
                or (leaves and self.sheer(there, here, way, rising=False))
            ):
                continue
            level, cost, drop = there[3], 1 + (0 if paved else self.extra(there)), False
            if self.indoors(there) and self.kind != "infantry":
                by_class = {1: -1, 2: 1}.get(self.has("building_class", there), 0)
                cost += max(self.has("building_type", there) + by_class, 0)
            levels = abs(self.level(there) - self.level(here))
            if frozenset((here, there)) in self.ramps:
                pass
            elif levels and self.indoors(there) and not self.ground_floor(there):
                continue
            elif high[3] - low[3] > 1 and (*low[:3], high[3]) in self.plan.holes:
                if self.level(there) >= self.level(here):
                    continue
                holes = [z for z in range(level + 1, high[3] + 1) if (*cell, z) in self.plan.holes]
                level, cost, drop = high[3], 3 * len(holes), True
            elif levels > (2 if mech else 1):
                continue
            else:
                cost += (
                    max(levels - self.rules.paved_level_discount * paved, 0) if mech else 2 * levels
                )
            passed = []
            if leaves and way in ACROSS.get(here[2], ()):
                passed.append((*twin(here), here[3]))
            if leaves and back in ACROSS.get(cell[2], ()):
                passed.append((*twin(cell), level))
            if self.standing.issuperset(passed):
                found.append((there, cost, passed, paved, drop))
        return found

    def stairs(self, here):
        ends = [(*here[:3], here[3] + rise) for rise in (1, -1)] * (self.kind == "infantry")
        floors = {end: min(here, end) for end in ends if end in self.standing}
        return [
            end
            for end, lower in floors.items()
            if self.indoors(lower) and not self.barred(lower) and self.extra(lower) != CLOSED
        ]

    def sharing(self, place, units):
        """The kinds of those (place, unit) that overlap the unit there, or ride in its hex."""
        if not any(at[:3] == place[:3] for at, _ in units):
            return []
        own, found = range(self.level(place), self.level(place) + self.unit.height), []
        for at, unit in units:
            foot = self.level(at, unit.kind)
            rides = self.lift(at) and self.lift(place)
            if at[:3] == place[:3] and (rides or set(own) & set(range(foot, foot + unit.height))):
                found.append(unit.kind)
        return found

    def halts(self, place, enemies):
        passed = {"infantry"} if self.kind == "mech" else set()
        return bool(set(self.sharing(place, enemies)) - passed)

    def may_step(self, start, here, step, enemies, tons):
        there, _, passed, _, _ = step
        meets_mech = self.kind == "mech" and "mech" in self.sharing(there, enemies)
        return self.bears(there, tons) and not (
            (meets_mech and there != start)
            or any(self.halts(place, enemies) for place in {here, *passed} - {start})
        )

    def on_foot(self, start, facings, points, gait, tons, enemies, friends):
        """{(place, facing): {(hazard, hexes): cost}}. A state also holds its rides.

        `facings` gives the MP spent on each at the start. `gait` may hold "run" and "paved", and
        "count" to tell paths apart by their hexes.
        """
        best, worlds, rides = {}, {(): self}, ()
        if (home := self.lift(start)) and home.car != start[3]:  # It has just ridden there.
            rides = home.name, start[3]
            worlds[rides] = self.ridden(*rides)
        waiting = [(mp, start, way, rides, False, 0, False) for way, mp in facings.items()]
        while waiting:
            spent, *state = heapq.heappop(waiting)
            if spent > points or tuple(state) in best:
                continue
            best[tuple(state)] = spent
            here, facing, rides, risky, hexes, reversing = state
            world, lift = worlds[rides], self.lift(here)
            turn = int(self.kind != "infantry")
            options = [(turn, here, turned(facing, side), *state[2:]) for side in (1, -1)]
            for back in [False] if "run" in gait else [False, True]:
                for step in world.steps(here, turned(facing, 3 * back)):
                    there, cost, _, paved, drop = step
                    shaft, mech, leaves = (
                        self.lift(there),
                        self.kind == "mech",
                        there[:2] != here[:2],
                    )
                    levels = abs(self.level(there) - self.level(here))
                    wades = mech and self.wet(there) and not (paved or self.rules.run_in_water)
                    if world.may_step(start, here, step, enemies, tons) and not (
                        (back and (drop or levels > self.rules.backward_levels * mech))
                        or ("run" in gait and wades)
                        or ("paved" in gait and not (paved and leaves))
                        or (
                            "paved" in gait and not (self.fast_road(here) and self.fast_road(there))
                        )
                        or (shaft and shaft != lift and shaft.name in rides)
                    ):
                        count = hexes, reversing
                        if leaves and "count" in gait:
                            count = hexes * (back == reversing) + 1, back
                        options.append(
                            (cost, there, facing, rides, risky or self.hazard(there), *count)
                        )
            free = "paved" not in gait and (here == start or not self.halts(here, enemies))
            for there in [end for end in self.stairs(here) if self.bears(end, tons)] * free:
                options.append((1, there, facing, rides, risky or self.hazard(there), *state[4:]))
            if lift and lift.name not in rides and free:
                riders = [unit for at, unit in [*enemies, *friends] if self.lift(at) == lift]
                usual = {True: 3} if self.kind != "infantry" else {False: 50}
                aboard = sum(usual.get(unit.kind == "infantry", tons) for unit in riders)
                load = max(lift.load, aboard + tons * (lift == home)) + tons * (lift != home)
                for stop in lift.stops:
                    storeys = abs(lift.stops.index(stop) - lift.stops.index(here[3]))
                    if storeys == 1 and (lift.limit is None or load <= lift.limit):
                        after = (*rides, lift.name, stop)
                        worlds[after] = world.ridden(lift.name, stop)
                        options.append((1, (*here[:3], stop), facing, after, *state[3:]))
            for cost, *state in options:
                heapq.heappush(waiting, (spent + cost, *state))
        found = {}
        for (place, facing, _, risky, hexes, _), spent in best.items():
            outcome = risky or self.hazard(place), hexes
            found.setdefault((place, facing), {}).setdefault(outcome, spent)
        return found

    def landings(self, start, points, tons):
        """The cost of each place that a jump can end on, by flooding the voxels."""

        def air(cell, voxel):
            for lift in self.plan.lifts:
                shaft = cell[:2] in lift.hexes and lift.stops[0] <= voxel < lift.top
                if shaft and max(stop for stop in lift.stops if stop <= voxel) != lift.car:
                    return False
            room = self.kind == "infantry" and self.indoors((*cell, voxel))
            room = room and any(at[3] <= voxel for at in self.in_cell[cell])
            inside = (voxel < self.roof(cell) and not room) or self.walled(cell, cell, voxel)
            return voxel <= self.level(start) + points and not inside

        def flown(cell):
            return grid.distance(*start[:2], *cell[:2])

        def beyond(half, cell):
            """Whether a cell is on the other side of the line that divides the hex of `half`."""
            middle, own, far = (
                plane.sight_point(at[:2], grid.HALF_LETTERS[at[2]])
                for at in ((*half[:2], 0), half, cell)
            )
            return sum((a - m) * (b - m) for m, a, b in zip(middle, own, far, strict=True)) < -1e-9

        if self.level(start) + self.unit.height <= self.has("level", start):  # under water
            return {}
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
            landed = self.indoors(here) and cell != start[:3]
            for hex in [] if landed else [cell[:2], *onward]:
                for other in self.cells.get(hex, set()) - {cell}:
                    turns_back = beyond(cell, start[:3]) and beyond(cell, other)
                    next_room = self.indoors(here) and self.indoors((*other, voxel))
                    if not (turns_back or next_room or self.walled(cell, other, voxel)):
                        options.append((other, voxel))
            waiting += [(*other, z) for other, z in options if air(other, z)]
        return {
            place: max(flown(place), 1)
            for place in reached & self.standing - {start}
            if self.bears(place, tons) and not self.barred(place) and self.extra(place) != CLOSED
        }

    def units(self, given):
        pairs = [each if isinstance(each, tuple) else (each, Unit()) for each in given]
        return [(self.places[at], unit) for at, unit in pairs]

    def paths(self, at, facing, walk, enemies, friends, tons, prone=False, spare=0, gait=()):
        """{(place, facing): [(runs, cost, hazard, hexes)]} on foot, with `spare` MP left over."""
        start, found = self.places[at], {}
        facings = dict.fromkeys(range(1, 7), 2) if prone else {facing: 0}
        searches = [(walk, ())] + [(math.ceil(1.5 * walk), ("run",))] * (self.kind != "infantry")
        if self.kind in ("tracked", "wheeled", "hover") and walk and self.exits(start) is not None:
            searches += [(points + 1, (*own, "paved")) for points, own in searches]
        for points, own in searches:
            ends = self.on_foot(start, facings, points - spare, own + gait, tons, enemies, friends)
            for end, outcomes in ends.items():
                ways = [("run" in own, cost + spare, *key) for key, cost in outcomes.items()]
                found.setdefault(end, []).extend(ways)
        world, on_foot = self, self.kind == "infantry"
        if (lift := self.lift(start)) and lift.car != start[3]:
            world = self.ridden(lift.name, start[3])
        ways = range(1, 7) if on_foot else [facing] * bool(walk)
        for way in () if prone or spare else ways:
            for step in world.steps(start, way):
                if world.may_step(start, start, step, enemies, tons):  # minimum movement
                    path = not on_foot, step[1], self.hazard(step[0]), int(step[0][:2] != start[:2])
                    for end in range(1, 7) if on_foot else [way]:
                        found.setdefault((step[0], end), [path])
        return {
            end: ways
            for end, ways in found.items()
            if self.may_end(start, end[0], enemies, friends)
        }

    def may_end(self, start, place, enemies, friends):
        ours, theirs = self.sharing(place, friends), self.sharing(place, enemies)
        two_mechs = self.kind == "mech" and "mech" in ours + theirs
        return place == start or not (two_mechs or len(ours) >= 2 or len(ours + theirs) >= 4)

    def moves(self, at, facing=1, walk=4, jump=0, enemies=(), friends=(), tons=50, **stance):
        """(cost, hazard) by (position, facing, mode). A unit is an index, or one and a Unit."""
        start, others, found = self.places[at], (self.units(enemies), self.units(friends)), {}
        for (place, way), paths in self.paths(at, facing, walk, *others, tons, **stance).items():
            runs, cost, risky, _ = min(paths)
            found[place, way, "run" if runs else "walk" if cost else "stand"] = cost, risky
        for place, cost in self.landings(start, jump * (not stance), tons).items():
            if self.may_end(start, place, *others):
                found |= {(place, way, "jump"): (cost, self.hazard(place)) for way in range(1, 7)}
        return {(self.places.index(key[0]), *key[1:]): value for key, value in found.items()}

    def flights(self, start, facing, walk):
        """A VTOL's cost for each (place, facing, mode), with no other unit about."""

        def foot(place):
            below = [z for *cell, z in self.plates if tuple(cell) == place[:3] and z <= place[3]]
            return (*place[:3], max(below)) if below else None

        @functools.cache
        def state(place):
            """ "landed", "clear", "trees", or None where it cannot be."""
            under = foot(place)
            if under is None or self.lift(under) or self.indoors(under) or self.under_ice(under):
                return None
            over = [(*place[:3], place[3] + z) for z in range(1, self.unit.height)]
            altitude, woods = (
                place[3] - self.level(under),
                self.has("woods", under) and self.natural(under),
            )
            too_high = place[3] > self.has("level", place) + 50
            if self.has("impassable", place) or altitude < 0 or too_high or self.plates & set(over):
                return None
            walled = [self.walled(place[:3], place[:3], place[3] - z) for z in (0, 1)]
            if place[3] > under[3] and walled[0] != walled[1]:  # a wall's top is as a roof
                return None
            if altitude == 0:
                lands = under in self.standing and not (woods or self.barred(under))
                return "landed" if lands else None
            if altitude > self.has("foliage", under) * bool(woods):
                return "clear"
            return None if self.exits(under) is None else "trees"

        def steps(here, way):
            cells = [(cell, 1) for cell in self.cells.get(grid.neighbour(*here[:2], way), ())]
            for cell, leaves in cells + [(twin(here), 0)] * (way in ACROSS.get(here[2], ())):
                there = (*cell, here[3])
                road = state(there) == "trees" and way * leaves in (self.exits(foot(here)) or ())
                road = road and turned(way, 3) * leaves in self.exits(foot(there))
                if (state(there) == "clear" or road) and not self.walled(here[:3], cell, here[3]):
                    yield there

        found = {}
        for mode, points in ("walk", walk), ("run", math.ceil(1.5 * walk)):
            seen, edge = set(), {(start, facing)}
            for spent in range(points + 1):
                seen, onward = seen | edge, set()
                for here, way in edge:
                    found.setdefault((here, way), (mode if spent else "stand", spent))
                    up, down = ((*here[:3], here[3] + rise) for rise in (1, -1))
                    ends = [up] * bool(state(up) and foot(up) == foot(here))
                    ends += [down] * (
                        state(down) in ("clear", "landed") and foot(down) == foot(here)
                    )
                    ends = [end for end in ends if end not in self.standing or self.bears(end, 50)]
                    if state(here) != "landed":
                        onward |= {(here, turned(way, side)) for side in (1, -1)}
                        ends += [
                            *steps(here, way),
                            *(steps(here, turned(way, 3)) if mode == "walk" else ()),
                        ]
                    onward |= {(end, way) for end in ends}
                edge = onward - seen
        return {(*key, mode): cost for key, (mode, cost) in found.items()}


def degrees_off(arena, at, facing, enemy):
    """The angle from the unit's facing to an enemy, between hex centres, in whole degrees."""
    (x, y), (far_x, far_y) = (
        grid.centre(*layout_of(arena).positions[end, :2].tolist()) for end in (at, enemy)
    )
    if (x, y) == (far_x, far_y):
        return 0
    bearing = math.degrees(math.atan2((far_x - x) / math.sqrt(3), y - far_y))
    return round(abs((bearing - 60 * (facing - 1) + 180) % 360 - 180))


def features(arena, move, enemies, unit=None, rules=None):
    """A move's features by name, from `line_of_sight`. `enemies` are (index, unit)."""
    at = arena.index(move.label)
    found, world = dict.fromkeys(arenalos.moves.FEATURES, 0), World(arena, unit)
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
        found["ahead"] += out.visible and angle <= 60
        found["behind"] += back.visible and angle > 120
        rise = world.level(world.places[at]) - world.level(world.places[enemy], kind.kind)
        found["height"] += rise / len(enemies)
    found["range"] = min((arena.ranges([at], [enemy]).item() for enemy, _ in enemies), default=0)
    return found | {"cost": move.cost} | {mode: int(move.mode == mode) for mode in ("run", "jump")}
