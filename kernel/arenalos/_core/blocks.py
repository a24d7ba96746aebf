"""Tracing a matrix in blocks of rows, so that all of it need never be in memory."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arenalos._base.threads import Progress
from arenalos._core.matrix.matrix import Matrix
from arenalos._core.positions import Positions
from arenalos._core.query import Query

BLOCK_PAIRS = 48 << 20  # in one block, at a byte each
STRIP = 255  # rows counted at once: their count fits in a byte


def part_of(progress: Progress | None, start: int, stop: int, total: int) -> Progress | None:
    """Progress for one part of some work: the steps from `start` to `stop`, out of `total`."""
    if progress is None:
        return None
    return lambda done, of: progress(start + (stop - start) * done // of, total)


def split_rows(query: Query, count: int, most: int) -> Iterator[tuple[slice, Query]]:
    """Split `count` rows evenly into blocks of at most `most`.

    Each block comes with a query whose progress is reported as that block's part of the whole.
    """
    blocks = math.ceil(count / max(1, most))
    step = math.ceil(count / blocks) if blocks else 1
    for start in range(0, count, step):
        stop = min(start + step, count)
        progress = part_of(query.progress, start, stop, count)
        yield slice(start, stop), query._replace(progress=progress)


def trace_blocks(query: Query, rows: Positions, columns: Positions, pairs: int) -> Iterator[Matrix]:
    """The matrix from top to bottom, in blocks of at most `pairs` pairs, or else of one row."""
    for block, part in split_rows(query, len(rows), pairs // max(1, len(columns))):
        yield part.matrix(rows[block], columns)


def count_observers(query: Query, rows: Positions) -> NDArray[np.int64]:
    """For each of the arena's positions, how many of `rows` see it."""
    seen = np.zeros(query.game.count(query.arena), np.int64)
    for block, part in split_rows(query, len(rows), BLOCK_PAIRS // max(len(seen), 1)):
        seen += count_columns(part.matrix(rows[block]).cells)
    return seen


def count_columns(cells: NDArray[np.uint8] | NDArray[np.bool_]) -> NDArray[np.int64]:
    """`np.count_nonzero(cells, axis=0)`, several times as fast."""
    counts = np.zeros(cells.shape[1], np.int64)
    for start in range(0, len(cells), STRIP):
        strip = cells[start : start + STRIP].astype(np.bool_, copy=False)
        counts += np.add.reduce(strip.view(np.uint8), axis=0, dtype=np.uint8)
    return counts
