"""Reading MegaMek `.board` files."""

import difflib
import functools
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arenalos._base.errors import ArenaError, ArenaWarning, unknown, whole_number
from arenalos._base.files import read_text
from arenalos._base.toml import located
from arenalos._core.rules.hexes import VARIANTS
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.plan import HEAVY, LIGHT, Cloud, Place, Plan, Size
from arenalos._hex.model.terrain import CLEAR, INDEX, RawTerrain

_KEYWORDS = ("size", "hex", "option", "tag", "description", "note", "background", "end")
_TOKEN = re.compile(r'"([^"]*)"?|(#.*)|([^\s"#]+)')
_STRAY_QUOTE = re.compile("['\u201c\u201d]")
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}")

_HEIGHTS = {
    "water": "depth",
    "foliage_elev": "foliage",
    "bldg_elev": "building",
    "fuel_tank_elev": "tank",
    "heavy_industrial": "industry",
}
_FLAGS = {"planted_fields": "fields", "ultra_sublevel": "pit"} | {
    name: name
    for name in terrain.FLAGS
    if name not in ("fields", "pit", "geyser", "bridge", "armoured", "basement")
}
_FACTORS = {"bldg_cf": "cf", "fuel_tank_cf": "cf", "bridge_cf": "bridge_cf"}
_ROAD_SURFACES = {3: "dirt", 4: "gravel"}
_NO_BASEMENT = 1  # Type 0 is rolled for when a unit enters, and those from 2 up are basements.
_EXITS = {"building": "exits", "road": "road_exits", "bridge": "bridge_exits", "cliff_top": "cliff"}
_UNPRICED = {"sky", "space"}  # These bear on movement, and are not modelled.
_KNOWN = {*_HEIGHTS, *_FLAGS, *_FACTORS, *_EXITS, *_UNPRICED, *terrain.GRADES} | set(
    """woods jungle smoke geyser bridge_elev bldg_armor bldg_class
    arms legs bldg_base_collapsed bldg_basement_type bldg_fluff bridge_rail
    bridge_repaired bridge_road cliff_bottom deployment_zone elevator fluff fuel_tank
    fuel_tank_magn ground_fluff incline_bottom incline_high_bottom incline_high_top incline_top
    industrial_elevator metal_content metal_deposit none rail road_fluff solaris_elevator
    water_fluff""".split()  # noqa: SIM905
)


class Board(NamedTuple):
    """A board before it is finished, so that an arena file can build on it."""

    raw: RawTerrain
    floors: frozenset[Place] = frozenset()
    smoke: frozenset[Cloud] = frozenset()
    unpriced: frozenset[str] = frozenset()
    roads_to_pavement: bool = True  # whether a road with no exits stated leads on to pavement


class _Kind(NamedTuple):
    """What a hex line says after its label. Few lines differ in that, so each is read only once."""

    values: tuple[int, ...] = CLEAR  # one for each plane of terrain
    floors: tuple[int, ...] = ()  # the levels of its ice and its bridge deck
    smoke: int = 0
    cautions: tuple[str, ...] = ()
    unpriced: frozenset[str] = frozenset()


def read_board(path: Path) -> Plan:
    """The board as a plan, under the `total-warfare` rules."""
    raw, floors, smoke, unpriced, roads_to_pavement = read_unfinished(path)
    with located(str(path)):
        land = terrain.finish(raw, roads_to_pavement=roads_to_pavement)
    return Plan(land, VARIANTS["total-warfare"], floors=floors, smoke=smoke, unpriced=unpriced)


def read_unfinished(path: Path) -> Board:
    """The board's terrain, bridge decks, ice and smoke."""
    text = read_text(path)
    cautions: dict[str, int] = {}
    options: dict[str, str] = {}
    with located(str(path)):
        (columns, rows), kinds, hexes = _scan(text, cautions, options)
    for caution, number in cautions.items():
        warnings.warn(f"{path}: line {number}: {caution}", ArenaWarning, stacklevel=4)
    if missing := columns * rows - len(hexes):
        message = f"{path}: the last {missing} of its {columns * rows} hexes are missing"
        warnings.warn(f"{message}, and are read as clear level 0", ArenaWarning, stacklevel=4)
    chosen = np.array(hexes + [0] * missing, np.intp).reshape(rows, columns).T
    raw = np.array([kind.values for kind in kinds], np.int16).T.take(chosen, axis=1)
    floors: list[Place] = []
    smoke: list[Cloud] = []
    if any(kind.floors or kind.smoke for kind in kinds):
        for index, found in enumerate(hexes):
            values, levels, density = kinds[found][:3]
            if levels or density:
                row, column = divmod(index, columns)
                floors += [(column, row, grid.WHOLE, level) for level in levels]
                smoke += [(column, row, grid.WHOLE, values[0], density)] if density else []
    return Board(
        np.ascontiguousarray(raw),
        frozenset(floors),
        frozenset(smoke),
        frozenset().union(*(kind.unpriced for kind in kinds)),
        options.get("exit_roads_to_pavement") != "false",
    )


