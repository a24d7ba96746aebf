"""How each thing is drawn, and what the legend calls it.

The colours that carry an answer differ in lightness or along blue and yellow, never by red against
green. Terrain has a symbol as well as a colour, so it still shows when an answer covers it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import shapely

INK, MUTED, FAINT, PAPER = "#1d2129", "#5d6570", "#d9dce1", "#ffffff"
BLUE, ORANGE, VERMILION, PURPLE = "#0072b2", "#e69f00", "#d55e00", "#7b4b9e"
DASHED, DOTTED = (0, (3, 2)), (0, (1, 1.6))

Strokes = tuple[tuple[tuple[float, float], ...], ...]
"""The lines of a symbol, with y upwards. A line that ends where it began is a closed shape."""


class Look(NamedTuple):
    """How one kind of thing is drawn.

    With a `marker` it is a symbol, with a `face` or a `hatch` a filled shape, and otherwise a line.
    """

    name: str  # in the legend, which leaves out a look that has none
    face: str = "none"
    edge: str = "none"
    width: float = 0.8  # of the edge or the line, in points
    dashes: Any = "solid"
    hatch: str | None = None
    marker: str | Strokes | None = None  # a string names one of matplotlib's markers
    size: float = 0.4  # of the marker, in the arena's units
    layer: float = 1  # a higher layer covers a lower one


def rgb(colour: str) -> tuple[float, ...]:
    """The red, green and blue of a colour such as "#f3eddc", each from 0 to 1."""
    return tuple(part / 255 for part in bytes.fromhex(colour[1:7]))


def _figure(*strokes: Sequence[tuple[float, float]]) -> Strokes:
    return tuple(map(tuple, strokes))


def _trees(*across: float) -> Strokes:
    return _figure(*([(x - 1, -1), (x + 1, -1), (x, 1.3), (x - 1, -1)] for x in across))


def _bars(count: int) -> Strokes:
    return _figure(*([(-2, y), (2, y)] for y in (n - (count - 1) / 2 for n in range(count))))


_WAVE = _figure([(-3, -0.4), (-2, 0.4), (-1, -0.4), (0, 0.4), (1, -0.4), (2, 0.4), (3, -0.4)])
_SCREE = _figure(*([(x - 1, y), (x, y + 1), (x + 1, y)] for x, y in ((-2, -1), (0, 0.4), (2, -1))))
_RUBBLE = _figure(
    *([(x, y), (x + 1.2, y + 0.3), (x + 0.8, y + 1.3), (x - 0.2, y + 1), (x, y)]
      for x, y in ((-2.2, -1.2), (-0.5, 0.2), (1, -1.3)))
)  # fmt: skip
_STALKS = _figure(*([(x, -1), (x, 1)] for x in (-2, -0.7, 0.7, 2)))
_WORKS = _figure([(-2, -1), (2, -1), (2, 2), (1, 2), (1, 0), (0, 1), (0, 0), (-2, 1), (-2, -1)])
_PIPE = _figure([(-3, -0.6), (3, -0.6), (3, 0.6), (-3, 0.6), (-3, -0.6)])
_FLAME = _figure([(-2, -4), (2, -4), (3, -1), (2, 2), (1, 1), (0, 4), (-3, -1), (-2, -4)])
_TUFT = _figure([(-2, -1), (2, -1)], [(-1.4, 1), (0, -1), (1.4, 1)], [(0, -1), (0, 1.6)])
_STAR = _figure([(0, -2), (0, 2)], [(-1.7, -1), (1.7, 1)], [(-1.7, 1), (1.7, -1)])
_CHEVRONS = _figure(*([(x - 1, -1.5), (x, 0), (x - 1, 1.5)] for x in (-0.3, 1.3)))
_DUNE = _figure([(-2, -1), (-1, 0.6), (0.5, 1), (2, -1), (-2, -1)])
_PEAK = _figure([(-2, -1.5), (2, -1.5), (0, 2), (-2, -1.5)])
_DASHES = _figure([(-2, -0.8), (1, -0.8)], [(-1, 0.8), (2, 0.8)])
_GLINT = _figure([(-2, -1.5), (0, 1.5)], [(0, -1.5), (2, 1.5)])
_BATTLEMENT = _figure([(-3, -1), (-3, 1), (-1, 1), (-1, -1), (1, -1), (1, 1), (3, 1), (3, -1)])
_FROND = [(0, -2), (0, 1)], [(-1.5, 0), (-1, 1.4), (0, 1), (1, 1.4), (1.5, 0)]
_PUFFS = shapely.MultiPoint([(-1.5, -0.5), (-0.5, 0.5), (0.7, 0.3), (1.5, -0.5), (0, -0.5)])
_CLOUD = _figure(list(_PUFFS.buffer(1, quad_segs=4).exterior.coords))

# The layers are: 1 surfaces, 2 an answer, 3 the grid, 4 symbols, 5 walls, 6 text, 7 and up marks.

# Hex arenas.
GROUND = Look("ground", "#f3eddc")
EARTH = (GROUND.face, "#e3cfa0", "#c9a56d", "#a37c50")
"""The colours of bare ground, from the lowest level on a map to the highest."""
WOODS = (
    Look("light woods", "#c5dfb0"),
    Look("heavy woods", "#8fbf8a"),
    Look("ultra woods", "#5f9c74"),
)
WATER = Look("water", "#b5d9ee")
DEEP_WATER = Look("deep water", "#86bbe0")
BUILDING = Look("building", "#aeb0b8")
FLOOR = Look("floor", "#dcd8d0")
ICE = Look("ice", "#e1f1f8", layer=1.2)
HOLE = Look("hole", PAPER, "#c4c8cf", 0.8, hatch="xxxx", layer=2.5)

GRID = Look("", edge="#1d212926", width=0.4, layer=3)
AIR = Look("", edge="#e9ebee", width=0.4, layer=0.5)
SLOPE = Look("change of level", edge="#6b5636", width=0.8, layer=3.2)
FRONTAGE = Look("edge of a building", edge="#3c414b", width=1.1, layer=3.4)
FLOOR_EDGE = Look("", edge=MUTED, width=0.8, layer=3.2)
HALVES = Look("half hexes", edge=MUTED, width=0.7, dashes=DOTTED, layer=3.2)
ROOF = Look("roof overhead", edge=MUTED, width=0.9, dashes=(0, (5, 2, 1, 2)), layer=3.3)
RAILS = Look("bridge", edge="#8a5a2b", width=1.6, layer=3.5)
RAMP = Look("ramp", edge="#8a5a2b55", width=5, layer=3.1)
HOLLOW_TANK = Look("hollow tank", edge="#4a6572", width=1.3, dashes=DASHED, layer=3.5)

TREES = (
    Look("light woods", "#2f6b45", marker=_trees(0), size=0.24, layer=4),
    Look("heavy woods", "#245538", marker=_trees(-1, 1), size=0.42, layer=4),
    Look("ultra woods", "#173d27", marker=_trees(-2, 0, 2), size=0.6, layer=4),
)
WAVES = Look("water", edge="#1f6396", width=0.7, marker=_WAVE, size=0.46, layer=4)
ROUGH = Look("rough", edge="#6b5636", width=0.7, marker=_SCREE, size=0.46, layer=4)
RUBBLE = Look("rubble", "#6f6a63", marker=_RUBBLE, size=0.4, layer=4)
ULTRA_ROUGH = ROUGH._replace(name="ultra rough", width=1.5)
ULTRA_RUBBLE = RUBBLE._replace(name="ultra rubble", face=INK, size=0.5)
PIT = Look("bottomless pit", INK, MUTED, marker="o", size=0.36, layer=4)
VENTS = (
    Look("dormant geyser", edge=BLUE, marker="o", size=0.2, layer=4),
    Look("magma vent", edge=VERMILION, width=1.4, marker="o", size=0.2, layer=4),
)
ROAD = Look("road", edge="#70757d90", width=4.5, layer=3.1)
DECK = Look("road on a bridge", edge="#8a5a2ba0", width=4.5, layer=3.1)
CLIFF = Look("cliff", edge="#3d2c14", width=2.8, layer=3.3)


def _cover(name: str, tint: str, ink: str, marker: str | Strokes) -> tuple[Look, Look]:
    """The two looks of a ground cover: a tint, and a small symbol at the hex's west corner."""
    return Look(name, tint, layer=1.1), Look(name, edge=ink, marker=marker, size=0.15, layer=4)


