"""Reading table files."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import shapely

from arenalos._base.checks import NOT_TEXT
from arenalos._base.errors import ArenaError, unknown
from arenalos._base.toml import check_format, check_keys, entries, located, warn_of
from arenalos._core.rules.tables import TableRules
from arenalos._table.model import shapes
from arenalos._table.model.pieces import (
    MAX_PARTS,
    Floor,
    Objective,
    Piece,
    Wall,
    Window,
    Zone,
    check_openings,
    mirrored,
)
from arenalos._table.model.shapes import Points
from arenalos._table.model.solids import MAX_PRISMS
from arenalos._table.model.table import Table, checked_size
from arenalos._table.model.writer import FORMAT
from arenalos._table.readers.mistakes import mistakes

Entry = dict[str, Any]
Value = TypeVar("Value")
Turn = Callable[[Points], Points]

_AREA = ("box", "outline")
_TURN = ("rotate", "pivot")
_PIECE = ("name", "height", "category", *_AREA, *_TURN, "thickness", "walls", "windows", "floors")
_TWIN = ("mirror", "twin")
# Whether each mirror reverses x, and y.
_MIRRORS = {
    "half-turn": (True, True),
    "left-right": (True, False),
    "top-bottom": (False, True),
    "none": (False, False),
}


def read_table(document: Mapping[str, Any], path: Path) -> Table:
    """The table in a TOML `document`. `path` names it, in errors and by default."""
    readers = {"piece": _piece, "zone": _zone, "objective": _objective}
    with located(str(path)):
        check_format(document.get("format", FORMAT), FORMAT)
        optional = ("format", "grid", "name", "grid_step", "rules", "mirror", *readers)
        check_keys(document, ("size",), optional)
        _check_limits(document, readers)
        _mirror(document.get("mirror", "none"))
        made = {key: _each(document, key, read) for key, read in readers.items()}
        pieces, zones, objectives = ([value for _, value in made[key]] for key in readers)
        table = Table(
            size=document["size"],
            pieces=pieces,
            zones=zones,
            objectives=objectives,
            grid_step=document.get("grid_step", 1.0),
            rules=_rules(document.get("rules", {})),
            name=document.get("name", NOT_TEXT.sub("", Path(path).stem[:200])),
        )
    typed = [named for key in readers for named in entries(document, key)]
    warn_of(path, mistakes(table, typed, made))
    return table


def _check_limits(document: Mapping[str, Any], keys: Iterable[str]) -> None:
    """Refuse a file with too many entries or parts, before any of them is built."""
    solids = windows = 0
    for key in keys:
        found = list(entries(document, key))
        if len(found) > MAX_PARTS:
            raise ArenaError(f"{len(found):,} [[{key}]] entries are over the limit of {MAX_PARTS}")
        for where, entry in found:
            for part in ("walls", "windows", "floors"):
                count = len(entry[part]) if isinstance(entry.get(part), list) else 0
                solids += count * (part != "windows")
                windows += count * (part == "windows")
                if count > MAX_PARTS:
                    raise ArenaError(f"{where}: {count:,} {part} are over the limit of {MAX_PARTS}")
    check_openings(windows)
    if solids > MAX_PRISMS:
        raise ArenaError(f"{solids:,} walls and floors are over the limit of {MAX_PRISMS:,} in all")


def _each(
    document: Mapping[str, Any], key: str, read: Callable[[Entry], Any]
) -> list[tuple[str, Any]]:
    """The name and the value of each `[[key]]` entry, and then of their mirror images."""
    values, twins, openings = [], [], 0
    for number, (where, typed) in enumerate(entries(document, key), 1):
        with located(where):
            entry = dict(typed) if key == "piece" else {"name": f"{key} {number}", **typed}
            flips = _mirror(entry.pop("mirror", document.get("mirror", "none")))
            name = entry.pop("twin", None)
            values.append((where, value := read(entry)))
            check_openings(openings := openings + sum(map(len, getattr(value, "openings", ()))))
            if twin := _twin(value, flips, document["size"]):
                usual = value.name and f"{value.name[:180]} (mirrored)"
                twin = dataclasses.replace(twin, name=usual if name is None else name)
                twins.append((f"the mirror image of {where}", twin))
            elif name is not None:
                raise ArenaError("twin names its mirror image, but it has none: see `mirror`")
    return values + twins


def _mirror(given: object) -> tuple[bool, bool]:
    """Whether the mirror of this name reverses x, and whether it reverses y."""
    if not isinstance(given, str) or given.strip().lower() not in _MIRRORS:
        raise unknown("mirror", given, _MIRRORS)
    return _MIRRORS[given.strip().lower()]


def _twin(value: Any, flips: tuple[bool, bool], size: object) -> Any:
    """The mirror image of a piece, zone or objective, or None if that falls on the thing itself."""
    if not any(flips):
        return None
    sides = zip(checked_size(size), flips, strict=True)
    twin = mirrored(value, *(side if flip else None for side, flip in sides))
    own, other = (shapely.MultiPoint(each.outline or [each.at]) for each in (value, twin))
    return twin if own.hausdorff_distance(other) > 1e-3 else None


def _rules(given: object) -> TableRules:
    """The file's `rules`: a variant's name, or a table of a name and changed fields."""
    with located("rules"):
        changes: Entry = dict(given) if isinstance(given, dict) else {"name": given}
        return TableRules.named(changes.pop("name", "house"), **changes)


def _area(entry: Entry) -> Points:
    """The corners of an entry's `box` or `outline`."""
    if ("box" in entry) == ("outline" in entry):
        raise ArenaError("give either box = [x1, y1, x2, y2] or outline = [[x, y], ...]")
    return shapes.box(entry["box"]) if "box" in entry else shapes.outline(entry["outline"])