def _scan(
    text: str, cautions: dict[str, int], options: dict[str, str]
) -> tuple[Size, list[_Kind], list[int]]:
    """Read a board's lines: its size, the distinct kinds of hex, and each hex's index among those.

    `cautions` gains the line number of each warning, and `options` the value of each option.
    """
    size: Size | None = None
    capacity = 0
    kinds = [_Kind()]
    seen: dict[str, int] = {}
    hexes: list[int] = []
    for number, line in enumerate(text.split("\n"), 1):
        parts = line.split(None, 2)
        try:
            if len(parts) == 3 and (parts[0] == "hex" or parts[0].lower() == "hex"):
                if len(hexes) == capacity:
                    if size is None and not parts[1].isdigit():
                        continue  # Prose in a licence header.
                    raise _extra_hex(size)
                found = seen.get(parts[2])
                if found is None:
                    found = seen[parts[2]] = len(kinds)
                    kinds.append(_kind(parts[2]))
                    for caution in kinds[-1].cautions:
                        cautions.setdefault(caution, number)
                hexes.append(found)
            elif tokens := _tokens(line):
                keyword = tokens[0].lower()
                if keyword == "size" and size is None and not "".join(tokens[1:2]).isalpha():
                    size = terrain.checked_size([_number("a side", side) for side in tokens[1:]])
                    capacity = size[0] * size[1]
                elif keyword == "option" and len(tokens) > 2:
                    options[tokens[1].lower()] = tokens[2].lower()
                elif size is None:
                    continue  # A licence header, in any style.
                elif keyword == "end":
                    return size, kinds, hexes
                elif ignored := _other_line(keyword, tokens):
                    cautions.setdefault(ignored, number)
        except ArenaError as error:
            raise ArenaError(f"line {number}: {error}") from None
    if size is None:
        raise ArenaError("has no line such as `size 16 17`, so it is not a MegaMek board")
    if (whole := len(hexes) - _stops_within_a_hex(text)) < capacity:
        raise ArenaError(
            f"is cut short: it stops after {whole:,} of its {capacity:,} hexes, with no `end`. "
            "Copy it again, or add a last line `end` if the rest are meant to be clear"
        )
    return size, kinds, hexes


def _stops_within_a_hex(text: str) -> bool:
    """Whether the text stops in a hex's line, before the quote that should close its terrain."""
    before, _, last = text.rpartition("\n")
    words, quotes = last.lower().partition("#")[0].split(), last.count('"')
    is_quoted = quotes or '"' in before.rpartition("\n")[2]
    return len(words) > 2 and words[0] == "hex" and quotes < 2 and bool(is_quoted)


def _extra_hex(size: Size | None) -> ArenaError:
    if size is None:
        return ArenaError("a hex comes before any line such as `size 16 17`")
    return ArenaError(
        f"more hexes than the {size[0] * size[1]} that `size {size[0]} {size[1]}` allows"
    )


def _other_line(keyword: str, tokens: list[str]) -> str | None:
    """Judge a line that gives no hex, size or option, and return a warning if it deserves one.

    A line that may be a mistyped hex is refused, since skipping it would shift every later hex.
    """
    if keyword == "size":
        raise ArenaError("a second `size`: a file holds one board")
    if keyword == "hex":
        raise ArenaError('a hex needs a label and a level, as in: hex 0101 0 "woods:1" ""')
    if keyword in _KEYWORDS:
        return None
    if sum(map(str.isdigit, tokens[:3])) > 1 or difflib.get_close_matches(
        keyword, _KEYWORDS, 1, 0.65
    ):
        raise unknown("keyword", tokens[0], _KEYWORDS)
    return f"the unknown keyword {tokens[0]!r} is ignored"


def _tokens(line: str) -> list[str]:
    return [quoted or bare for quoted, comment, bare in _TOKEN.findall(line) if not comment]


def _number(what: str, text: str) -> int:
    if not _NUMBER.fullmatch(text):
        raise ArenaError(f"{what} must be a whole number, not {text!r}")
    return int(text)