COVERS = {
    "pavement": [_cover("pavement", "#b9bcc2a0", MUTED, "s")],
    "tundra": [_cover("tundra", "#b7c0a680", "#5c6648", _DASHES)],
    "sand": [_cover("sand", "#f2d88890", "#8a6d1a", _DUNE)],
    "mud": [_cover("mud", "#8f6f4a80", "#4d3619", _WAVE)],
    "swamp": [_cover("swamp", "#7fa39490", "#1f4d40", _TUFT)],
    "snow": [
        _cover("thin snow", "#ffffff70", "#7d93a8", _STAR),
        _cover("deep snow", "#ffffffd0", "#17456e", _STAR),
    ],
    "ice": [_cover("ice", "#e1f1f8b0", "#1f6396", _GLINT)],
    "magma": [
        _cover("magma crust", "#6e4a40a0", INK, _PEAK),
        _cover("liquid magma", "#f07a2ad0", "#7f2d12", _PEAK),
    ],
    "hazardous_liquid": [_cover("hazardous liquid", "#b48ad0a0", "#4b2470", "x")],
}
"""For each plane of terrain that covers the ground, the looks of its values 1, 2 and so on."""
MARKS = {
    "jungle": [Look("jungle", edge="#173d27", marker=_figure(*_FROND), size=0.17, layer=4)],
    "rapids": [
        Look("rapids", edge="#1f6396", marker=_CHEVRONS, size=0.15, layer=4),
        Look("torrent", edge="#0b3354", width=1.5, marker=_CHEVRONS, size=0.15, layer=4),
    ],
    "fortified": [Look("fortified", edge=INK, marker=_BATTLEMENT, size=0.19, layer=4)],
    "building_class": [
        Look("hangar", edge=INK, marker="s", size=0.13, layer=4),
        Look("fortress", INK, marker="s", size=0.15, layer=4),
        Look("gun emplacement", INK, marker=_PEAK, size=0.17, layer=4),
    ],
}
"""For each plane that shows as a symbol at the hex's east corner, the look of each value from 1."""
BUILDING_TYPES = tuple(
    Look(f"{kind} building", edge="#3c414b", marker=_bars(n), size=0.2, layer=4)
    for n, kind in enumerate(("light", "medium", "heavy", "hardened"), 1)
)
ARMOURED = Look("armoured building", edge=INK, width=1.2, marker="o", size=0.32, layer=4)
FIELDS = Look("planted fields", edge="#7d7a1e", width=0.7, marker=_STALKS, size=0.36, layer=4)
INDUSTRY = Look("heavy industry", "#59606b", marker=_WORKS, size=0.38, layer=4)
GEYSER = Look("geyser", edge=BLUE, width=1.1, marker="1", size=0.45, layer=4)
SCREEN = Look("screen", "#3c414b", marker="s", size=0.3, layer=4)
IMPASSABLE = Look("impassable", edge=INK, marker="x", size=0.22, layer=4)
TANK = Look("fuel tank", "#9db4bf99", "#4a6572", 1.2, marker="o", size=0.92, layer=4)
PIPE = Look("pipe", "#9db4bf", "#4a6572", 0.5, marker=_PIPE, size=0.6, layer=4)
LIFT_CAR = Look("lift, with its car here", PURPLE, PURPLE, marker="d", size=0.3, layer=4)
LIFT_SHAFT = Look("lift, with its car away", PAPER, PURPLE, marker="d", size=0.3, layer=4)
SMOKE = (
    Look("light smoke", "#ffffffa0", "#6d727b", 0.8, marker=_CLOUD, size=0.68, layer=3.8),
    Look("heavy smoke", "#4a4e57c0", "#2c2f36", 0.8, marker=_CLOUD, size=0.68, layer=3.8),
)
FIRE = Look("fire", VERMILION, PAPER, 0.5, marker=_FLAME, size=0.5, layer=4.5)
START = Look("start", PAPER, INK, 0.7, marker="s", size=0.34, layer=4.5)

