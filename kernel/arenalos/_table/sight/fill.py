"""Filling a matrix: the steps of `kernel.steps.new_cells`, in blocks of rows on several threads."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress, run_blocks
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.kernel.records import BARE, GROUND, SCREEN, SIGHT, TRACED, Setting
from arenalos._table.sight.kernel.rules import apply_rules
from arenalos._table.sight.kernel.steps import is_needed
from arenalos._table.sight.kernel.trace import trace
from arenalos._table.sight.scene import scenes
from arenalos._table.sight.shots import NO_RANGES
from arenalos._table.sight.side import Side

Block = tuple[int, int]
"""The first of some rows, and the one after the last."""

# Each block takes a few milliseconds. Few pairs are at a range at which a model can go to ground.
_PAIRS_TO_TRACE, _PAIRS_TO_GROUND, _PAIRS_TO_COMPLETE = 250_000, 1_000_000, 2_000_000


def setting_of(attackers: Side, targets: Side) -> Setting:
    """The setting for the shots between two sides."""
    exempt = aircraft_exempt(attackers.model, targets.model, attackers.rules)
    return Setting(attackers.layout, scenes(attackers.table, attackers.rules, exempt=exempt))


def fill(
    cells: NDArray[np.uint8],
    attackers: Side,
    targets: Side,
    threads: int,
    progress: Progress | None,
) -> None:
    """Write every cell. Pass one Side as both to trace each pair once, for both directions."""
    if not cells.size:
        return
    setting, mirror, (rows, columns) = (
        setting_of(attackers, targets),
        attackers is targets,
        cells.shape,
    )
    terrain, ends, game = setting.layout.terrain, (attackers.figures, targets.figures), cells[None]
    shooters, traced = ends[0].counts[0].tolist(), int(ends[1].counts[0, TRACED])

    def take(look: int, block: Block) -> None:
        scene = setting.scenes[look]
        trace(
            scene,
            terrain.rules,
            look,
            *ends,
            attackers.crowd,
            *block,
            mirror,
            NO_RANGES,
            np.inf,
            game,
        )

    cells[:] = 0
    blocks = _blocks(shooters[TRACED], traced, _PAIRS_TO_TRACE, mirror=mirror)
    run_blocks(functools.partial(take, SIGHT), blocks, threads, progress)
    for block in _blocks(rows, columns, _PAIRS_TO_COMPLETE):
        apply_rules(terrain, attackers.crowd, targets.crowd, *block, game)
    for look, pairs in (SCREEN, _PAIRS_TO_TRACE), (GROUND, _PAIRS_TO_GROUND):
        if is_needed(setting, look):
            blocks = _blocks(shooters[BARE], columns, pairs)
            run_blocks(functools.partial(take, look), blocks, threads)


def _blocks(rows: int, columns: int, pairs: int, *, mirror: bool = False) -> list[Block]:
    """Runs of rows with about so many `pairs` each, from the last rows to the first.

    With `mirror`, a row has only the pairs up to the diagonal, so the later runs are shorter.
    """
    count = rows * columns // (1 + mirror) // pairs
    if not count:
        return [(0, rows)]
    power = 0.5 if mirror else 1
    bounds = {round(rows * (n / (count + 1)) ** power) for n in range(count + 2)}
    return list(itertools.pairwise(sorted(bounds)))[::-1]
