"""Reading the fixtures of an arena file: lifts, bridges, tanks and ramps."""

from collections.abc import Sequence
from itertools import pairwise

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import check_keys
from arenalos._hex.model import grid, labels, terrain, walls
from arenalos._hex.model.arena import HexArena, label_of, layout_of
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.plan import MAX_AMOUNT, Bridge, Hex, Lift, Place, Ramp, Size, Tank
from arenalos._hex.readers import values
from arenalos._hex.readers.values import Entry


def _named(size: Size, entry: Entry) -> tuple[str, tuple[Hex, ...]]:
    """A fixture's name, which is its first hex unless given, and its hexes."""
    hexes = values.hexes(size, entry["hexes"])
    if not hexes:
        raise ArenaError(f"hexes must name from 1 to {values.MAX_HEXES} hexes, not 0")
    return values.text("name", entry.get("name", grid.hex_label(size, *hexes[0]))), hexes


def read_lift(size: Size, land: Terrain, split: Plane, entry: Entry) -> Lift:
    """Read a `[[lift]]` entry."""
    optional = ["name", "top", "car", "limit", "load", "called"]
    check_keys(entry, ["hexes", "stops", "doors"], optional)
    name, hexes = _named(size, entry)
    given = entry["stops"] if isinstance(entry["stops"], list) else []
    stops = tuple(sorted({values.level("each of stops", stop) for stop in given}))
    if len(stops) < 2:
        raise ArenaError(f"stops must be two or more levels, as in [0, 4], not {entry['stops']!r}")
    for spot in hexes:
        label, ground = grid.hex_label(size, *spot), terrain.surface(land, *spot)
        if split[spot]:
            raise ArenaError(f"a wall splits hex {label}, but a lift needs whole hexes")
        if stops[0] < ground:
            raise ArenaError(f"the stop at {stops[0]} is under the ground in {label}, at {ground}")
    top = whole_number(
        "top", entry.get("top", 2 * stops[-1] - stops[-2]), stops[-1] + 1, grid.MAX_LEVEL
    )
    for key in ("car", "called"):
        if key in entry and values.level(key, entry[key]) not in stops:
            raise ArenaError(f"{key} must be one of the stops {list(stops)}, not {entry[key]}")
    car = entry.get("car", stops[0])
    load = whole_number("load", entry.get("load", 0), 0, MAX_AMOUNT)
    called = entry.get("called") if entry.get("called") != car else None
    lift = Lift(name, hexes, stops, top, (), car, values.amount(entry, "limit"), load, called)
    sides = {walls.canonical(size, side): side for side in walls.shaft_sides(lift)}
    doors = set()
    for label in labels.words(entry["doors"]):
        column, row, _, hour, _ = labels.parse(size, label, allow=":")
        door = hour and not hour % 2 and sides.get(walls.canonical(size, (column, row, hour)))
        if not door:
            offer = " ".join(labels.site_label(size, side) for side in sides.values())
            raise ArenaError(f"the door {label!r} is not a side of the shaft. Those are: {offer}")
        doors.add(door)
    return lift._replace(doors=tuple(sorted(doors)))


def read_bridge(size: Size, land: Terrain, entry: Entry) -> Bridge:
    """Read a `[[bridge]]` entry."""
    optional = ["name", "limit", "cf", "falls_after", "damage", "destroyed"]
    check_keys(entry, ["hexes", "level"], optional)
    name, hexes = _named(size, entry)
    level = values.level("level", entry["level"])
    for spot in hexes:
        if level <= (bed := terrain.bed(land, *spot)):
            raise ArenaError(
                f"the deck at level {level} is not above the ground in hex "
                f"{grid.hex_label(size, *spot)}, which is at level {bed}"
            )
    limit, cf, falls_after = (values.amount(entry, key) for key in ("limit", "cf", "falls_after"))
    gone = values.hexes(size, entry.get("destroyed", ""))
    hurt = {at: n for key, n in values.damage(entry, cf).items() for at in values.hexes(size, key)}
    for spot in sorted({*gone, *hurt}.difference(hexes)):
        raise ArenaError(f"{grid.hex_label(size, *spot)} is no hex of this bridge")
    damage = tuple(sorted(item for item in hurt.items() if item[0] not in gone))
    return Bridge(name, hexes, level, limit, cf, falls_after, damage, gone)


def read_tank(size: Size, land: Terrain, entry: Entry) -> Tank:
    """Read a `[[tank]]` entry."""
    optional = ["name", "hollow", "limit", "cf", "full", "damage", "destroyed"]
    check_keys(entry, ["hexes", "height"], optional)
    name, hexes = _named(size, entry)
    most = grid.MAX_LEVEL - max(0, *(int(land.level[spot]) for spot in hexes))
    cf = values.amount(entry, "cf")
    if "damage" in entry and cf is None:
        raise ArenaError("damage needs a cf to count against")
    tank = Tank(
        name,
        hexes,
        whole_number("height", entry["height"], 1, most),
        flag("hollow", entry.get("hollow", False)),
        values.amount(entry, "limit"),
        cf,
        flag("full", entry["full"]) if "full" in entry else None,
        whole_number("damage", entry.get("damage", 0), 0, (cf or 1) - 1),
        flag("destroyed", entry.get("destroyed", False)),
    )
    if tank.hollow and tank.full:
        raise ArenaError("a hollow tank cannot be full")
    return tank


def read_ramp(whole: HexArena, entry: Entry) -> Ramp:
    """Read a `[[ramp]]` entry. `whole` is the arena with nothing destroyed."""
    check_keys(entry, ["path"], ["name"])
    path = positions(whole, entry["path"])
    if len(path) < 2:
        raise ArenaError("a ramp's path needs two or more positions, from its foot to its head")
    for a, b in pairwise(path):
        if grid.distance(*a[:2], *b[:2]) != 1:
            raise ArenaError(f"{label_of(whole, a)} and {label_of(whole, b)} are not neighbours")
    name = values.text("name", entry.get("name", grid.hex_label(whole.size, *path[0][:2])))
    return Ramp(name, path)


def positions(arena: HexArena, value: object) -> tuple[Place, ...]:
    """The places of some labels, in their order. Each must be a position."""
    found = layout_of(arena).positions[[arena.index(label) for label in labels.words(value)]]
    return tuple((column, row, half, level) for column, row, half, level in found.tolist())


def check_apart(size: Size, kind: str, fixtures: Sequence[Lift | Bridge | Tank]) -> None:
    """Refuse two fixtures of a kind that share a name or a hex: events find them by either."""
    owners: dict[str, int] = {}
    for number, fixture in enumerate(fixtures, 1):
        end = f" at level {fixture.level}" if isinstance(fixture, Bridge) else ""
        claims = [f"hex {grid.hex_label(size, *spot)}{end}" for spot in fixture.hexes]
        for claim in (*claims, f"the name {fixture.name.lower()!r}"):
            if owners.setdefault(claim, number) != number:
                raise ArenaError(
                    f"[[{kind}]] number {number}: {claim} is taken by number {owners[claim]}"
                )