LOW_WALL = Look("low wall", edge="#8b909a", width=2.4, layer=5)
WALL = Look("wall", edge=INK, width=2.4, layer=5.1)
GAP = Look("", edge=PAPER, width=2.4, layer=5.2)
WINDOW = Look("window", edge="#2fb5e8", width=2.4, layer=5.3)
DOOR = Look("door", edge="#8a5a2b", width=2, dashes=(0, (0.7, 0.7)), layer=5.3)
LIFT_DOOR = Look("closed lift door", edge="#b58ad1", width=1.6, layer=5.3)
BREACH = Look("destroyed wall", edge=VERMILION, width=1.4, dashes=DOTTED, layer=5.3)

# Tables.
RUIN = Look("ruin", "#e2d3bd", layer=1.2)
RUIN_EDGE = Look("ruin", edge="#7a6248", width=1, layer=3.2)
CATEGORIES = {
    "light": (
        Look("light terrain", "#f4e6a8", layer=1.2),
        Look("light terrain", edge="#9a8320", width=1, dashes=DASHED, layer=3.25),
    ),
    "exposed": (
        Look("exposed terrain", "#ecebe6", layer=1.2),
        Look("exposed terrain", edge=MUTED, width=0.9, dashes=DOTTED, layer=3.25),
    ),
}
CONTAINER = Look("container", "#7f93a3", "#33424e", 1, layer=1.4)
CONTAINER_EDGE = Look("", edge="#33424e", width=1, layer=3.2)
WALKWAY = Look("walkway", "#d2b48c", layer=1.4)
WALKWAY_EDGE = Look("walkway", edge="#8a5a2b", width=1.1, dashes=DASHED, layer=3.2)
FOREST = Look("forest", "#c5dfb0", layer=1.1)
FOREST_EDGE = Look("", edge="#2f6b45", width=1, layer=3.2)
FOREST_TREES = Look("forest", "#2f6b45", marker=_trees(0), size=0.7, layer=4)
ZONE = Look("deployment zone", edge=PURPLE, width=1.2, dashes=(0, (6, 3)), layer=3.1)
OBJECTIVE = Look("objective", PAPER, INK, 1, marker="D", size=0.7, layer=4.5)
OBJECTIVE_AREA = Look("objective area", edge="#00806b", width=2, layer=3.3)
OBJECTIVE_REACH = Look("", edge=INK, width=0.6, dashes=DOTTED, layer=4)

