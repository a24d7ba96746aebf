"""Filling the cells of a matrix: the kernel's geometry, then the rules that need none."""

import itertools

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._table.model.table import areas_of
from arenalos._table.sight import bodies, gaps, scene
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.bodies import groups
from arenalos._table.sight.kernel.arrays import PENDING, Bodies, Scene
from arenalos._table.sight.kernel.ranges import limit_range
from arenalos._table.sight.kernel.trace import EVERY_PAIR, finish, recheck, trace
from arenalos._table.sight.side import Side

_PAIRS_A_BLOCK = 60_000  # a few milliseconds

# The `outcomes` of `recheck`: each cell if the target proves to be in plain view, and if not.
_CELL = np.arange(256, dtype=np.uint8)
_KEEP_COVER = np.stack([_CELL & ~np.uint8(COVER), _CELL])
_GAIN_COVER = np.stack([_CELL, _CELL | (_CELL & VISIBLE) * COVER])
_GO_TO_GROUND = np.stack([_CELL & ~np.uint8(PENDING), _CELL * (_CELL < PENDING)])


def fill(
    cells: NDArray[np.uint8],
    attackers: Side,
    targets: Side,
    threads: int = 1,
    progress: Progress | None = None,
    *,
    hide: bool = True,
) -> None:
    """Write every cell. Pass one Side as both to trace each pair once, for both directions.

    Without `hide`, it is as if no model were hidden.
    """
    if not cells.size:
        return
    rules = attackers.rules
    blocking = scene.blocking(attackers.table, attackers.model, targets.model, rules)[1]
    _trace(
        cells,
        blocking,
        (attackers, targets),
        rules.hidden_range if hide else np.inf,
        threads,
        progress,
    )
    rows = bodies.as_shooters(attackers)
    if rules.cover_share:
        ends = rows, bodies.evenly_sampled(targets)
        _recheck(cells, blocking, ends, _KEEP_COVER, threads, rules.cover_share)

    row_traced_as, column_traced_as = map(bodies.representatives, (attackers, targets))
    copied = np.flatnonzero(column_traced_as != np.arange(len(column_traced_as)))
    sources = np.column_stack([copied, column_traced_as[copied]])
    marks, kinds = _rule_bits(attackers, targets)
    penalty = rules.cover_penalty << COUNT_SHIFT
    shares = np.array_split(rows.slots, 1 + cells.size // 2_000_000)
    run_blocks(lambda share: finish(cells, share, sources, marks, kinds, penalty), shares, threads)
    for row in np.flatnonzero(row_traced_as != np.arange(len(cells))).tolist():
        cells[row] = 0 if attackers.absent[row] else cells[row_traced_as[row]]
    screen(cells, attackers, targets, threads)
    if hide:
        _hide(cells, attackers, targets, threads)


def _trace(
    cells: NDArray[np.uint8],
    blocking: Scene,
    ends: tuple[Side, Side],
    hidden_range: float,
    threads: int,
    progress: Progress | None,
) -> None:
    cells[:] = 0
    attackers, targets = ends
    mirror = attackers is targets
    shooters, columns = bodies.as_shooters(attackers), bodies.as_targets(targets)
    rows = columns if mirror else shooters
    blocks = _blocks(np.arange(len(rows.slots)), len(columns.slots), mirror)
    run_blocks(
        lambda block: trace(
            blocking, rows, columns, block, mirror, hidden_range, cells, EVERY_PAIR
        ),
        blocks,
        threads,
        progress,
    )
    if rows is not shooters:  # those that are seen in a footprint, but do not see out of it
        differs = np.bitwise_or.reduce(shooters.ignores ^ rows.ignores, axis=1)
        again = np.flatnonzero(np.unpackbits(differs, bitorder="little"))
        cells[rows.slots[again]] = 0
        blocks = _blocks(again, len(columns.slots))
        run_blocks(
            lambda block: trace(
                blocking, shooters, columns, block, False, hidden_range, cells, EVERY_PAIR
            ),
            blocks,
            threads,
        )


def _recheck(
    cells: NDArray[np.uint8],
    hiding: Scene,
    ends: tuple[Bodies, Bodies],
    outcomes: NDArray[np.uint8],
    threads: int,
    share: float = 0.0,
) -> None:
    blocks = _blocks(np.arange(len(ends[0].slots)), len(ends[1].slots))
    run_blocks(lambda block: recheck(hiding, *ends, block, share, outcomes, cells), blocks, threads)


def screen(cells: NDArray[np.uint8], attackers: Side, targets: Side, threads: int = 1) -> None:
    """Give cover to the targets that are seen across a forest, where the rules say so."""
    rules, models = attackers.rules, (attackers.model, targets.model)
    towers = rules.towering_over_forests and any(model.towering for model in models)
    if not rules.forest_screens or towers or aircraft_exempt(*models, rules):
        return
    forests = scene.screening_forests(attackers.table)
    if len(forests.owner):
        outcomes = _GAIN_COVER.copy()
        outcomes[1, outcomes[0] != outcomes[1]] += rules.cover_penalty << COUNT_SHIFT
        denied = cells[:, targets.exposed]
        ends = bodies.in_forests(attackers), bodies.bare(targets)
        _recheck(cells, forests, ends, outcomes, threads)
        cells[:, targets.exposed] = denied


def _hide(cells: NDArray[np.uint8], attackers: Side, targets: Side, threads: int) -> None:
    """End the sight of hidden models that are too far off, or that have gone to ground."""
    rules = attackers.rules
    if rules.hidden_in == "none" or not targets.hidden_by.any():
        return
    hidden = np.flatnonzero(targets.hidden_by.any(axis=1))
    here, there = (np.array(side.spots, np.float64, order="C") for side in (attackers, targets))
    contact = gaps.contact(attackers.model, targets.model)
    limit_range(cells, here, there, hidden, contact, rules.gone_to_ground_range, rules.hidden_range)
    ends = bodies.bare(attackers), bodies.hidden(targets)
    _recheck(
        cells,
        scene.dense_scenery(attackers.table, rules.solid_height),
        ends,
        _GO_TO_GROUND,
        threads,
    )


def _blocks(rows: NDArray[np.int64], columns: int, mirror: bool = False) -> list[NDArray[np.int64]]:
    """Runs of rows with about as many pairs each. The last rows cost most, and go first."""
    count = len(rows) * columns // (1 + mirror) // _PAIRS_A_BLOCK
    if not count:
        return [rows]
    shares = np.linspace(0, 1, 2 + count)
    bounds = np.unique(np.rint(len(rows) * (np.sqrt(shares) if mirror else shares)).astype(int))
    return [rows[start:stop] for start, stop in itertools.pairwise(bounds.tolist())][::-1]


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
    decks = areas_of(attackers.table).kinds == "walkway"
    on_one = counts[:, decks] @ targets.occupies[:, decks].T
    return on_one & ~targets.exposed & rules.walkway_cover


def _rule_bits(attackers: Side, targets: Side) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The bits that the rules add to a visible pair, for each kind of row, and each row's kind."""
    first, kinds = groups(attackers.among("forest") | attackers.among("walkway"))
    screened, leaving = penalties(attackers, targets, first)
    cover = targets.sheltered | walkway_cover(attackers, targets, first)
    marks = (screened + leaving) << COUNT_SHIFT | cover * np.uint8(COVER)
    return np.ascontiguousarray(marks, np.uint8), kinds
