"""What an arena file may hold, counted from its text before any of it is built."""

from arenalos._base.errors import ArenaError
from arenalos._base.toml import entries, located
from arenalos._hex.model import labels
from arenalos._hex.model.plan import Size
from arenalos._hex.readers.building import split_hole
from arenalos._hex.readers.values import Entry

MAX_ENTRIES = 50_000  # of one kind, terrain apart
MAX_FLOORS = 2_000_000  # hexes of floor, on all levels together. As many again of fixtures


def check_limits(document: Entry, size: Size) -> None:
    """Refuse a file that is too large. Whatever else is wrong is left for its reader to name."""
    for kind, found in document.items():
        is_entries = isinstance(found, list) and all(isinstance(entry, dict) for entry in found)
        if is_entries and kind != "terrain" and len(found) > MAX_ENTRIES:
            raise ArenaError(
                f"its {len(found):,} [[{kind}]] entries are over the limit of {MAX_ENTRIES:,} "
                "entries of one kind"
            )
    for what, kinds in (
        ("floors", ("building", "floor")),
        ("fixtures", ("lift", "bridge", "tank")),
    ):
        count = 0
        for kind in kinds:
            for where, entry in entries(document, kind):
                with located(where):
                    count += _hexes(size, kind, entry) * _levels(kind, entry)
                    if count > MAX_FLOORS:
                        raise ArenaError(
                            f"the {what} are over the limit of {MAX_FLOORS:,} hexes in all"
                        )


def _hexes(size: Size, kind: str, entry: Entry) -> int:
    """How many hexes an entry lists, counting repeats."""
    holes = labels.words(entry.get("holes", ""))
    if kind == "building":
        holes = [split_hole(word)[0] for word in holes]
    return sum(
        len(columns) * len(rows)
        for listed in (entry.get("hexes", ""), holes)
        for columns, rows, _ in labels.blocks(size, listed, allow="w" if kind == "floor" else "")
    )


def _levels(kind: str, entry: Entry) -> int:
    """How many levels an entry has: a building's roof and floors, a lift's stops, or else one."""
    listed = entry.get("floors" if kind == "building" else "stops")
    return (kind == "building") + len(listed) if isinstance(listed, list) else 1
