"""The rules of hex sight, for one pair of units. `rules` is anything with the fields of `Rules`."""

import functools
import math
from fractions import Fraction
from typing import NamedTuple

from tests.reference import plane, walls
from tests.reference.plane import TOUCH, hex_range

NO_GROUND = -math.inf


class Answer(NamedTuple):
    visible: bool = False
    cover: bool = False
    hindrance: int = 0
    modifier: int = 0


class Stance(NamedTuple):
    hex: tuple
    half: str
    feet: int
    eye: int
    water: str  # "dry", "wading" or "submerged"
    building: frozenset  # the hexes of the one that it is inside, or none
    standing_mech: bool


class Reference:
    """A scene under one set of rules."""

    def __init__(self, scene, rules):
        self.scene, self.rules = scene, rules
        self.stretches, self.wall_tops = walls.build(scene)
        self._floors = {} if rules.floors == "ignored" else scene.floor_levels()
        self._smokes = {}
        for (hex, named, level), heavy in scene.smokes:
            afloat = max(level, scene.ground[hex].level)  # smoke lies on water, never under it
            for half in scene.halves(hex, named):
                self._smokes.setdefault((hex, half), []).append((afloat, heavy))
        self.foliage = functools.cache(self.foliage)
        self.stance = functools.cache(self.stance)

    def floors(self, hex, halves):
        return {level for half in halves for level in self._floors.get((hex, half), ())}

    def ceiling(self, hex, half, level):
        return min((z for z in self.floors(hex, [half]) if z > level), default=math.inf)

    def building_of(self, hex):
        found, ground = [hex], self.scene.ground
        for here in found:
            for direction, there in enumerate(plane.neighbours(here)):
                joined = ground[here].exits >> direction & 1 and there in ground
                if joined and ground[there].building and there not in found:
                    found.append(there)
        return frozenset(found)

    def stance(self, place, height, kind="mech"):
        hex, half, feet = place
        ground = self.scene.ground[hex]
        floats = kind in ("hover", "vtol")
        if floats:
            feet = max(feet, ground.level)
        eye = min(feet + height, self.ceiling(hex, half, feet)) - 1
        water = "dry"
        if ground.depth and eye <= ground.level and not floats:
            water = "wading" if eye == ground.level else "submerged"
        inside = ground.building and feet < ground.level + ground.building
        building = self.building_of(hex) if inside else frozenset()
        return Stance(hex, half, feet, eye, water, building, kind == "mech" and eye > feet)

    def foliage(self, hex, half, z):
        """The points of woods and smoke in a voxel."""
        rules, ground = self.rules, self.scene.ground[hex]
        lying = [(ground.level, ground.smoke == 2)] if ground.smoke else []
        lying += self._smokes.get((hex, half), [])
        smoke = [
            rules.heavy_smoke_points if heavy else rules.light_smoke_points
            for level, heavy in lying
            if level <= z < min(level + rules.smoke_height, self.ceiling(hex, half, level))
        ]
        top = ground.woods_top
        if top - ground.level == 2 + (ground.woods == 3):
            top += rules.woods_height - 2
        kinds = 0, rules.light_woods_points, rules.heavy_woods_points, rules.ultra_woods_points
        woods = kinds[ground.woods] if ground.level <= z < top else 0
        in_the_woods = rules.smoke_height and any(level == ground.level for level, _ in lying)
        return max(smoke, default=0) + (0 if in_the_woods and rules.smoke == "replaces" else woods)

    def in_plume(self, hex, z):
        ground = self.scene.ground[hex]
        return ground.geyser == 2 and ground.level <= z < ground.level + 3

    def sight(
        self,
        origin,
        to,
        attacker_height=2,
        target_height=2,
        attacker_kind="mech",
        target_kind="mech",
    ):
        """What a unit at the place `origin` sees of one at the place `to`."""
        attacker = self.stance(origin, attacker_height, attacker_kind)
        target = self.stance(to, target_height, target_kind)
        seen = (0, False) if attacker[:3] == target[:3] else Pair(self, attacker, target).look()
        if seen is None:
            return Answer()
        hindrance, cover = seen
        modifier = hindrance + self.foliage(target.hex, target.half, target.eye)
        ground = self.scene.ground[target.hex]
        modifier += ground.level <= target.eye < ground.level + ground.industry
        modifier += target_kind == "infantry" and ground.fields and target.eye == ground.level
        if target.water == "wading" and target.standing_mech:
            modifier += self.rules.wading_modifier
        elif cover:
            modifier += self.rules.cover_modifier
        return Answer(True, cover, hindrance, modifier)


