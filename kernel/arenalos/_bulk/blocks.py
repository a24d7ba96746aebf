"""A matrix traced straight into a file, within a limit on memory."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack, overload

from arenalos._api.games import checked_query
from arenalos._base import memory
from arenalos._base.checks import checked_range, flag
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, check_name, check_writable
from arenalos._base.threads import Progress, thread_count
from arenalos._core.blocks import trace_blocks
from arenalos._core.matrix.encodings import Bits, Bytes, Encoded, Form
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.matrix.provenance import Provenance
from arenalos._core.matrix.store import load_matrix
from arenalos._core.matrix.writer import Shelving, require_room, write_npz
from arenalos._core.positions import HexSelection, Indices, Positions, Selection, checked_indices
from arenalos._core.query import Query

if TYPE_CHECKING:
    from arenalos._core.keywords import WriteKeywords
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

# Sizes in bytes.
_SMALL_BLOCK = 16 << 20  # a block this small is used without asking how much memory is free
_USUAL_BLOCK = 64 << 20  # the most with no limit given, however much memory seems to be free
_LARGE_BLOCK = 256 << 20  # a larger block is no faster
_HEADROOM = 16 << 20  # labels, buffers and the allocator's slack
_SCRATCH_PER_POSITION = 1500  # the kernel's own arrays, on each thread
_MOST_SCRATCH = 64 << 20
_LABEL_BYTES = 100

_LEAST_ROWS = 16  # in a block, and in the sample that loads the kernels
_SAMPLE_COLUMNS = 1024  # in that sample, under a range limit

# A limit is on the whole process, so limited work takes turns. The last lock is the one in
# use: a forked child adds its own, since a thread of its parent may have held the old one.
_locks = [threading.RLock()]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _locks.append(threading.RLock()))


@overload
def write_matrix(
    arena: HexArena, path: StrPath, **keywords: Unpack[WriteKeywords[Rules, Unit, HexSelection]]
) -> Matrix[Rules, Unit]: ...
@overload
def write_matrix(
    arena: Table, path: StrPath, **keywords: Unpack[WriteKeywords[TableRules, Model, Selection]]
) -> Matrix[TableRules, Model]: ...
def write_matrix(
    arena: HexArena | Table,
    path: StrPath,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    rows: Selection | None = None,
    columns: Selection | None = None,
    visibility_only: bool = False,
    max_range: float | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """Trace a matrix straight into a file, a block of rows at a time, and open it.

    Args:
        visibility_only: Keep one bit a pair.
        max_range: Trace only pairs this near, in hexes or inches. The rest count as not visible.
        max_memory: The most that this whole process may hold meanwhile: bytes, or "500MB".

    The other keywords are those of `los_matrix`.

    >>> import arenalos, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     near = write_matrix(arenalos.load("factory"), f"{folder}/near.npz", max_range=6)
    >>> near.encoding, near.pair("0610@8", "0512@4").visible
    ('sparse-bytes', True)
    """
    form, limit = checked_form(visibility_only, max_range), checked_limit(max_memory)
    check_name(path, ".npz")
    check_writable(path)
    query = checked_query(
        arena, attacker=attacker, target=target, threads=threads, progress=progress
    ).under(rules)
    PendingMatrix(query, form, limit, rows, columns).save(path)
    return load_matrix(path)


def checked_form(visibility_only: object, max_range: float | None) -> Form:
    """The `Form` that the keywords `visibility_only` and `max_range` ask for."""
    visibility_only = flag("visibility_only", visibility_only)
    if max_range is None:
        return Form(visibility_only)
    return Form(visibility_only, abs(checked_range(max_range)))


def checked_limit(max_memory: object) -> int | None:
    """The caller's `max_memory`, in bytes."""
    return None if max_memory is None else memory.parse_bytes("the memory limit", max_memory)


def require_limit(limit: int, least: int) -> None:
    """Refuse a memory limit that is under what the process is known to need."""
    if limit < least:
        raise ArenaError(
            f"a memory limit of {memory.spell_bytes(limit)} is too low: it covers the whole "
            f"process, which needs at least {memory.spell_bytes(least)}"
        )


