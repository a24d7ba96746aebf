"""Filling the cells of a matrix: the kernel's geometry, then the rules that need none."""

import itertools

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._matrix.cell import COUNT_SHIFT, COVER
from arenalos._table.kernel.trace import finish, trace
from arenalos._table.model.side import Side
from arenalos._table.sight.bodies import groups, traced
from arenalos._table.sight.scene import scene_for

_PAIRS_A_BLOCK = 60_000  # a few milliseconds


def fill(
    cells: NDArray[np.uint8],
    attackers: Side,
    targets: Side,
    threads: int = 1,
    progress: Progress | None = None,
) -> None:
    """Write every cell. Pass one Side as both to trace each pair once, for both directions."""
    if not cells.size:
        return
    scene = scene_for(attackers.table, attackers.model, targets.model, attackers.rules)
    mirror = attackers is targets
    (row_traced_as, rows), (column_traced_as, columns) = traced(attackers), traced(targets)
    run_blocks(
        lambda block: trace(scene, rows, columns, *block, mirror, cells),
        _blocks(len(rows.slots), len(columns.slots), mirror),
        threads,
        progress,
    )

    copied = np.flatnonzero(column_traced_as != np.arange(len(column_traced_as)))
    sources = np.column_stack([copied, column_traced_as[copied]])
    marks, kinds = _rule_bits(attackers, targets)
    shares = np.array_split(rows.slots, 1 + cells.size // 2_000_000)
    run_blocks(lambda share: finish(cells, share, sources, marks, kinds), shares, threads)
    for row in np.flatnonzero(row_traced_as != np.arange(len(cells))).tolist():
        cells[row] = 0 if attackers.absent[row] else cells[row_traced_as[row]]


def _blocks(rows: int, columns: int, mirror: bool) -> list[tuple[int, int]]:
    """Runs of rows with about as many pairs each. The last rows cost most, and go first."""
    shares = np.linspace(0, 1, 2 + rows * columns // (1 + mirror) // _PAIRS_A_BLOCK)
    bounds = np.unique(np.rint(rows * (np.sqrt(shares) if mirror else shares)).astype(int))
    return list(itertools.pairwise(bounds.tolist()))[::-1]


def penalties(
    attackers: Side, targets: Side, rows: NDArray[np.int64]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """[row, column]: the penalty for a target in a forest, and the one for shooting out of one."""
    rules = attackers.rules
    mine, theirs = attackers.among("forest")[rows], targets.among("forest")
    together = mine @ theirs.T
    screened = targets.in_any("forest") & (rules.same_forest_penalty | ~together)
    screened &= targets.model.wounds <= rules.forest_wounds
    leaving = (
        attackers.in_any("forest")[rows, None]
        & ~together
        & (attackers.model.wounds > rules.forest_wounds)
    )
    return screened * np.uint8(rules.forest_penalty), leaving * np.uint8(rules.shooting_out_penalty)


def walkway_cover(attackers: Side, targets: Side, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    """[row, column]: whether the target is on a walkway that gives cover against that shooter."""
    rules = attackers.rules
    counts = ~attackers.among("walkway")[rows] | rules.own_walkway_cover
    decks = attackers.table._areas.kinds == "walkway"
    on_one = counts[:, decks] @ targets.occupies[:, decks].T
    return on_one & ~targets.exposed & rules.walkway_cover


def _rule_bits(attackers: Side, targets: Side) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The bits that the rules add to a visible pair, for each kind of row, and each row's kind."""
    first, kinds = groups(attackers.among("forest") | attackers.among("walkway"))
    screened, leaving = penalties(attackers, targets, first)
    cover = targets.sheltered | walkway_cover(attackers, targets, first)
    marks = (screened + leaving) << COUNT_SHIFT | cover * np.uint8(COVER)
    return np.ascontiguousarray(marks, np.uint8), kinds