@functools.lru_cache(8192)
def _kind(text: str) -> _Kind:
    """Read what follows a hex's label."""
    first, features, *rest = *_tokens(text), "", ""
    level = _level(first)
    if ":" in "".join(rest) or _STRAY_QUOTE.search(features):
        raise ArenaError('put the whole list of terrain in double quotes: "woods:1;rough:1"')
    values = [level, *CLEAR[1:]]
    found: dict[str, int] = {}
    cautions = []
    for name, number, settings, caution in map(_feature, features.split(";")):
        found[name] = number
        for index, value in settings:
            values[index] = max(values[index], value)
        if caution:
            cautions.append(caution)
    if "building" in found and "bldg_elev" not in found:
        cautions.append("a building without bldg_elev has no height, and is ignored")
    if values[INDEX["building"]] and values[INDEX["exits"]] == terrain.UNSTATED:
        values[INDEX["exits"]], values[INDEX["abuts"]] = 0, terrain.UNSTATED
    unpriced = {name for name in found if name and (name in _UNPRICED or name not in _KNOWN)}
    if found.get("building", 0) > 4:
        unpriced.add(f"building:{found['building']}")
    floors = {level} if "ice" in found else set()
    if "bridge_elev" in found:
        deck = level + found["bridge_elev"]
        floors.add(whole_number("the level of a bridge", deck, -grid.MAX_LEVEL, grid.MAX_LEVEL))
        values[INDEX["bridge"]] = 1
        values[INDEX["bridge_height"]] = found["bridge_elev"]
    elif "bridge" in found:
        unpriced.add("bridge without bridge_elev")
    bed = level - values[INDEX["depth"]]
    smoke = 0 if "smoke" not in found else HEAVY if found["smoke"] == 2 else LIGHT
    return _Kind(
        tuple(values),
        tuple(z for z in floors if z > bed),
        smoke,
        tuple(cautions),
        frozenset(unpriced),
    )


@functools.lru_cache(256)
def _level(text: str) -> int:
    return whole_number("the level", _number("the level", text), -grid.MAX_LEVEL, grid.MAX_LEVEL)


@functools.lru_cache(8192)
def _feature(text: str) -> tuple[str, int, tuple[tuple[int, int], ...], str]:
    """One terrain's name and number, the planes that it sets, and any warning about it."""
    name, *numbers = map(str.strip, text.lower().split(":"))
    if not text.strip():
        return "", 0, (), ""
    if name not in _KNOWN:
        near = "".join(f" Did you mean {n!r}?" for n in difflib.get_close_matches(name, _KNOWN, 1))
        shown = name if name.isidentifier() else repr(name)  # It may be saved, as a line of text.
        return shown, 0, (), f"the unknown terrain {name!r} is ignored.{near}"
    if len(numbers) not in (1, 2):
        raise ArenaError(f"write the terrain {text!r} as {name}:number or {name}:number:exits")
    number = _number(name, numbers[0])
    planes = {}
    if name in _HEIGHTS:
        planes[_HEIGHTS[name]] = whole_number(name, number, 0, grid.MAX_LEVEL)
    elif name in _FLAGS:
        planes[_FLAGS[name]] = 1
        if name == "road":
            surface = _ROAD_SURFACES.get(number, "paved")
            planes["road_surface"] = terrain.WORDS["road_surface"][surface]
    elif name in _FACTORS:
        planes[_FACTORS[name]] = min(max(number, 1), terrain.MAX_CF)
    elif name == "bldg_basement_type":
        planes["basement"] = int(number != _NO_BASEMENT)
    elif name in terrain.GRADES:
        planes[name] = min(max(number, 1), terrain.GRADES[name])
    elif name in ("woods", "jungle"):
        planes["woods"] = planes[name] = whole_number(name, number, 0, 3)
    elif name == "geyser":
        planes = {"geyser": 1} if number == 2 else {"vent": 2 if number == 3 else 1}
    elif name == "building":
        planes["building_type"] = number % 256
    elif name == "bldg_class":
        planes["building_class"] = number if 0 <= number <= 3 else 0
    elif name == "bldg_armor":
        planes["armoured"] = int(number > 0)
    caution = ""
    if name in _EXITS and numbers[1:]:
        if name == "building" or _NUMBER.fullmatch(numbers[1]):
            planes[_EXITS[name]] = _number(f"the exits of a {name}", numbers[1]) & 63
        else:
            caution = f"the exits of {text.strip()!r} are not a number, and are ignored"
    return name, number, tuple((INDEX[plane], value) for plane, value in planes.items()), caution
