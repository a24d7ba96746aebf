"""Reading labels: of hexes, blocks of hexes, positions, and points on a wall's path."""

import functools
import re
from typing import Any

from arenalos._base.errors import ArenaError
from arenalos._hex.model import grid
from arenalos._hex.model.plan import Point, Site, Size

Block = tuple[range, range, int]  # columns, rows, and the half of each hex

_SEPARATOR = re.compile(r"[\s,\u2013]")
_DASH = re.compile(r" ?[-\u2013] ?")
_LABEL = re.compile(r"(\d{4}|\d{6})([wens]?)(?::(\d{1,2}))?(?:@([-+]?\d{1,9}))?", re.ASCII)


def parse(size: Size, label: object, *, allow: str) -> tuple[int, int, int, int | None, int | None]:
    """A label's column, row, half, hour and level. The last two are None if it leaves them out.

    `allow` says which parts it may have: `w` for a half, `:` for an hour and `@` for a level.
    """
    found = _LABEL.fullmatch(label.strip().lower()) if isinstance(label, str) else None
    digits = grid.label_digits(size)
    if (
        found is None
        or len(found[1]) != 2 * digits
        or (found[2] and "w" not in allow)
        or (found[3] and ":" not in allow)
        or (found[4] and "@" not in allow)
    ):
        plain = grid.hex_label(size, min(4, size[0] - 1), min(11, size[1] - 1))
        forms = [plain + end for end in ("w", ":12", "@4") if end[0] in allow]
        raise ArenaError(
            f"{label!r} is not a label that fits here. Write column then row, {digits} digits "
            f"each, as text: {' or '.join(map(repr, [plain, *forms]))}"
        )
    column, row = int(found[1][:digits]) - 1, int(found[1][digits:]) - 1
    if not grid.on_map(size, column, row):
        first, last = grid.hex_label(size, 0, 0), grid.hex_label(size, size[0] - 1, size[1] - 1)
        raise ArenaError(f"hex {found[1]} is off the map, which runs from {first} to {last}")
    hour = None if found[3] is None else int(found[3])
    if hour is not None and hour not in grid.CLOCK:
        raise ArenaError(f"{label!r}: the hour must be from 1 to 12")
    level = None if found[4] is None else int(found[4])
    if level is not None and abs(level) > grid.MAX_LEVEL:
        raise ArenaError(f"{label!r}: levels run from {-grid.MAX_LEVEL} to {grid.MAX_LEVEL}")
    return column, row, grid.HALF_LETTERS.index(found[2]), hour, level


def is_label(text: str) -> bool:
    """Whether lower-case text has the form of a label, on any map."""
    return _LABEL.fullmatch(text) is not None


def words(value: object) -> list[str]:
    """The labels in a text, or in a list of texts. Spaces or commas separate them."""
    if isinstance(value, str) and not _SEPARATOR.search(value):  # as most are
        return [value] if value else []
    texts: Any = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ArenaError(f'labels must be text in quotes, such as "0101 0203", not {value!r}')
    return _DASH.sub("-", " ".join(" ".join(texts).replace(",", " ").split())).split()


def blocks(size: Size, value: object, *, allow: str = "") -> list[Block]:
    """The columns, rows and half of each label, or block from corner to corner, in `value`."""
    return [_block(size, word, allow) for word in words(value)]


@functools.lru_cache(4096)  # A file's floors are counted, then built, then checked.
def _block(size: Size, word: str, allow: str) -> Block:
    digits = grid.label_digits(size)
    if len(word) == 2 * digits and word.isascii() and word.isdigit():  # as most are
        column, row = divmod(int(word), 10**digits)
        if grid.on_map(size, column - 1, row - 1):
            return range(column - 1, column), range(row - 1, row), grid.WHOLE
    first, dash, last = word.partition("-")
    if dash and not (first and last):
        raise ArenaError(f"the block {word!r} needs a corner on each side of the dash")
    a = parse(size, first, allow=allow)
    b = parse(size, last, allow=allow) if dash else a
    if a[2] != b[2]:
        raise ArenaError(f"both corners of the block {word!r} must name the same half")
    (west, east), (north, south) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    return range(west, east + 1), range(north, south + 1), a[2]


def point(size: Size, label: object) -> Point:
    """The lattice point of `0611:12`, or the centre for a bare label."""
    column, row, _, hour, _ = parse(size, label, allow=":")
    x, y = grid.centre(column, row)
    across, down = grid.CLOCK[hour] if hour else (0, 0)
    return x + across, y + down


def point_label(size: Size, spot: Point) -> str:
    """A label that `point` reads as `spot`."""
    for hour, (across, down) in [(0, (0, 0)), *grid.CLOCK.items()]:
        found = grid.hex_centred_at(spot[0] - across, spot[1] - down)
        if found and grid.on_map(size, *found):
            return site_label(size, (*found, hour))
    raise AssertionError(f"{spot} is on no hex")


def site_label(size: Size, site: Site) -> str:
    """A site's label: `0613` for the inside of a hex, or `0510:4` for a side."""
    column, row, hour = site
    return grid.hex_label(size, column, row) + (f":{hour}" if hour else "")


def check_half(size: Size, split: int, column: int, row: int, half: int, end: str = "") -> None:
    """Refuse a half that the hex lacks, or a split hex named without a half.

    `end` is the level as it was typed, such as `@4`, for the labels that the error offers.
    """
    if half not in grid.halves(split):
        offer = " or ".join(
            grid.hex_label(size, column, row, part) + end for part in grid.halves(split)
        )
        how = ("not split", "split into west and east", "split into north and south")[split]
        raise ArenaError(f"hex {grid.hex_label(size, column, row)} is {how}: write {offer}")
