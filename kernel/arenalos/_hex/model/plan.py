"""The content of a hex arena, as plain values: what its file says, in one canonical form.

`plan_of(arena)` is a `Plan`. Columns and rows count from 0, and wall paths are lattice points (see
`grid.py`). Voxel z is the space between levels z and z + 1. A fixture is a lift, ramp, bridge or
tank. In a split hex a `Place` always names a half; in any other hex it never does.
"""

from typing import NamedTuple

from arenalos._core.rules.hexes import Rules
from arenalos._hex.model.layout import Terrain

Size = tuple[int, int]
Hex = tuple[int, int]  # column, row
Point = tuple[int, int]  # x, y on the lattice
Place = tuple[int, int, int, int]  # column, row, half, level
Site = tuple[int, int, int]  # column, row, and the even hour of a side, or 0 for the inside
Cloud = tuple[int, int, int, int, int]  # a Place, and LIGHT or HEAVY

LIGHT, HEAVY = 1, 2
DENSITIES = {"light": LIGHT, "heavy": HEAVY}
DEFAULT_THICKNESS = 0.1
DEFAULT_WIND = 5
MAX_AMOUNT = 1_000_000  # of tons, and of points of damage


class Wall(NamedTuple):
    """A wall along a path. It is destroyed in sections, each one `Site` long and a storey high."""

    path: tuple[Point, ...]
    bottom: int
    top: int
    thickness: float = DEFAULT_THICKNESS
    cf: int | None = None  # each section's construction factor. None: only destroyed outright
    storey: int | None = None  # the height of a section. None: the whole wall's
    damage: tuple[tuple[Site, int, int], ...] = ()  # a section's site and bottom, and its points
    destroyed: tuple[tuple[Site, int], ...] = ()

    def storey_at(self, level: int) -> tuple[int, int]:
        """The bottom and top of the section that fills voxel `level`."""
        height = self.storey or self.top - self.bottom
        bottom = level - (level - self.bottom) % height
        return bottom, min(bottom + height, self.top)


class Opening(NamedTuple):
    """A window or a doorway: levels taken out of the walls that its path lies on."""

    path: tuple[Point, ...]
    bottom: int
    top: int


class Lift(NamedTuple):
    """A shaft, walled all round from its lowest stop to `top`, and indestructible.

    Each hex has a position at every stop, wherever the car is, so that matrices keep their shape.
    Only those at `car` have a floor and open doors: the others are reached by riding alone.
    """

    name: str
    hexes: tuple[Hex, ...]  # never split
    stops: tuple[int, ...]  # the levels of its storeys, rising
    top: int
    doors: tuple[Site, ...]  # sides of its own hexes
    car: int  # one of `stops`
    limit: int | None = None  # tons. With more aboard, the car stays put
    load: int = 0  # tons aboard
    called: int | None = None  # the stop that it is on its way to

    @property
    def overloaded(self) -> bool:
        """Whether the car is too heavy to move."""
        return self.limit is not None and self.load > self.limit


class Ramp(NamedTuple):
    """A slope. A step between consecutive positions of `path` pays nothing for its levels."""

    name: str
    path: tuple[Place, ...]  # from the foot to the head, both included


class Bridge(NamedTuple):
    """A floor that can be shot away, hex by hex."""

    name: str
    hexes: tuple[Hex, ...]
    level: int
    limit: int | None = None  # tons
    cf: int | None = None  # of each hex
    falls_after: int | None = None  # with this many hexes destroyed, all of it falls
    damage: tuple[tuple[Hex, int], ...] = ()
    destroyed: tuple[Hex, ...] = ()

    @property
    def standing(self) -> tuple[Hex, ...]:
        """The hexes that still have a deck."""
        if self.falls_after is not None and len(self.destroyed) >= self.falls_after:
            return ()
        gone = set(self.destroyed)
        return tuple(spot for spot in self.hexes if spot not in gone)


class Tank(NamedTuple):
    """A fuel tank. A solid one joins the layout's `terrain.tank`, with positions on its top."""

    name: str
    hexes: tuple[Hex, ...]
    height: int
    hollow: bool = False  # no top, and no obstacle to sight or movement
    limit: int | None = None  # tons that its top bears
    cf: int | None = None
    full: bool | None = None  # None until rolled
    damage: int = 0
    destroyed: bool = False

    @property
    def solid(self) -> bool:
        """Whether it is an obstacle now."""
        return not (self.hollow or self.destroyed)


class Plan(NamedTuple):
    """All of an arena but its name. `==` fails on the arrays of terrain, so compare arenas."""

    terrain: Terrain  # without the tanks in `tanks`
    rules: Rules
    interiors: bool = False  # whether the levels inside buildings are positions
    floors: frozenset[Place] = frozenset()  # those to stand on; a board's bridge decks and ice too
    roofs: frozenset[Place] = frozenset()  # floors that no unit can stand on
    holes: frozenset[Place] = frozenset()  # gaps in a floor, to drop through. Open air is not one
    smoke: frozenset[Cloud] = frozenset()  # placed smoke. The smoke of fires is only in the layout
    walls: tuple[Wall, ...] = ()
    windows: tuple[Opening, ...] = ()
    doors: tuple[Opening, ...] = ()
    lifts: tuple[Lift, ...] = ()
    ramps: tuple[Ramp, ...] = ()
    bridges: tuple[Bridge, ...] = ()
    tanks: tuple[Tank, ...] = ()
    pipes: frozenset[Hex] = frozenset()  # no obstacle to anything
    starts: tuple[Place, ...] = ()  # in the order of the die's faces
    rubble: frozenset[Place] = frozenset()  # at single positions, besides `terrain.rubble`
    fires: frozenset[Cloud] = frozenset()  # each with the density of its smoke
    wind: int = DEFAULT_WIND  # the direction that it blows towards
    unpriced: frozenset[str] = frozenset()  # the names of a board's terrains that are not modelled

    @property
    def size(self) -> Size:
        """Columns, rows."""
        columns, rows = self.terrain.level.shape
        return columns, rows
