"""What each kind of unit finds underfoot: what it costs to enter, and what is closed to it."""

import numpy as np
from numpy.typing import NDArray

from arenalos._core.moves import Array
from arenalos._core.rules.hexes import KINDS, Rules, Unit
from arenalos._hex.model import resolve, terrain
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import Terrain
from arenalos._hex.moves.air import packed
from arenalos._hex.moves.kernel.arrays import ANY_WEIGHT, CLOSED

VEHICLES = "tracked", "wheeled", "hover"
EVERY_EXIT = 127  # the six sides, and the way from half to half

_X = CLOSED
# The extra MP of each grade from 1 up, for a Mech, tracks, wheels, a hovercraft and infantry.
_EXTRAS = {
    "woods": [(1, 1, _X, _X, 0), (2, _X, _X, _X, 1), (_X, _X, _X, _X, 2)],
    "jungle": [(2, _X, _X, _X, 2), (3, _X, _X, _X, 3), (_X, _X, _X, _X, 4)],
    "rough": [(1, 1, _X, 1, 1), (2, _X, _X, _X, 2)],
    "rubble": [(1, 1, _X, 1, 1)] * 5 + [(2, _X, _X, _X, 2)],
    "swamp": [(1, 2, 2, 0, 2)],
    "mud": [(1, 1, 1, 0, 1)],
    "ice": [(1, 1, 1, 0, 1)],
    "sand": [(0, 0, 1, 0, 1)],
    "snow": [(0, 0, 1, 0, 1), (1, 1, _X, 0, 1)],
    "magma": [(0, 0, _X, 0, _X), (1, _X, _X, _X, _X)],
    "geyser": [(1, 1, _X, 1, 1)],
    "industry": [(1, 0, 0, 0, 0)],
    "rapids": [(1, 1, 1, 0, 1), (2, 2, 2, 0, 2)],
}
_CHANGING = "woods", "jungle", "rough"
_BY_GRADE = {name: np.array([(0,) * 5, *grades]).T for name, grades in _EXTRAS.items()}
WOODS_PRICES = {
    kind: np.array([_BY_GRADE[name][n].take(range(4), mode="clip") for name in _CHANGING])
    for n, kind in enumerate(KINDS[:5])
}
"""For each kind on the ground: [woods, jungle or rough, grade]."""
_GUN_EMPLACEMENT = 3
_CLASS_MP = np.array([0, -1, 1, 0])  # standard, hangar, fortress, gun emplacement
_USUAL_CF = np.array([ANY_WEIGHT, 15, 40, 90, 120])  # of no type; light, medium, heavy, hardened
# Whether each kind earns the road bonus on a paved road, on dirt and on gravel.
_ROAD_BONUS = {"tracked": (True, False, True), "wheeled": (True, False, False)}


def water_surface(land: Terrain, places: Array) -> Array:
    """The level of each place, or for the bed of open water that of the water."""
    column, row, _, level = places.T
    ground, depth = land.level[column, row], land.depth[column, row]
    return np.where((level == ground - depth) & (land.ice[column, row] == 0), ground, level)


