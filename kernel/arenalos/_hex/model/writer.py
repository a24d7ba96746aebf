"""Writing a plan as an arena file that stands alone and reads back equal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from arenalos._base.checks import NOT_TEXT
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._base.toml import toml_text
from arenalos._core.rules.hexes import VARIANTS, Rules
from arenalos._hex.model import grid, labels, terrain
from arenalos._hex.model.plan import DEFAULT_WIND, DENSITIES, Cloud, Place, Plan, Site, Size

Entry = dict[str, Any]
FORMAT = 1
_LABEL_KEYS = ("hexes", "holes", "at", "path", "destroyed")


def write(plan: Plan, name: str, path: StrPath) -> None:
    """Save the plan as an arena file."""
    check_name(path, ".toml")
    head = {
        "format": FORMAT,
        "grid": "hex",
        "name": NOT_TEXT.sub("", name).strip() or None,
        "size": list(plan.size),
        "rules": _rules(plan.rules),
        "interiors": plan.interiors or None,
        "wind": None if plan.wind == DEFAULT_WIND else plan.wind,
        "starts": _at(plan.size, plan.starts),
        "unpriced": sorted(plan.unpriced) or None,
    }
    sections = {kind: map(_wrapped, entries) for kind, entries in _entries(plan).items()}
    with write_atomically(path) as file:
        file.write(toml_text(_stated(head), sections, multiline=True).encode())


def section_label(size: Size, site: Site, bottom: int) -> str:
    """A wall section's label: `0613@4` inside a hex, or `0510:4@0` along a side."""
    return f"{labels.site_label(size, site)}@{bottom}"


def fixtures(plan: Plan) -> dict[str, list[Entry]]:
    """The file's entries for the lifts, ramps, bridges and tanks, by kind."""
    size = plan.size
    found: dict[str, list[Entry]] = {
        "lift": [
            lift._asdict()
            | {"hexes": _hexes(size, lift.hexes), "stops": list(lift.stops)}
            | {"doors": " ".join(labels.site_label(size, door) for door in lift.doors)}
            for lift in plan.lifts
        ],
        "ramp": [{"name": ramp.name, "path": _at(size, ramp.path)} for ramp in plan.ramps],
        "bridge": [
            span._asdict()
            | {"hexes": _hexes(size, span.hexes), "destroyed": _hexes(size, span.destroyed) or None}
            | {"damage": {grid.hex_label(size, *spot): n for spot, n in span.damage} or None}
            for span in plan.bridges
        ],
        "tank": [
            tank._asdict()
            | {"hexes": _hexes(size, tank.hexes), "hollow": tank.hollow or None}
            | {"damage": tank.damage or None, "destroyed": tank.destroyed or None}
            for tank in plan.tanks
        ],
    }
    return {kind: [_stated(entry) for entry in entries] for kind, entries in found.items()}


def _entries(plan: Plan) -> dict[str, Iterable[Entry]]:
    size = plan.size

    def run(part: Any) -> Entry:
        points = " ".join(labels.point_label(size, point) for point in part.path)
        return {"path": points, "levels": [part.bottom, part.top]}

    return {
        "terrain": _terrain(plan),
        "floor": _floors(plan),
        "wall": [
            run(wall)
            | {"thickness": wall.thickness, "cf": wall.cf, "storey": wall.storey}
            | {"damage": {section_label(size, at, z): n for at, z, n in wall.damage} or None}
            | {"destroyed": " ".join(section_label(size, *at) for at in wall.destroyed) or None}
            for wall in plan.walls
        ],
        "window": map(run, plan.windows),
        "door": map(run, plan.doors),
        **fixtures(plan),
        "pipe": [{"hexes": _hexes(size, plan.pipes)}] if plan.pipes else [],
        "rubble": [{"at": _at(size, sorted(plan.rubble))}] if plan.rubble else [],
        "smoke": _clouds(size, plan.smoke),
        "fire": _clouds(size, plan.fires),
    }


def _rules(rules: Rules) -> str | Entry:
    """The `rules` key: a variant's name, with any fields that differ from that variant's."""
    name = rules.name.split()[0]
    changes = {key: new for key, new in vars(rules).items() if new != vars(VARIANTS[name])[key]}
    return {"name": name, **changes} if changes else name


def _terrain(plan: Plan) -> Iterator[Entry]:
    """One entry for each value of each plane, where the reader would not assume it."""
    land = plan.terrain
    owners = {exits: getattr(land, owner) for owner, exits in terrain.EXITS_OF.items()}
    for key, plane in terrain.layers(land).items():
        if key in ("road", "bridge") or not (key in owners or key == "foliage" or plane.any()):
            continue  # Exits are always written, and imply their road or bridge.
        if key in owners:
            stated = owners[key] > 0
        elif key == "woods":
            stated = plane > land.jungle * plane
        else:
            stated = plane != (terrain.FOLIAGE[land.woods] if key == "foliage" else 0)
        for number in sorted(set(plane[stated].tolist())):
            hexes = _hexes(plan.size, np.argwhere(stated & (plane == number)).tolist())
            yield {"hexes": hexes, key: _terrain_value(key, number)}


def _terrain_value(key: str, number: int) -> object:
    if key in terrain.WORDS:
        return list(terrain.WORDS[key])[number]
    if key in terrain.DIRECTIONS:
        return [way + 1 for way in range(6) if number >> way & 1]
    return True if number == 1 and key in (*terrain.FLAGS, "rough", "rubble") else number


def _floors(plan: Plan) -> Iterator[Entry]:
    levels: defaultdict[int, list[list[tuple[int, ...]]]] = defaultdict(lambda: [[], [], []])
    for kind, places in enumerate((plan.floors, plan.holes, plan.roofs)):
        for place in places:
            levels[place[3]][kind].append(place[:3])
    for level in sorted(levels):
        floors, holes, roofs = (_hexes(plan.size, found) for found in levels[level])
        if floors or holes:
            yield {"level": level, "hexes": floors, "holes": holes or None}
        if roofs:
            yield {"level": level, "hexes": roofs, "standable": False}


def _clouds(size: Size, clouds: Iterable[Cloud]) -> Iterator[Entry]:
    for word, density in DENSITIES.items():
        if at := _at(size, sorted(cloud[:4] for cloud in clouds if cloud[4] == density)):
            yield {"at": at, "density": word}


def _at(size: Size, places: Iterable[Place]) -> str | None:
    return " ".join(grid.position_label(size, *place) for place in places) or None


def _hexes(size: Size, hexes: Iterable[Sequence[int]]) -> str:
    """Labels of hexes or halves, with each run down a column as a block."""
    runs: list[list[int]] = []  # column, half, first row, last row
    for column, half, row in sorted((at[0], sum(at[2:]), at[1]) for at in hexes):
        if runs and runs[-1][3] == row - 1 and runs[-1][:2] == [column, half]:
            runs[-1][3] = row
        else:
            runs.append([column, half, row, row])
    return " ".join(
        grid.hex_label(size, column, first, half)
        + (f"-{grid.hex_label(size, column, last, half)}" if last > first else "")
        for column, half, first, last in runs
    )


def _stated(entry: Entry) -> Entry:
    """The entry without the keys that are None, which a file leaves out."""
    return {key: value for key, value in entry.items() if value is not None}


def _wrapped(entry: Entry) -> Entry:
    """The stated keys, with long lists of labels broken into lines."""
    return _stated(entry) | {
        key: textwrap.fill(value, 96, break_on_hyphens=False)
        for key, value in entry.items()
        if key in _LABEL_KEYS and isinstance(value, str) and len(value) > 96
    }
