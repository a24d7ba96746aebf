"""The rules' own range for the pairs of a saved matrix, worked out from its labels."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arenalos._api.load import load
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._core.arena import Arena
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.rules.custom import CustomRules
from arenalos._hex.model import grid

if TYPE_CHECKING:
    from arenalos._table.model.table import Table

Measure = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]
"""The range of each pair, from the pairs' rows, which are in order, and their columns."""

_PAIRS_AT_ONCE = 1 << 22


def on_hexes(los: Matrix, arena: Arena | None) -> Measure:
    """How to measure the pairs of a matrix on hexes. An arena is not needed, and only checked."""
    if arena is not None and arena.fingerprint != los.fingerprint:
        raise another_arena(arena)
    here, there = _hexes(los.rows), _hexes(los.columns)
    return lambda rows, columns: grid.distance(*here[:, rows], *there[:, columns])


def _hexes(labels: tuple[str, ...]) -> NDArray[np.int32]:
    """The column and the row of each label's hex, from 0, as [2, label]."""
    numbers = (label.partition("@")[0].rstrip("".join(grid.HALF_LETTERS)) for label in labels)
    hexes = [divmod(int(number), 10 ** (len(number) // 2)) for number in numbers]
    return np.array(hexes, np.int32).reshape(-1, 2).T - 1


def on_table(los: Matrix[Any, Any], table: Table | None) -> Measure | None:
    """The same on a table. None, with a warning, if that needs the table and it is not at hand."""
    from arenalos._table.model.table import Table
    from arenalos._table.sight.side import Side, ranges

    here, there = _spots(los.rows), _spots(los.columns)
    name = provenance_of(los).arena
    if table is not None and not _is_traced_on(los, table, there):
        raise another_arena(table)
    if table is None and name == "tournament" and _is_traced_on(los, load("tournament"), there):
        table = load("tournament")
    rules: Any = table and table.rules if isinstance(los.rules, CustomRules) else los.rules
    if rules is None or (table is None and rules.ruin_proxy):
        message = (
            f"the ranges on {name!r} are left empty: its rules measure from a ruin's edge, and a "
            "matrix does not hold the ruins. Give the table as `--arena` or `arena=`. For a "
            "library, put the table's file back where it was"
        )
        warnings.warn(message, ArenaWarning, stacklevel=2)
        return None
    ground = table or Table(size=(2, 2))  # without ruins that stand for models, only models count
    targets = Side(ground, there, los.target, rules, np.zeros(len(there), np.bool_))

    def measure(rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
        found, step = np.empty(len(rows)), max(1, _PAIRS_AT_ONCE // len(there))
        for start in range(rows[0], rows[-1] + 1, step):
            pairs, spots = slice(*rows.searchsorted([start, start + step])), here[start:][:step]
            attackers = Side(ground, spots, los.attacker, rules, np.zeros(len(spots), np.bool_))
            found[pairs] = ranges(attackers, targets)[rows[pairs] - start, columns[pairs]]
        return found

    return measure


def _spots(labels: tuple[str, ...]) -> NDArray[np.float64]:
    """The x, y and z of each label."""
    return np.array([label.replace("@", ",").split(",") for label in labels], float).reshape(-1, 3)


def _is_traced_on(los: Matrix, table: Table, spots: NDArray[np.float64]) -> bool:
    """Whether a matrix is of this table, with its own grid or with the one that `spots` lie on."""
    steps = np.diff(np.unique(spots[:, 0])).round(6)
    with contextlib.suppress(ArenaError):
        return los.fingerprint == table.fingerprint or (
            len(steps) > 0 and los.fingerprint == table.with_grid(steps.min()).fingerprint
        )
    return False


def another_arena(arena: Arena) -> ArenaError:
    """The error for an arena that is not a matrix's own."""
    return ArenaError(f"the matrix was not traced on {arena.name!r} as it is now")
