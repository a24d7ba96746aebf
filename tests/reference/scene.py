"""An arena as plain lists, and the files that describe it to the package."""

import dataclasses
import functools
import itertools
import json
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.reference import plane


@dataclass(frozen=True)
class Ground:
    """What a board says of one hex. Heights count from `level`."""

    level: int = 0
    depth: int = 0
    woods: int = 0
    jungle: bool = False
    foliage: int | None = None
    building: int = 0
    exits: int = 0
    tank: int = 0
    industry: int = 0
    fields: bool = False
    geyser: int = 0  # 2 erupts
    screen: bool = False
    smoke: int = 0  # 2 is heavy
    bridge: int | None = None
    ice: bool = False

    @property
    def woods_top(self):
        return self.level + (self.foliage or (3 if self.woods == 3 else 2))

    @property
    def decks(self):
        bridge = set() if self.bridge is None else {self.level + self.bridge}
        ice = {self.level} if self.ice else set()
        return {z for z in bridge | ice if z > self.level - self.depth}  # else it is the ground

    def terrains(self):
        woods = "jungle" if self.jungle else "woods"
        words = [
            (self.depth, f"water:{self.depth}"),
            (self.woods, f"{woods}:{self.woods}"),
            (self.foliage, f"foliage_elev:{self.foliage}"),
            (self.building, f"building:2:{self.exits};bldg_cf:40;bldg_elev:{self.building}"),
            (self.tank, f"fuel_tank:1:0;fuel_tank_cf:15;fuel_tank_elev:{self.tank}"),
            (self.industry, f"heavy_industrial:{self.industry}"),
            (self.fields, "planted_fields:1"),
            (self.geyser, f"geyser:{self.geyser}"),
            (self.screen, "screen:1"),
            (self.smoke, f"smoke:{self.smoke}"),
            (self.bridge is not None, f"bridge:1:9;bridge_cf:40;bridge_elev:{self.bridge}"),
            (self.ice, "ice:1"),
        ]
        return ";".join(word for wanted, word in words if wanted)


class Place(NamedTuple):
    hex: tuple
    half: str
    level: int


class Floor(NamedTuple):
    """`parts` are (hex, half); a split hex with half "" has the floor in both."""

    level: int
    parts: tuple
    standable: bool = True


class Wall(NamedTuple):
    """A wall or a window. `path` holds (hex, hour), with None for the centre."""

    path: tuple
    levels: tuple
    thickness: float = 0.1

    def legs(self):
        points = [plane.whole_point(*point) for point in self.path]
        return list(itertools.pairwise(points))


class Smoke(NamedTuple):
    place: Place
    heavy: bool


def centres_on(start, end):
    """The hexes whose centres lie on a leg of wall."""
    p, q = plane.real(start), plane.real(end)
    near = plane.hexes_round(p, q)
    return [hex for hex in near if plane.nearest(plane.centre(hex), p, q)[0] <= plane.TOUCH]