def _turn(entry: Entry, outline: Points) -> Turn:
    """The entry's rotation: about its `pivot`, or else the middle of its outline's extent."""
    middle = [(min(axis) + max(axis)) / 2 for axis in zip(*outline, strict=True)]
    pivot = shapes.point("pivot", entry.get("pivot", middle))
    return functools.partial(shapes.turned, degrees=entry.get("rotate", 0), pivot=pivot)


def _only(entry: Entry, *keys: str) -> Entry:
    """Those of `keys` that an entry has, with their values."""
    return {key: entry[key] for key in keys if key in entry}


def _piece(entry: Entry) -> Piece:
    check_keys(entry, ("kind",), (*_PIECE, *_TWIN))
    kind: Any = entry["kind"].strip().lower() if isinstance(entry["kind"], str) else entry["kind"]
    if kind in ("ruin", "container", "walkway") and "height" not in entry:
        raise ArenaError(f"the key 'height' is missing: a {kind} needs one")
    outline = _area(entry)
    turn = _turn(entry, outline)

    def wall(part: Entry) -> Wall:
        check_keys(part, ("path",), ("thickness", "height", "category"))
        return Wall(**{**part, "path": turn(shapes.path(part["path"]))})

    def window(part: Entry) -> Window:
        check_keys(part, ("path", "heights"))
        return Window(path=turn(shapes.path(part["path"])), heights=part["heights"])

    def floor(part: Entry) -> Floor:
        check_keys(part, ("height",), (*_AREA, "thickness"))
        area = _area(part) if _only(part, *_AREA) else outline
        return Floor(outline=turn(area), **_only(part, "height", "thickness"))

    return Piece(
        kind=kind,
        outline=turn(outline),
        walls=_parts(entry, "walls", wall),
        windows=_parts(entry, "windows", window),
        floors=_parts(entry, "floors", floor),
        **_only(entry, "name", "height", "thickness", "category"),
    )


def _parts(entry: Entry, key: str, read: Callable[[Entry], Value]) -> tuple[Value, ...]:
    """The walls, windows or floors of an entry, each made by `read`."""
    given = entry.get(key, [])
    if not isinstance(given, list) or not all(isinstance(part, dict) for part in given):
        raise ArenaError(f"{key} must be a list of tables, as {key} = [{{ ... }}, {{ ... }}]")
    values = []
    for number, part in enumerate(given, 1):
        with located(f"{key[:-1]} {number}"):
            values.append(read(part))
    return tuple(values)


def _zone(entry: Entry) -> Zone:
    check_keys(entry, (), ("name", *_AREA, *_TURN, *_TWIN))
    outline = _area(entry)
    return Zone(name=entry["name"], outline=_turn(entry, outline)(outline))


def _objective(entry: Entry) -> Objective:
    if not _only(entry, *_AREA):
        check_keys(entry, ("at",), ("name", "radius", *_AREA, *_TWIN))
        return Objective(**entry)
    check_keys(entry, (), ("name", "at", "radius", *_AREA, *_TURN, *_TWIN))
    outline = _area(entry)
    return Objective(outline=_turn(entry, outline)(outline), **_only(entry, "name", "at", "radius"))
