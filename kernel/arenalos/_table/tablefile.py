"""Reading table files."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from arenalos._base.checks import NOT_TEXT
from arenalos._base.errors import ArenaError
from arenalos._io.toml import check_format, check_keys, entries, located
from arenalos._rules.tables import TableRules
from arenalos._table.model import shapes
from arenalos._table.model.pieces import Floor, Objective, Piece, Wall, Window, Zone
from arenalos._table.model.shapes import Points
from arenalos._table.model.table import Table
from arenalos._table.model.writer import FORMAT

Entry = dict[str, Any]
Value = TypeVar("Value")
Turn = Callable[[Points], Points]

_AREA = ("box", "outline")
_TURN = ("rotate", "pivot")
_PIECE = ("name", "height", "category", *_AREA, *_TURN, "thickness", "walls", "windows", "floors")


def read_table(document: Mapping[str, Any], path: Path) -> Table:
    """The table in a TOML `document`. `path` names it, in errors and by default."""
    with located(str(path)):
        check_format(document.get("format", FORMAT), FORMAT)
        optional = ("format", "grid", "name", "grid_step", "rules", "piece", "zone", "objective")
        check_keys(document, ("size",), optional)
        stem = NOT_TEXT.sub("", Path(path).stem[:200])
        return Table(
            size=document["size"],
            pieces=_each(document, "piece", _piece),
            zones=_each(document, "zone", _zone, named=True),
            objectives=_each(document, "objective", _objective, named=True),
            grid_step=document.get("grid_step", 1.0),
            rules=_rules(document.get("rules", {})),
            name=document.get("name", stem),
        )


def _each(
    parent: Mapping[str, Any], key: str, read: Callable[[Entry], Value], *, named: bool = False
) -> tuple[Value, ...]:
    values = []
    for number, (where, entry) in enumerate(entries(parent, key), 1):
        with located(where):
            values.append(read({"name": f"{key} {number}", **entry} if named else entry))
    return tuple(values)


def _rules(given: object) -> TableRules:
    with located("rules"):
        changes: Entry = dict(given) if isinstance(given, dict) else {"name": given}
        return TableRules.named(changes.pop("name", "house"), **changes)


def _area(entry: Entry) -> Points:
    if ("box" in entry) == ("outline" in entry):
        raise ArenaError("give either box = [x1, y1, x2, y2] or outline = [[x, y], ...]")
    return shapes.box(entry["box"]) if "box" in entry else shapes.outline(entry["outline"])


def _turn(entry: Entry, outline: Points) -> Turn:
    """The entry's rotation: about its `pivot`, or else the middle of its outline's extent."""
    middle = [(min(axis) + max(axis)) / 2 for axis in zip(*outline, strict=True)]
    pivot = shapes.point("pivot", entry.get("pivot", middle))
    return functools.partial(shapes.turned, degrees=entry.get("rotate", 0), pivot=pivot)


def _only(entry: Entry, *keys: str) -> Entry:
    return {key: entry[key] for key in keys if key in entry}


def _piece(entry: Entry) -> Piece:
    check_keys(entry, ("kind",), _PIECE)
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
    given = entry.get(key, [])
    if not isinstance(given, list) or not all(isinstance(part, dict) for part in given):
        raise ArenaError(f"{key} must be a list of tables, as {key} = [{{ ... }}, {{ ... }}]")
    values = []
    for number, part in enumerate(given, 1):
        with located(f"{key[:-1]} {number}"):
            values.append(read(part))
    return tuple(values)


def _zone(entry: Entry) -> Zone:
    check_keys(entry, (), ("name", *_AREA, *_TURN))
    outline = _area(entry)
    return Zone(name=entry["name"], outline=_turn(entry, outline)(outline))


def _objective(entry: Entry) -> Objective:
    if not _only(entry, *_AREA):
        check_keys(entry, ("at",), ("name", "radius", *_AREA))
        return Objective(**entry)
    check_keys(entry, (), ("name", "at", "radius", *_AREA, *_TURN))
    outline = _area(entry)
    return Objective(outline=_turn(entry, outline)(outline), **_only(entry, "name", "at", "radius"))