@dataclass(frozen=True)
class Scene:
    size: tuple
    ground: dict  # every hex of the map
    floors: list = field(default_factory=list)
    walls: list = field(default_factory=list)
    windows: list = field(default_factory=list)
    smokes: list = field(default_factory=list)
    interiors: bool = False

    @functools.cached_property
    def splits(self):
        return {
            hex: ("w", "e") if start[0] == end[0] else ("n", "s")
            for wall in self.walls
            for start, end in wall.legs()
            for hex in centres_on(start, end)
            if hex in self.ground
        }

    def halves(self, hex, half=""):
        return (half,) if half else self.splits.get(hex, ("",))

    def floor_levels(self, standable_only=False):
        """The levels of every floor, deck and sheet of ice, by (hex, half)."""
        levels = {
            (hex, half): ground.decks
            for hex, ground in self.ground.items()
            for half in self.halves(hex)
        }
        for floor in self.floors:
            if floor.standable or not standable_only:
                for hex, named in floor.parts:
                    for half in self.halves(hex, named):
                        levels[hex, half].add(floor.level)
        return levels

    @functools.cached_property
    def places(self):
        """Every position, in matrix order."""
        floors = self.floor_levels(standable_only=True)
        found = []
        for hex, ground in sorted(self.ground.items()):
            bed, height = ground.level - ground.depth, max(ground.building, ground.tank)
            levels = {ground.level + height if height else bed}
            if self.interiors and ground.building:
                levels |= set(range(ground.level, ground.level + ground.building))
            for half in self.halves(hex):
                found += [Place(hex, half, z) for z in sorted(levels | floors[hex, half])]
        return found

    def name(self, hex, half=""):
        digits = 3 if max(self.size) > 99 else 2
        return f"{hex[0] + 1:0{digits}}{hex[1] + 1:0{digits}}{half}"

    def label(self, place):
        return f"{self.name(place.hex, place.half)}@{place.level}"

    def board_text(self):
        columns, rows = self.size
        hexes = [(column, row) for row in range(rows) for column in range(columns)]
        lines = [
            f'hex {self.name(hex)} {self.ground[hex].level} "{self.ground[hex].terrains()}" ""'
            for hex in hexes
        ]
        return "\n".join([f"size {columns} {rows}", *lines, "end", ""])

    def arena_text(self, board=None):
        """An arena file, built on the file `board` or else with terrain entries of its own."""

        def entry(kind, **keys):
            lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value != ""]
            return "\n".join([f"\n[[{kind}]]", *lines])

        def path(wall):
            return [self.name(hex) + (f":{hour}" if hour else "") for hex, hour in wall.path]

        base = f'board = "{board}"' if board else f"size = {list(self.size)}"
        text = ["format = 1", 'grid = "hex"', base]
        for hex, ground in self.ground.items():
            if not board and ground != Ground():
                woods = ("", "light", "heavy", "ultra")[ground.woods]
                keys = {"level": ground.level, "woods": woods, "water": ground.depth or ""}
                text.append(entry("terrain", hexes=self.name(hex), **keys))
        for level, parts, standable in self.floors:
            hexes = " ".join(self.name(*part) for part in parts)
            text.append(entry("floor", level=level, hexes=hexes, standable=standable))
        for wall in self.walls:
            text.append(
                entry("wall", path=path(wall), levels=wall.levels, thickness=wall.thickness)
            )
        for window in self.windows:
            text.append(entry("window", path=path(window), levels=window.levels))
        for place, heavy in self.smokes:
            text.append(entry("smoke", at=self.label(place), density="heavy" if heavy else "light"))
        return "\n".join([*text, ""])

    def write(self, folder):
        """Write a board, an arena file or both, and return the one to load."""
        board, arena = folder / "scene.board", folder / "scene.toml"
        if not (self.floors or self.walls or self.smokes):
            board.write_text(self.board_text())
            return board
        plain = all(
            ground == Ground(ground.level, ground.depth, ground.woods)
            for ground in self.ground.values()
        )
        if not plain:
            board.write_text(self.board_text())
        arena.write_text(self.arena_text(None if plain else board.name))
        return arena

    def mirrored(self):
        """The same scene with west and east swapped, and the function that mirrors a place.

        It needs an odd count of columns, so that each keeps its stagger.
        """
        assert self.size[0] % 2

        def part(hex, half=""):
            return (self.size[0] - 1 - hex[0], hex[1]), {"w": "e", "e": "w"}.get(half, half)

        def place(old):
            return Place(*part(old.hex, old.half), old.level)

        def wall(old):
            path = tuple((part(at)[0], hour and (12 - hour or 12)) for at, hour in old.path)
            return old._replace(path=path)

        def ground(old):
            exits = sum((old.exits >> way & 1) << -way % 6 for way in range(6))
            return dataclasses.replace(old, exits=exits)

        return Scene(
            self.size,
            {part(at)[0]: ground(old) for at, old in self.ground.items()},
            [old._replace(parts=tuple(part(*each) for each in old.parts)) for old in self.floors],
            [wall(old) for old in self.walls],
            [wall(old) for old in self.windows],
            [Smoke(place(at), heavy) for at, heavy in self.smokes],
            self.interiors,
        ), place

    def moved(self, columns, rows, levels):
        """The same scene on a larger map. Returns it, and the function that moves a place."""

        def hex(old):
            return old[0] + columns, old[1] + rows + (old[0] % 2 if columns % 2 else 0)

        def place(old):
            return Place(hex(old.hex), old.half, old.level + levels)

        def wall(old):
            path = tuple((hex(at), hour) for at, hour in old.path)
            return Wall(path, tuple(level + levels for level in old.levels), old.thickness)

        size = self.size[0] + columns + 1, self.size[1] + rows + 2
        # The margin is deep water, which hides no more than the edge of the map does.
        bed = min(ground.level - ground.depth for ground in self.ground.values())
        margin = Ground(level=bed + levels - 1, depth=1)
        ground = {(c, r): margin for c in range(size[0]) for r in range(size[1])}
        for at, old in self.ground.items():
            ground[hex(at)] = dataclasses.replace(old, level=old.level + levels)
        floors = [
            Floor(level + levels, tuple((hex(at), half) for at, half in parts), standable)
            for level, parts, standable in self.floors
        ]
        walls, windows = [wall(old) for old in self.walls], [wall(old) for old in self.windows]
        smokes = [Smoke(place(at), heavy) for at, heavy in self.smokes]
        return Scene(size, ground, floors, walls, windows, smokes, self.interiors), place