# Answers.
HIDDEN = Look("not seen", "#c3c7ce", layer=2)
CLEAR = Look("seen", "#fbec7a", layer=2)
COVERED = Look("seen, in cover", "#3f8fd0", layer=2)
HINDERED = ("#f2a93b", "#cf5c17", "#7f2d12")
STRIPES = Look("and in cover", edge="#0b4f8a", width=0, hatch="/////", layer=2.2)
BOTH_SEE = Look("seen under both", "#fdf8dc", layer=2)
NEITHER_SEES = HIDDEN._replace(name="seen under neither")
LOST, GAINED, ALTERED = VERMILION, BLUE, "#f0d030"

# One shot.
ATTACKER = Look("attacker", "#8c1d5b", PAPER, 1.2, marker="o", size=0.62, layer=8)
TARGET = Look("target", PAPER, INK, 1.6, marker="o", size=0.56, layer=8)
LINE = Look("line of sight", edge=BLUE, width=2.2, layer=7)
LOWER = Look("lower segment", edge=BLUE, width=2.6, layer=7)
UPPER = Look("upper segment", edge=ORANGE, width=2.6, layer=7)
CUT = Look("where the line rises", PAPER, INK, 1.2, marker="o", layer=7.5)
UNREACHED = Look("not reached", edge=MUTED, width=1.3, dashes=DOTTED, layer=6.9)
BLOCK = Look("blocked here", VERMILION, PAPER, 1, marker="X", size=0.6, layer=9)
BLOCKER = Look("in the way", edge=VERMILION, width=2.2, layer=6.5)
