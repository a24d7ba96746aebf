"""Reading hex arena files.

A file is read in two passes. The first builds all that decides which positions there are. The
second adds what is placed by position: smoke, fires, rubble, ramps and starts.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from arenalos._base.checks import choice, flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import check_format, check_keys, entry_name, located, warn_of
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model import labels, terrain, walls
from arenalos._hex.model.arena import HexArena, changed, locate_dry, plan_of
from arenalos._hex.model.plan import DEFAULT_WIND, DENSITIES, Cloud, Hex, Place, Plan, Size
from arenalos._hex.model.resolve import densest, mended, places, untaken
from arenalos._hex.model.writer import FORMAT
from arenalos._hex.readers import fixtures, structure, values
from arenalos._hex.readers.board import Board, read_unfinished
from arenalos._hex.readers.building import Building, read_building
from arenalos._hex.readers.limits import check_limits
from arenalos._hex.readers.mistakes import Mistakes
from arenalos._hex.readers.values import Entry, each

_KEYS = (
    *("name", "size", "board", "rules", "interiors", "wind", "starts", "unpriced"),
    *("terrain", "building", "floor", "wall", "window", "door", "smoke", "fire", "rubble"),
    *("lift", "ramp", "bridge", "tank", "pipe"),
)


def read_arena(document: Entry, path: Path) -> HexArena:
    """The arena that a TOML document describes. `path` is where it came from."""
    with located(str(path)):
        check_format(document.get("format", FORMAT), FORMAT)
        check_keys(document, ["format", "grid"], _KEYS)
        name = values.text("name", document["name"]) if "name" in document else path.stem
        board = _base(document, path)
        size = board.raw.shape[1], board.raw.shape[2]
        check_limits(document, size)
        buildings = each(document, "building", partial(read_building, size))
        bare = HexArena(name, _built(document, board, buildings))
        whole = _whole(bare)
        arena = _furnished(document, bare, whole)
    warn_of(path, Mistakes(document, buildings, arena, whole).by_kind())
    return arena


def _rules(value: object) -> Rules:
    """Rules from a variant's name, or from a table of fields with an optional `name`."""
    with located("rules"):
        fields: dict[str, Any] = dict(value) if isinstance(value, dict) else {"name": value}
        return Rules.named(fields.pop("name", "two-segment"), **fields)


def _base(document: Entry, path: Path) -> Board:
    """What the file builds on: its `board`, or clear ground of its `size`."""
    size = terrain.checked_size(document["size"]) if "size" in document else None
    if "board" not in document:
        if size is None:
            raise ArenaError('give size = [columns, rows], or board = "base.board" to build on')
        return Board(terrain.clear(size))
    source = path.parent / values.text("board", document["board"]).replace("\\", "/")
    if source.suffix.lower() == ".toml":
        raise ArenaError(
            f"board must name a MegaMek board, and {source.name} is an arena file. "
            "To build on that, copy it and add to the copy"
        )
    board = read_unfinished(source)
    if size not in (None, found := board.raw.shape[1:]):
        raise ArenaError(f"size differs from the board's, {list(found)}: leave it out")
    return board


def _built(document: Entry, board: Board, buildings: tuple[Building, ...]) -> Plan:
    """The first pass: a plan with the terrain, walls, floors, lifts, bridges and tanks."""
    size = board.raw.shape[1], board.raw.shape[2]
    before = terrain.frozen(board.raw)
    each(document, "terrain", partial(structure.paint, board.raw))
    decks = structure.relaid(before, board.raw)
    land = terrain.finish(board.raw, roads_to_pavement=board.roads_to_pavement)
    built = each(document, "wall", partial(structure.read_wall, size))
    built += tuple(wall for building in buildings for wall in building.walls)
    split = walls.splits(size, built)
    openings = structure.OpeningReader(size, built)
    gathered = structure.FloorReader(land, split, decks)
    for number, building in enumerate(buildings, 1):
        with located(entry_name("building", number)):
            for floor in building.floors:
                gathered.read(floor)
    each(document, "floor", gathered.read)
    lifts = each(document, "lift", partial(fixtures.read_lift, size, land, split))
    bridges = each(document, "bridge", partial(fixtures.read_bridge, size, land))
    tanks = each(document, "tank", partial(fixtures.read_tank, size, land))
    for kind, found in (("lift", lifts), ("bridge", bridges), ("tank", tanks)):
        fixtures.check_apart(size, kind, found)
    floors, roofs, holes = (untaken(found, split, lifts, bridges) for found in gathered.finish())
    doors = tuple(door for building in buildings for door in building.doors)
    return Plan(
        land,
        _rules(document.get("rules", {})),
        interiors=flag("interiors", document.get("interiors", False)),
        floors=floors,
        roofs=roofs,
        holes=holes,
        smoke=frozenset(
            (*at, density)
            for column, row, _, _, density in board.smoke
            for at in places(split, [(column, row)], int(land.level[column, row]))
        ),
        walls=built,
        windows=each(document, "window", openings.read),
        doors=each(document, "door", openings.read) + doors,
        lifts=lifts,
        bridges=bridges,
        tanks=tanks,
        pipes=_pipes(document, size),
        wind=whole_number("wind", document.get("wind", DEFAULT_WIND), 1, 6),
        unpriced=board.unpriced | _unpriced(document.get("unpriced", [])),
    )


def _unpriced(names: object) -> set[str]:
    if not isinstance(names, list):
        raise ArenaError(f'unpriced must be a list of names, such as ["black_ice"], not {names!r}')
    return {values.text("each of unpriced", name) for name in names}


def _whole(arena: HexArena) -> HexArena:
    """The arena with no bridge or tank destroyed. A ramp or a start may be on one that has been."""
    plan, new = plan_of(arena), mended(plan_of(arena))
    intact = new.bridges == plan.bridges and new.tanks == plan.tanks
    return arena if intact else HexArena(arena.name, new)


def _furnished(document: Entry, bare: HexArena, whole: HexArena) -> HexArena:
    """The second pass: the `bare` arena with its smoke, fires, rubble, ramps and starts."""
    plan = plan_of(bare)
    with located("starts"):
        starts = fixtures.positions(whole, document["starts"]) if "starts" in document else ()
        if len(set(starts)) < len(starts):
            raise ArenaError("a position is listed twice")
    plan = plan._replace(
        smoke=densest(plan.smoke.union(*each(document, "smoke", partial(_clouds, bare)))),
        fires=densest(frozenset().union(*each(document, "fire", partial(_clouds, bare)))),
        rubble=frozenset().union(*each(document, "rubble", partial(_rubble, bare))),
        ramps=each(document, "ramp", partial(fixtures.read_ramp, whole)),
        starts=starts,
    )
    return changed(bare, plan, in_play=False)


def _pipes(document: Entry, size: Size) -> frozenset[Hex]:
    def read(entry: Entry) -> list[labels.Block]:
        check_keys(entry, ["hexes"])
        return labels.blocks(size, entry["hexes"])

    blocks = {block for found in each(document, "pipe", read) for block in found}
    hexes = np.argwhere(values.mask(size, blocks)).tolist() if blocks else []
    return frozenset((column, row) for column, row in hexes)


def _clouds(arena: HexArena, entry: Entry) -> list[Cloud]:
    check_keys(entry, ["at"], ["density"])
    density = choice("density", entry.get("density", "heavy"), DENSITIES)
    return [(*locate_dry(arena, label), density) for label in labels.words(entry["at"])]


def _rubble(arena: HexArena, entry: Entry) -> tuple[Place, ...]:
    check_keys(entry, ["at"])
    return fixtures.positions(arena, entry["at"])