class Pair:
    """Two units in different places. The line runs from the lower eye to the higher."""

    def __init__(self, world, attacker, target):
        self.world, self.rules, self.ground = world, world.rules, world.scene.ground
        self.attacker, self.target = attacker, target
        self.low, self.high = sorted((attacker, target), key=lambda unit: unit.eye)
        self.low_feet, self.high_feet = sorted((attacker.feet, target.feet))
        self.under_water = "submerged" in (attacker.water, target.water)
        self.building = attacker.building if attacker.building == target.building else frozenset()
        self.p = plane.sight_point(self.low.hex, self.low.half)
        self.q = plane.sight_point(self.high.hex, self.high.half)

    def look(self):
        """(hindrance, cover), or None without sight."""
        low, high, rules = self.low, self.high, self.rules
        if rules.sight_range is not None and hex_range(low.hex, high.hex) > rules.sight_range:
            return None
        if {low.water, high.water} == {"dry", "submerged"}:
            return None
        if low.hex == high.hex:
            return self.within_one_hex()
        if any(self.world.in_plume(unit.hex, unit.eye) for unit in (low, high)):
            return None
        versions = plane.versions(low.hex, high.hex)
        if rules.dead_zones and self.in_dead_zone(versions):
            return None
        results = [self.look_along(steps) for steps in versions]
        seen = [result for result in results if result is not None]
        if not seen or (rules.divided == "defender" and None in results):
            return None
        pick = max if rules.divided == "defender" else min
        return pick(seen, key=lambda one: (one[0] + rules.cover_modifier * one[1], one[1]))

    def within_one_hex(self):
        hex, halves = self.low.hex, {self.low.half, self.high.half}
        for near in (hex, *plane.neighbours(hex)):
            if self.floors_between_feet(near, self.world.scene.halves(near)):
                return None
        if len(halves) == 2 and self.walk([hex]) == math.inf:
            return None
        indoors = self.indoor_count([])
        return None if indoors > 2 else (indoors, False)

    def look_along(self, steps):
        hexes = [step.hex for step in steps]
        between = [hex for hex in hexes[1:-1] if hex in self.ground]
        if self.under_water and not all(self.ground[hex].depth for hex in between):
            return None
        if self.rules.intervening == "adjacent":
            points = self.walk(hexes)
            voxel = {hex: self.lowest_eye_that_counts(hex) for hex in between}
        elif self.rules.intervening == "diagram":
            voxel = {hex: self.diagram_voxel(hex) for hex in between}
            points = self.diagram(voxel)
        else:
            passed = {step.hex: self.ray_voxels(step) for step in steps if step.hex in self.ground}
            points = self.ray(steps, passed)
            voxel = {hex: passed[hex][0] for hex in between}
        industry = fields = screens = 0
        for hex in [] if self.under_water else between:
            ground = self.ground[hex]
            industry += ground.industry > 0 and ground.level + ground.industry > voxel[hex]
            fields += ground.fields and ground.level + 1 > voxel[hex]
            screens += ground.screen
        indoors = self.indoor_count(between)
        if points >= self.rules.blocking_points or screens:
            return None
        if industry >= 3 or fields >= 6 or indoors > 2:
            return None
        return points + industry + fields // 2 + indoors, self.covered(between)

    # What is in the way.

    def halves(self, hex):
        """The halves passed, in order, and the t at which the line changes half."""
        if hex not in self.world.scene.splits:
            return [""], None
        return plane.halves_passed(hex, self.world.scene.splits[hex], self.p, self.q)

    def floors(self, hex):
        return self.world.floors(hex, self.halves(hex)[0])

    def floors_between_feet(self, hex, halves):
        return [z for z in self.world.floors(hex, halves) if self.low_feet < z <= self.high_feet]

    def top(self, hex):
        """Of the ground, building or tank."""
        if hex not in self.ground:
            return NO_GROUND
        ground = self.ground[hex]
        base = ground.level - ground.depth if self.under_water else ground.level
        return base + max(0 if hex in self.building else ground.building, ground.tank)

    def solid_top(self, hex):
        """Of a hex between the units."""
        if self.rules.floors != "solid":
            return self.top(hex)
        return max([self.top(hex), *self.floors_between_feet(hex, self.halves(hex)[0])])

    def points(self, hex, halves, z):
        if self.under_water or hex not in self.ground:
            return 0
        foliage = max(self.world.foliage(hex, half, z) for half in halves)
        return foliage + 3 * self.world.in_plume(hex, z)

    def indoor_count(self, between):
        if not self.building:
            return 0
        return sum(hex in self.building for hex in between) + self.high_feet - self.low_feet

    @functools.cached_property
    def meetings(self):
        found = [walls.meet(self.p, self.q, *each) for each in self.world.stretches.items()]
        return [meeting for meeting in found if meeting]

    def covered(self, between):
        target, ground = self.target, self.ground[self.target.hex]
        if not target.standing_mech:
            return False
        if target.building and target.eye == ground.level + ground.building:
            return True
        if self.attacker.eye > target.eye:
            return False
        for hex in between:
            if hex_range(hex, target.hex) == 1 and target.eye in {self.top(hex), *self.floors(hex)}:
                return True
        for start, end in self.world.wall_tops.get(target.eye, []):
            t = walls.crossing(self.p, self.q, start, end)
            if t is not None and plane.on_border(plane.along(self.p, self.q, t), target.hex):
                return True
        return False

    def in_dead_zone(self, versions):
        low, high = self.low, self.high
        steps = sorted((step for steps in versions for step in steps[1:-1]), key=lambda s: s[1:])
        if not steps or low.eye == high.eye:
            return False
        hex = max((step.hex for step in steps), key=self.top)
        top = self.top(hex)
        if top <= low.eye or top < self.top(high.hex):
            return False
        lead = hex_range(hex, high.hex) - hex_range(hex, low.hex)
        return 2 * (2 * top - low.eye - high.eye) + lead > 0

    # The three ways to follow a line. Each gives the points, infinite if the line is blocked.

    def lowest_eye_that_counts(self, hex):
        return self.low.eye if hex_range(hex, self.low.hex) == 1 else self.high.eye

    def walk(self, hexes):
        """`routes` maps each voxel that the line can be in to the fewest points that get there."""
        low, high = self.low, self.high
        beside = [i for i, hex in enumerate(hexes[:-1]) if hex_range(hex, low.hex) == 1]
        barriers = walls.barriers(hexes, self.p, self.q, self.meetings)
        routes = {low.eye: 0}
        for i, (hex, here) in enumerate(zip(hexes, barriers, strict=True)):
            halves, change = self.halves(hex)
            routes = without(routes, here.on_entry | here.throughout)
            if 0 < i < len(hexes) - 1:
                top = self.solid_top(hex)
                routes = {z: n + self.points(hex, halves, z) for z, n in routes.items() if z >= top}
            elif i > 0:
                routes = {z: n for z, n in routes.items() if z >= min(self.top(hex), high.eye)}
            for half, closed in legs(halves, change, here.crossed):
                if i >= max(beside, default=0):
                    ways = [[half, halves[-1]] if i in beside else [half]]
                    if change is None:  # in one half, or in both at once
                        ways = [halves] if i in beside else [[each] for each in halves]
                    routes = self.rise(routes, [self.world.floors(hex, way) for way in ways])
                routes = without(routes, closed | here.throughout)
        return routes.get(high.eye, math.inf)

    def rise(self, routes, ways):
        """Each of `ways` holds the floors over one way up. Any that is open will do."""
        risen, low, high = dict(routes), self.low.eye, self.high.eye
        if self.rules.one_cut:
            if low in routes and any(all(not low < z <= high for z in way) for way in ways):
                risen[high] = min(routes[low], routes.get(high, math.inf))
            return risen
        for z in range(min(routes, default=high) + 1, high + 1):
            if z - 1 in risen and any(z not in way for way in ways):
                risen[z] = min(risen[z - 1], risen.get(z, math.inf))
        return risen

    def height(self, t):
        """The two eyes, interpolated."""
        return self.low.eye + t * (self.high.eye - self.low.eye)

    def hits_wall(self, voxel_at):
        return any(
            z in meeting.voxels
            for meeting in self.meetings
            for z in range(voxel_at(meeting.first), voxel_at(meeting.last) + 1)
        )

    def diagram_voxel(self, hex):
        behind, ahead = hex_range(hex, self.low.hex), hex_range(hex, self.high.hex)
        return math.ceil(self.height(Fraction(behind, behind + ahead)))

    def diagram(self, voxel):
        if any(z < self.solid_top(hex) for hex, z in voxel.items()):
            return math.inf
        if self.hits_wall(lambda t: math.ceil(self.height(t) - TOUCH)):
            return math.inf
        return sum(self.points(hex, self.halves(hex)[0], z) for hex, z in voxel.items())

    def ray_heights(self, step):
        return [self.height(t) + Fraction(1, 2) for t in (step.enters, step.leaves)]

    def ray_voxels(self, step):
        lowest, highest = self.ray_heights(step)
        return range(math.floor(lowest), max(math.floor(lowest) + 1, math.ceil(highest)))

    def ray_meets_floor(self, hex, lowest, highest):
        halves, change = self.halves(hex)
        limits = [(lowest, highest)] * len(halves)
        if change is not None:
            height = self.height(change) + 1 / 2
            limits = [
                (lowest, min(highest, height + TOUCH)),
                (max(lowest, height - TOUCH), highest),
            ]
        return any(
            bottom <= z <= top
            for half, (bottom, top) in zip(halves, limits, strict=True)
            for z in self.world.floors(hex, [half])
        )

    def ray(self, steps, passed):
        units, points = {self.low.hex: self.low, self.high.hex: self.high}, 0
        for step in steps:
            hex, (lowest, highest) = step.hex, self.ray_heights(step)
            if hex not in passed:
                continue
            if hex not in units:
                top = self.solid_top(hex)
                points += max(self.points(hex, self.halves(hex)[0], z) for z in passed[hex])
            elif units[hex].water == "wading" and not self.under_water:
                top = self.ground[hex].level
            else:
                top = min(self.top(hex), units[hex].feet)
            if passed[hex][0] < top or self.ray_meets_floor(hex, lowest, highest):
                return math.inf
        if self.hits_wall(lambda t: math.floor(self.height(t) + 1 / 2 + TOUCH)):
            return math.inf
        return points


def without(routes, voxels):
    return {z: points for z, points in routes.items() if z not in voxels}


def legs(halves, change, crossed):
    """The way through a hex, as (the half to rise in, the voxels closed after that rise)."""
    stops = sorted(
        [*crossed, *([(change, set())] if change is not None else [])], key=lambda s: s[0]
    )
    found, last = [], -math.inf
    for t, voxels in stops:
        if t - last <= TOUCH:
            found[-1][1].update(voxels)
        else:
            before_change = change is None or t <= change + TOUCH
            found.append((halves[0] if before_change else halves[-1], set(voxels)))
        last = t
    return [*found, (halves[-1], set())]
