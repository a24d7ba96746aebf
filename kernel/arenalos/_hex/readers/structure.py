"""Reading what is built in an arena file: terrain, walls, openings and floors."""

from collections.abc import Iterable
from itertools import product

from arenalos._base.checks import choice, flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import check_keys
from arenalos._hex.model import grid, labels, terrain, walls
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.plan import DEFAULT_THICKNESS, Opening, Place, Point, Site, Size, Wall
from arenalos._hex.readers import values
from arenalos._hex.readers.values import Entry

MAX_THICKNESS = 2


def paint(raw: terrain.RawTerrain, entry: Entry) -> None:
    """Apply a `[[terrain]]` entry: it sets only the keys that it names."""
    check_keys(entry, ["hexes"], terrain.KEYS)
    given = {terrain.KEYS[key]: _terrain_value(key, entry[key]) for key in entry if key != "hexes"}
    if "woods" in given or "jungle" in given:  # Either takes the place of the other.
        given["woods"] = max(given.get("woods", 0), given.setdefault("jungle", 0))
    if "exits" in given:
        given.setdefault("abuts", 0)
    if "bridge_height" in given:
        given.setdefault("bridge", 1)
    for owner in ("road", "bridge"):
        if f"{owner}_exits" in given:
            given.setdefault(owner, 1)
    changes = {terrain.INDEX[name]: value for name, value in given.items()}
    for columns, rows, _ in labels.blocks((raw.shape[1], raw.shape[2]), entry["hexes"]):
        for index, value in changes.items():
            raw[index, columns.start : columns.stop, rows.start : rows.stop] = value


def relaid(before: Terrain, raw: terrain.RawTerrain) -> set[Place]:
    """The floors of ice and bridges, once `raw` has been painted over a board's `before`.

    The board's own ice and decks stay at their levels, whatever was done to the ground and the
    water. Where such ice or a bridge would now make a floor that the board lacked, it is dropped
    from `raw`.
    """
    now = Terrain(*raw)
    same_ice = before.ice == now.ice
    same_bridge = (before.bridge == now.bridge) & (before.bridge_height == now.bridge_height)
    now.bridge_height[same_bridge] += (before.level - now.level)[same_bridge]
    floors: set[Place] = set()
    for kind, same in ("ice", same_ice), ("bridge", same_bridge):
        old = terrain.decks(before, kind)
        floors.update(place for place in old if same[place[:2]])
        for place in terrain.decks(now, kind) - old:
            if same[place[:2]]:
                getattr(now, kind)[place[:2]] = 0
            else:
                floors.add(place)
    return floors


def _terrain_value(key: str, value: object) -> int:
    if key in terrain.WORDS:
        return choice(key, value, terrain.WORDS[key])
    if key in terrain.FLAGS or (key in terrain.GRADES and isinstance(value, bool)):
        return flag(key, value)
    if key not in terrain.DIRECTIONS:
        return whole_number(key, value, *terrain.LIMITS[terrain.KEYS[key]])
    if not isinstance(value, list):
        raise ArenaError(f"{key} must be a list of directions, such as [1, 4], not {value!r}")
    return sum({1 << whole_number(f"each of {key}", way, 1, 6) - 1 for way in value})


def read_wall(size: Size, entry: Entry) -> Wall:
    """Read a `[[wall]]` entry."""
    check_keys(entry, ["path", "levels"], ["thickness", "cf", "storey", "damage", "destroyed"])
    wall = wall_along(values.path(size, entry["path"]), entry)
    gone = {_section(size, wall, label) for label in labels.words(entry.get("destroyed", ""))}
    damage_taken = {_section(size, wall, at): n for at, n in values.damage(entry, wall.cf).items()}
    damage = sorted(
        (*section, points) for section, points in damage_taken.items() if section not in gone
    )
    return wall._replace(damage=tuple(damage), destroyed=tuple(sorted(gone)))


def wall_along(path: tuple[Point, ...], entry: Entry) -> Wall:
    """An undamaged wall with the entry's `levels`, `thickness`, `cf` and `storey`."""
    thickness = entry.get("thickness", DEFAULT_THICKNESS)
    if type(thickness) not in (int, float) or not 0 <= thickness <= MAX_THICKNESS:
        raise ArenaError(
            f"thickness must be a number from 0 to {MAX_THICKNESS} hex spacings, not {thickness!r}"
        )
    cf, storey = values.amount(entry, "cf"), values.amount(entry, "storey")
    return Wall(path, *values.span(entry), abs(float(thickness)), cf, storey)


