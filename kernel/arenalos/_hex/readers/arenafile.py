"""Reading hex arena files."""

from functools import partial
from pathlib import Path
from typing import Any

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._hex.model import labels, terrain, walls
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.plan import DEFAULT_WIND, DENSITIES, Cloud, Hex, Place, Plan, Size
from arenalos._hex.model.resolve import densest, mended, places, taken
from arenalos._hex.model.writer import FORMAT
from arenalos._hex.readers import fixtures, structure, values
from arenalos._hex.readers.board import Board, read_unfinished
from arenalos._hex.readers.values import Entry, each
from arenalos._io.toml import check_format, check_keys, located
from arenalos._rules.hexes import Rules

_KEYS = (
    *("name", "size", "board", "rules", "interiors", "wind", "starts", "unpriced"),
    *("terrain", "floor", "wall", "window", "door", "smoke", "fire", "rubble"),
    *("lift", "ramp", "bridge", "tank", "pipe"),
)


def read_arena(document: Entry, path: Path) -> HexArena:
    """The arena that a TOML document describes. `path` is where it came from."""
    with located(str(path)):
        check_format(document.get("format", FORMAT), FORMAT)
        check_keys(document, ["format", "grid"], _KEYS)
        name = values.text("name", document["name"]) if "name" in document else path.stem
        return _furnished(document, HexArena(name, _built(document, _base(document, path))))


def _rules(value: object) -> Rules:
    """Rules from a variant's name, or from a table of fields with an optional `name`."""
    with located("rules"):
        fields: dict[str, Any] = dict(value) if isinstance(value, dict) else {"name": value}
        return Rules.named(fields.pop("name", "two-segment"), **fields)


def _base(document: Entry, path: Path) -> Board:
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


def _built(document: Entry, board: Board) -> Plan:
    """All that decides which positions there are."""
    size = board.raw.shape[1], board.raw.shape[2]
    before = terrain.frozen(board.raw)
    each(document, "terrain", partial(structure.paint, board.raw))
    decks = structure.relaid(before, board.raw)
    land = terrain.finish(board.raw, roads_to_pavement=board.roads_to_pavement)
    built = each(document, "wall", partial(structure.read_wall, size))
    split = walls.splits(size, built)
    openings = structure.Openings(size, built)
    gathered = structure.Floors(land, split, decks)
    each(document, "floor", gathered.read)
    floors, roofs, holes = gathered.finish()
    lifts = each(document, "lift", partial(fixtures.read_lift, size, land, split))
    bridges = each(document, "bridge", partial(fixtures.read_bridge, size, land))
    tanks = each(document, "tank", partial(fixtures.read_tank, size, land))
    for kind, found in (("lift", lifts), ("bridge", bridges), ("tank", tanks)):
        fixtures.check_apart(size, kind, found)
    cut = taken(split, lifts, bridges)
    return Plan(
        land,
        _rules(document.get("rules", {})),
        interiors=flag("interiors", document.get("interiors", False)),
        floors=floors - cut,
        roofs=roofs - cut,
        holes=holes - cut,
        smoke=frozenset(
            (*at, density)
            for column, row, _, _, density in board.smoke
            for at in places(split, [(column, row)], int(land.level[column, row]))
        ),
        walls=built,
        windows=each(document, "window", openings.read),
        doors=each(document, "door", openings.read),
        lifts=lifts,
        bridges=bridges,
        tanks=tanks,
        pipes=frozenset().union(*each(document, "pipe", partial(_pipe, size))),
        wind=whole_number("wind", document.get("wind", DEFAULT_WIND), 1, 6),
        unpriced=board.unpriced | _unpriced(document.get("unpriced", [])),
    )


def _unpriced(names: object) -> set[str]:
    if not isinstance(names, list):
        raise ArenaError(f'unpriced must be a list of names, such as ["black_ice"], not {names!r}')
    return {values.text("each of unpriced", name) for name in names}


def _furnished(document: Entry, bare: HexArena) -> HexArena:
    """Add all that is placed by position."""
    plan = bare._plan
    # A ramp or a start may be on a bridge or a tank that has since been destroyed.
    new = mended(plan)
    intact = new.bridges == plan.bridges and new.tanks == plan.tanks
    whole = bare if intact else HexArena(bare.name, new)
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
    return bare._changed(plan, in_play=False)


def _pipe(size: Size, entry: Entry) -> tuple[Hex, ...]:
    check_keys(entry, ["hexes"])
    return values.hexes(size, entry["hexes"])


def _clouds(arena: HexArena, entry: Entry) -> list[Cloud]:
    check_keys(entry, ["at"], ["density"])
    density = values.choice("density", entry.get("density", "heavy"), DENSITIES)
    return [(*arena._locate_dry(label), density) for label in labels.words(entry["at"])]


def _rubble(arena: HexArena, entry: Entry) -> tuple[Place, ...]:
    check_keys(entry, ["at"])
    return fixtures.positions(arena, entry["at"])
