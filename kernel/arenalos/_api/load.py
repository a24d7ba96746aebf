"""One way in for every kind of arena."""

from __future__ import annotations

import difflib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, unknown
from arenalos._base.files import StrPath, as_path, read_text
from arenalos._base.toml import located, read_toml
from arenalos._hex.model.arena import HexArena, with_interiors
from arenalos._hex.readers.arenafile import read_arena
from arenalos._hex.readers.board import read_board

if TYPE_CHECKING:
    from arenalos._table.model.table import Table


_BUILT_IN = Path(__file__).parents[1] / "arenas"


def built_in_names() -> list[str]:
    """The names of the arenas that ship with the package."""
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


@overload
def load(
    source: Literal["factory", "depot"], *, interiors: bool = False, grid_step: None = None
) -> HexArena: ...
@overload
def load(
    source: Literal["tournament"], *, interiors: bool = False, grid_step: float | None = None
) -> Table: ...
@overload
def load(
    source: StrPath, *, interiors: bool = False, grid_step: float | None = None
) -> HexArena | Table: ...
def load(
    source: StrPath, *, interiors: bool = False, grid_step: float | None = None
) -> HexArena | Table:
    """Read a built-in arena, a MegaMek `.board` file or a `.toml` arena file.

    Args:
        source: A built-in name or a path. Write `./factory` for a file that has such a name.
        interiors: On hexes, make each level inside a building a position too.
        grid_step: On a table, the inches between positions.

    >>> load("factory").size
    (20, 18)
    """
    path = _find(source)
    flag("interiors", interiors)
    if not _is_toml(path):
        arena = HexArena(path.stem, read_board(path))
    else:
        document = read_toml(path)
        if _grid(document, path) == "table":
            if interiors:
                raise ArenaError(f"{path}: interiors are for hex arenas, and this is a table")
            from arenalos._table.readers.tablefile import read_table

            table = read_table(document, path)
            return table if grid_step is None else table.with_grid(grid_step)
        arena = read_arena(document, path)
    if grid_step is not None:
        raise ArenaError(f"{path}: a grid step is for tables, and this is a hex arena")
    with located(str(path)):
        return with_interiors(arena) if interiors else arena


def grid_of(source: StrPath) -> str:
    """The `grid` of the arena that `load` would give, without building it."""
    path = _find(source)
    return _grid(read_toml(path), path) if _is_toml(path) else "hex"


def _find(source: object) -> Path:
    """The file that a built-in name or a path stands for."""
    text = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(text, str) or not text or "\0" in text:
        raise ArenaError(f"an arena is a built-in name or the path of a file, not {source!r}")
    path = as_path(text)
    if path.suffix or path.name != text:
        return path
    names = built_in_names()
    if text.lower() in names:
        return _BUILT_IN / f"{text.lower()}.toml"
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise unknown("file or built-in arena", text, names)
    return path


def _is_toml(path: Path) -> bool:
    """Whether a file is in TOML, and not a MegaMek board.

    Its suffix decides, or else its content does, since an editor may have added `.txt`.
    """
    if (suffix := path.suffix.lower()) in (".toml", ".board"):
        return suffix == ".toml"
    if suffix == ".npz":
        raise ArenaError(f"{path}: is named as a saved matrix is. Name a .board or a .toml arena")
    text = read_text(path)
    if re.search(r"(?im)^[ \t]*(format|grid)[ \t]*=", text):
        return True
    if re.search(r'(?im)^[ \t]*"?(size|hex)"?[ \t]+[-+"\d]', text):
        return False
    raise ArenaError(
        f"{path}: is not a MegaMek board or an arena file. arenalos opens MegaMek .board files, "
        f"hex arenas and tables in TOML (not YAML or JSON), and {', '.join(built_in_names())}"
    )


def _grid(document: dict[str, object], path: Path) -> str:
    """The game that an arena file is for: "hex" or "table"."""
    with located(str(path)):
        if "grid" not in document:
            near = "".join(
                f" (not {key!r})" for key in difflib.get_close_matches("grid", document, 1)
            )
            raise ArenaError(f'the key \'grid\'{near} is missing: write grid = "hex" or "table"')
        grid = str(document["grid"]).strip().lower()
        if grid not in ("hex", "table"):
            raise unknown("grid", document["grid"], ("hex", "table"))
    return grid