class PendingMatrix:
    """A matrix still to be traced and encoded in `form`, a block of rows at a time.

    Args:
        limit: The bytes that the whole process may hold, which sets the size of a block.
        block: With no limit, the bytes of cells in a block. By default free memory sets it.
    """

    def __init__(
        self,
        query: Query,
        form: Form,
        limit: int | None = None,
        rows: object = None,
        columns: object = None,
        block: int | None = None,
    ) -> None:
        if query.function is not None and limit is not None:
            raise query.function.refusal(
                "makes its whole matrix at once: leave out the memory limit"
            )
        self.query, self.form, self.limit = query, form, limit
        if form.max_range is not None:
            self._indices = _indices(query, "rows", rows), _indices(query, "columns", columns)
            given = zip((rows, columns), self._indices, strict=True)
            rows, columns = (None if each is None else indices for each, indices in given)
        self.rows = query.positions("rows", rows)
        self.columns = self.rows if columns is rows else query.positions("columns", columns)
        self._block = block or _usual_block(len(self.rows) * len(self.columns))

    def save(self, path: StrPath, shelving: Shelving | None = None) -> None:
        """Trace the matrix into a file, which is a library's if it has a `shelving`."""
        if not (shelving and shelving.is_compressed):
            require_room(path, (len(self.rows), len(self.columns)), self.form)
        with self.begun() as (source, blocks):
            write_npz(path, source, self.form, blocks, shelving)

    @contextlib.contextmanager
    def begun(self) -> Iterator[tuple[Provenance, Iterator[Encoded]]]:
        """Start tracing, and give the matrix's provenance and its blocks from top to bottom.

        To stay within the memory limit, drop each block before taking the next.
        """
        with contextlib.nullcontext() if self.limit is None else _locks[-1]:
            yield self._begin()

    def _begin(self) -> tuple[Provenance, Iterator[Encoded]]:
        query, rows, columns = self.query, self.rows, self.columns
        pairs = len(rows) * len(columns)
        if self.form.max_range is None and self.limit is None and pairs <= self._block:
            los = query.matrix(rows, columns)
            return provenance_of(los), iter([self._encoded(los)])

        source = self._provenance()
        size, threads = self._budget()
        query = query._replace(threads=threads)
        if self.form.max_range is None:
            return source, map(self._encoded, trace_blocks(query, rows, columns, size))
        from arenalos._bulk.nearby import trace_nearby  # it imports Numba, and a look-up must not

        return source, trace_nearby(query, self.form, *self._indices, size)

    def _provenance(self) -> Provenance:
        """The whole matrix's provenance, found by tracing a few of its rows.

        That also loads the kernels, so that their memory is counted when the blocks are sized.
        """
        query = self.query._replace(progress=None)
        if query.function is not None:  # all its rows are there already
            return provenance_of(query.matrix(self.rows, self.columns))
        if not self.rows.listed.all():
            query.matrix(self.rows, self.columns[:1])  # raises now if a unit cannot stand there
        if self.form.max_range is None:
            sample = query.matrix(self.rows[:_LEAST_ROWS], self.columns)
        else:  # lines across the whole arena could cost more than all those in range
            query.matrix(self.rows[:_LEAST_ROWS], self.columns[:_SAMPLE_COLUMNS])
            sample = query.matrix(self.rows[:0], self.columns)
        labels = query.game.labels(query.arena, self.rows)
        absent = query.game.absent(query.arena, query.attacker, self.rows)
        return dataclasses.replace(provenance_of(sample), rows=labels, absent_rows=absent)

    def _encoded(self, los: Matrix) -> Encoded:
        return Bits.of(los.cells) if self.form.visibility_only else Bytes(los.cells, los.shape)

    def _budget(self) -> tuple[int, int]:
        """The bytes of cells to hold at once, and the threads that there is room for."""
        query, height, width = self.query, len(self.rows), len(self.columns)
        if self.limit is None:
            return self._block, query.threads
        held = memory.resident() + _HEADROOM + _LABEL_BYTES * (height + width)
        scratch = min(_SCRATCH_PER_POSITION * query.game.count(query.arena), _MOST_SCRATCH)
        least_block = max(1 << 20, _LEAST_ROWS * width)
        require_limit(self.limit, held + scratch + 2 * least_block)
        threads = max(1, min(query.threads, (self.limit - held) // (2 * scratch + 1)))
        # Half of what is left, as a block may be copied once while it is sorted or encoded.
        room = min(self.limit - held - threads * scratch, memory.available())
        return min(room // 2, _LARGE_BLOCK), threads


def _indices(query: Query, what: str, given: object) -> Indices:
    """A selection as indices. Under a range limit, only the arena's own positions will do."""
    if isinstance(given, Positions):
        given = query.game.labels(query.arena, given)
    return checked_indices(query.arena, query.game.count(query.arena), what, given)


def _usual_block(pairs: int) -> int:
    """The bytes of cells to hold at once when there is no limit."""
    if pairs <= _SMALL_BLOCK:
        return _SMALL_BLOCK
    share = memory.available() // (4 * thread_count(None))  # every core may be doing this
    return min(max(share, _SMALL_BLOCK), _USUAL_BLOCK)