def _section(size: Size, wall: Wall, label: str) -> tuple[Site, int]:
    """The site and the bottom of the section of `wall` that a label names."""
    column, row, _, hour, level = labels.parse(size, label, allow=":@")
    level = wall.bottom if level is None else level
    site = column, row, hour or 0
    if (
        site[2] % 2
        or not wall.bottom <= level < wall.top
        or not any(walls.segments(wall.path, site))
    ):
        raise ArenaError(f"{label!r} is no section of this wall")
    return walls.canonical(size, site), wall.storey_at(level)[0]


class OpeningReader:
    """Reads windows and doors, each of which must lie on a wall."""

    def __init__(self, size: Size, built: Iterable[Wall]) -> None:
        self._size = size
        self._walls = walls.Patches(built)

    def read(self, entry: Entry) -> Opening:
        """Read a `[[window]]` or `[[door]]` entry."""
        check_keys(entry, ["path", "levels"])
        path, (bottom, top) = values.path(self._size, entry["path"]), values.span(entry)
        for index, (line, start, end) in enumerate(walls.legs(path)):
            beside = self._walls.along(line, start, end)
            if not any(bottom < high and low < top for _, _, low, high in beside):
                typed = {labels.point(self._size, at): at for at in labels.words(entry["path"])}
                a, b = typed[path[index]], typed[path[index + 1]]
                raise ArenaError(
                    f"it lies on no wall from {a} to {b} at levels {bottom} to {top}. "
                    "Its path must run along a wall's, within that wall's levels"
                )
        return Opening(path, bottom, top)


class FloorReader:
    """Gathers `[[floor]]` entries. Where they overlap, the later says what can be stood on."""

    def __init__(self, land: Terrain, split: Plane, base: Iterable[Place]) -> None:
        self._land, self._split = land, split
        self._size = split.shape[0], split.shape[1]
        self._highest = int(land.level.max())
        self._holes: set[Place] = set()
        # A board's deck or ice is gone where the file has raised the ground over it.
        self._standable = {
            (column, row, half, level): True
            for column, row, _, level in base
            if level > terrain.bed(land, column, row)
            for half in grid.halves(int(split[column, row]))
        }

    def read(self, entry: Entry) -> None:
        """Add a `[[floor]]` entry."""
        check_keys(entry, ["level", "hexes"], ["holes", "standable"])
        level = values.level("level", entry["level"])
        standable = flag("standable", entry.get("standable", True))
        holes = self._places(entry.get("holes", ""), level)
        laid = self._places(entry["hexes"], level) - holes
        if level > self._highest:
            self._standable.update(dict.fromkeys(laid, standable))
            self._holes |= holes
            return
        for place in sorted(laid):
            bed = terrain.bed(self._land, *place[:2])
            if level < bed:
                raise ArenaError(
                    f"the floor at level {level} is under the ground in hex "
                    f"{grid.hex_label(self._size, *place[:3])}, which is at level {bed}. "
                    "Raise the floor, or put that hex among its holes"
                )
            if level > bed:
                self._standable[place] = standable
        self._holes.update(at for at in holes if level > terrain.bed(self._land, *at[:2]))

    def finish(self) -> tuple[frozenset[Place], frozenset[Place], frozenset[Place]]:
        """The floors, the roofs and the holes."""
        plates = frozenset(self._standable)
        floors = frozenset(place for place in plates if self._standable[place])
        return floors, plates - floors, frozenset(self._holes - plates)

    def _places(self, value: object, level: int) -> set[Place]:
        found: set[Place] = set()
        for columns, rows, half in labels.blocks(self._size, value, allow="w"):
            for column in columns:
                splits = self._split[column, rows.start : rows.stop].tolist()
                if not half and not any(splits):
                    found.update(product([column], rows, [grid.WHOLE], [level]))
                    continue
                for row, split in zip(rows, splits, strict=True):
                    if half:
                        labels.check_half(self._size, split, column, row, half)
                    for part in (half,) if half else grid.halves(split):
                        found.add((column, row, part, level))
        return found
