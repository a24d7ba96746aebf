"""Exact line-of-sight matrices for wargame arenas.

>>> import arenalos
>>> arena = arenalos.load("factory")
>>> arenalos.line_of_sight(arena, "0610@8", "0512@4").visible
True
"""

import importlib
from typing import TYPE_CHECKING, Any

from arenalos._core import notebook as _notebook

if TYPE_CHECKING:
    from arenalos._api.among import field_of_view, sight_among
    from arenalos._api.exposure import exposure
    from arenalos._api.load import load
    from arenalos._api.sight import line_of_sight, los_matrix
    from arenalos._base.errors import ArenaError, ArenaWarning
    from arenalos._bulk.precompute import precompute
    from arenalos._compare.compare import compare
    from arenalos._compare.study import study
    from arenalos._compile import compile_kernels
    from arenalos._core.matrix.layers import Pair, Row
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import GroupSights, Sights
    from arenalos._core.matrix.store import load_matrix
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._hex.model.events.smoke import smoke_from
    from arenalos._hex.readers.arrays import from_arrays
    from arenalos._hex.readers.join import join
    from arenalos._moves.rank import rank_moves
    from arenalos._playout.playout import playout
    from arenalos._table.model.table import Table

# Names load on first use, so that `--help` and reading a saved matrix never import Numba.
_HOMES = {
    "ArenaError": "_base.errors",
    "ArenaWarning": "_base.errors",
    "HexArena": "_hex.model.arena",
    "Matrix": "_core.matrix.matrix",
    "Model": "_core.rules.tables",
    "Pair": "_core.matrix.layers",
    "Row": "_core.matrix.layers",
    "Rules": "_core.rules.hexes",
    "Sight": "_core.matrix.sight",
    "GroupSights": "_core.matrix.sights",
    "Sights": "_core.matrix.sights",
    "Table": "_table.model.table",
    "TableRules": "_core.rules.tables",
    "Unit": "_core.rules.hexes",
    "compare": "_compare.compare",
    "compile_kernels": "_compile",
    "exposure": "_api.exposure",
    "field_of_view": "_api.among",
    "from_arrays": "_hex.readers.arrays",
    "join": "_hex.readers.join",
    "line_of_sight": "_api.sight",
    "load": "_api.load",
    "load_matrix": "_core.matrix.store",
    "los_matrix": "_api.sight",
    "playout": "_playout.playout",
    "precompute": "_bulk.precompute",
    "rank_moves": "_moves.rank",
    "sight_among": "_api.among",
    "smoke_from": "_hex.model.events.smoke",
    "study": "_compare.study",
}
_MODULES = ("bulk", "events", "moves", "plot", "tabletop", "variants")

__all__ = [
    "ArenaError", "ArenaWarning", "GroupSights", "HexArena", "Matrix", "Model", "Pair", "Row",
    "Rules", "Sight",
    "Sights", "Table", "TableRules", "Unit", "compare", "compile_kernels", "exposure",
    "field_of_view", "from_arrays", "join", "line_of_sight", "load", "load_matrix", "los_matrix",
    "playout", "precompute", "rank_moves", "sight_among", "smoke_from", "study",
]  # fmt: skip
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]


def _notebook_html(arena: Any) -> str | None:
    from arenalos._draw.page.page import notebook_html

    return notebook_html(arena)


_notebook.show_arenas_with(_notebook_html)