class Surfaces:
    """What one unit finds underfoot at some places: rows of column, row, half and level.

    Each array has an entry for each place. If `cleared`, woods, jungle and rough ground are
    neither priced nor closed.

    Attributes:
        land: The planes of its hex.
        level: That at which the unit stands.
        natural: Whether it is the ground, the bed or the ice, where the hex's terrain counts.
        on_deck, under_deck: Of a board's bridge.
        indoors, ground_floor: Of a solid building.
        submerged: Whether all of the unit is under water.
        exits: The sides by which a step is paved.
        slow_road: Whether its road is too poor for the unit's road bonus.
        bears: The most tons that it carries.
        extra: The MP for its terrain, which a paved step waives.
        building: The MP for entering its building, which no step does.
        closed: Whether only a paved step enters or leaves it.
        barred: Whether the unit can never be there.
        causes: What closes or bars it, in words.
    """

    def __init__(
        self, arena: HexArena, places: Array, unit: Unit, rules: Rules, cleared: bool = False
    ) -> None:
        column, row, _, level = places.T
        planes, kind = layout_of(arena).terrain, unit.kind
        self.land = land = Terrain(*(plane[column, row] for plane in planes))
        self.level = water_surface(planes, places) if kind in ("hover", "vtol") else level
        above, on_bed = level - land.level, level == land.level - land.depth
        self.on_deck = (land.bridge > 0) & (above == land.bridge_height) & ~on_bed
        self.under_deck = (land.bridge > 0) & (above < land.bridge_height)
        self.under_ice = (land.ice > 0) & (above < 0)
        self.natural = (on_bed | (land.ice > 0) & (above == 0)) & ~self.on_deck
        self.in_water = on_bed & (land.depth > 0)
        self.indoors = (above >= 0) & (above < land.building)
        self.ground_floor = self.indoors & (above == 0)
        self.submerged = (land.depth > 0) & (self.level + unit.height <= land.level)
        self.bears = np.minimum(self._factors(above), _fixture_limits(arena, places))

        bridged = (land.bridge > 0) & (above == land.bridge_height)
        self.on_road = bridged | self.natural & (land.pavement + land.road > 0)
        on_ground = np.where(land.pavement > 0, EVERY_EXIT, land.road_exits)
        self.exits = on_ground * self.natural | land.bridge_exits * bridged
        fast = np.array(_ROAD_BONUS.get(kind, (True,) * 3))[land.road_surface]
        self.slow_road = ~(fast | bridged | (land.pavement > 0))

        heaps = np.isin(resolve.pack(places), packed(plan_of(arena).rubble))
        self._grades = {name: getattr(land, name) * self.natural for name in _EXTRAS} | {
            "woods": land.woods * (land.jungle == 0) * self.natural,
            "jungle": land.woods * (land.jungle > 0) * self.natural,
            "rubble": np.maximum(land.rubble * self.natural, heaps),
            "ice": land.ice * (self.natural & ~self.under_ice),
            "rapids": land.rapids * self.in_water,
        }
        for name in _CHANGING if cleared else ():
            del self._grades[name]
        self.causes = self._bars(unit, above)
        self.barred = np.logical_or.reduce(list(self.causes.values()))
        self.extra, self.closed = np.zeros(len(level), np.int64), np.zeros(len(level), np.bool_)
        if kind != "vtol":
            self._price(kind, rules)
        by_class = np.maximum(land.building_type + _CLASS_MP[land.building_class], 0)
        self.building = by_class * (self.indoors & (kind != "infantry"))

        self.hazard = self.natural & (land.hazardous_liquid > 0)
        self.hazard |= (land.black_ice > 0) & (self.natural & ~self.in_water | self.on_deck)
        self.hazard |= (land.basement > 0) & self.ground_floor & (kind != "infantry")
        for name in "magma", "ice", "rubble":
            self.hazard |= self._grades[name] > 0
        if kind != "hover":
            self.hazard |= self.in_water | (self._grades["swamp"] > 0)

    @property
    def can_stand(self) -> Array:
        """Whether the unit can be there, if only by a road."""
        return np.asarray(~self.barred & (~self.closed | self.on_road))

    def _factors(self, above: Array) -> Array:
        """The construction factor of each deck, roof and upper floor, or else ANY_WEIGHT."""
        land = self.land
        built = np.where(land.cf > 0, land.cf, _USUAL_CF[land.building_type])
        upstairs = (above > 0) & (above <= np.maximum(land.building, land.tank))
        deck = np.where(self.on_deck & (land.bridge_cf > 0), land.bridge_cf, np.int64(ANY_WEIGHT))
        return np.asarray(np.minimum(np.where(upstairs, built, ANY_WEIGHT), deck))

    def _bars(self, unit: Unit, above: Array) -> dict[str, Array]:
        """Where each thing bars the unit, by its name. `above` is the height over the ground."""
        land, kind = self.land, unit.kind
        headroom = land.level + land.bridge_height - self.level
        bars = {
            "impassable terrain": land.impassable > 0,
            "a bottomless pit": self.natural & (land.pit > 0),
            "too low a bridge": self.under_deck & (headroom < unit.height),
        }
        if kind != "mech":
            bars["water"] = self.under_ice if kind == "hover" else self.in_water
        if kind in VEHICLES:
            bars["a roof"] = (above > 0) & (above == np.maximum(land.building, land.tank))
        if kind == "vtol":
            bars["woods"] = self.natural & (land.woods > 0)
            bars["a building"] = self.indoors
        elif kind != "infantry":
            armoured = (land.armoured > 0) | (land.building_class == _GUN_EMPLACEMENT)
            bars["an armoured building"] = self.indoors & armoured
        return bars

    def _price(self, kind: str, rules: Rules) -> None:
        """Add each terrain to `extra`, `closed` and `causes`."""
        for name, grades in self._grades.items():
            if grades.any():
                extra = _BY_GRADE[name][KINDS.index(kind)].take(grades, mode="clip")
                self.causes[name] = extra == _X
                self.closed |= extra == _X
                self.extra += np.maximum(extra, 0)
        if kind == "mech":
            self.extra += self.in_water * np.where(self.land.depth > 1, rules.deep_water_mp, 1)


def _fixture_limits(arena: HexArena, places: Array) -> Array:
    """The limit of the `[[bridge]]` or the `[[tank]]` under each place, or else ANY_WEIGHT."""
    plan, layout = plan_of(arena), layout_of(arena)
    decks = [(span.standing, span.level, span.limit) for span in plan.bridges]
    tops = [
        ((spot,), terrain.surface(layout.terrain, *spot), tank.limit)
        for tank in plan.tanks
        if tank.solid
        for spot in tank.hexes
    ]
    rows = sorted(
        (*place, limit)
        for hexes, level, limit in decks + tops
        if limit is not None
        for place in resolve.places(layout.split, hexes, level)
    )
    if not rows:
        return np.full(len(places), ANY_WEIGHT)
    limited, wanted = np.array(rows), resolve.pack(places)
    keys = resolve.pack(limited[:, :4])
    first = np.minimum(keys.searchsorted(wanted), len(keys) - 1)  # of two limits, the lower
    return np.where(keys[first] == wanted, limited[first, 4], ANY_WEIGHT)


def can_stand(arena: HexArena, unit: Unit, rules: Rules) -> NDArray[np.bool_]:
    """For each of the arena's positions, whether the unit can be there. A VTOL must land."""
    return Surfaces(arena, layout_of(arena).positions, unit, rules).can_stand
