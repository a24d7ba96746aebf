"""A matrix traced in blocks of rows, so that it need never be in memory."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import numbers
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

import arenalos
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, thread_count
from arenalos._bulk.nearby import trace_nearby
from arenalos._io import memory
from arenalos._io.files import StrPath, check_name, check_writable
from arenalos._matrix.encodings import Bits, Bytes, Form, Store
from arenalos._matrix.matrix import Matrix
from arenalos._matrix.provenance import Provenance
from arenalos._matrix.store import load_matrix
from arenalos._matrix.writer import require_room, write_npz

_SMALL_BLOCK = 16 << 20  # never worth asking how much memory is free
_LARGE_BLOCK = 256 << 20  # a larger one is no faster
_HEADROOM = 16 << 20  # labels, buffers and the allocator's slack
_SCRATCH_A_POSITION = 1500  # the kernel's own arrays, on each thread
_MOST_SCRATCH = 64 << 20
_LEAST_ROWS = 16

# A limit is on the whole process, so limited work takes turns.
_turn = [threading.RLock()]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _turn.append(threading.RLock()))


def write_matrix(
    arena: Any,
    path: StrPath,
    *,
    attacker: Any = None,
    target: Any = None,
    rules: Any = None,
    rows: Any = None,
    columns: Any = None,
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

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     near = write_matrix(arenalos.load("factory"), f"{folder}/near.npz", max_range=6)
    >>> near.encoding, near.pair("0610@8", "0512@4").visible
    ('sparse-bytes', True)
    """
    form, limit = checked_form(visibility_only, max_range), checked_limit(max_memory)
    check_name(path, ".npz")
    check_writable(path)
    keywords = {"attacker": attacker, "target": target, "rules": rules, "threads": threads}
    rows, columns = (list(s) if isinstance(s, Iterator) else s for s in (rows, columns))
    trace = Trace(checked_arena(arena), keywords, form, limit, rows, columns, progress)
    trace.save(path)
    return load_matrix(path)


def position_count(arena: Any) -> int:
    """`len(arena.labels)`, without making them."""
    return len(arena._layout.positions if arena.grid == "hex" else arena.coordinates)


def checked_arena(arena: Any) -> Any:
    """`arena`, if it is one."""
    if getattr(arena, "grid", None) not in ("hex", "table"):
        raise ArenaError(f"expected an arena from arenalos.load, not {arena!r:.80}")
    return arena


def checked_form(visibility_only: object, max_range: Any) -> Form:
    """The caller's options as a form."""
    visibility_only = flag("visibility_only", visibility_only)
    if max_range is None:
        return Form(visibility_only)
    is_number = isinstance(max_range, numbers.Real) and not isinstance(max_range, bool)
    if not is_number or not 0 <= max_range <= 1e6:
        raise ArenaError(f"the range limit must be a number from 0 to 1,000,000, not {max_range!r}")
    return Form(visibility_only, abs(float(max_range)))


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


@dataclasses.dataclass(frozen=True)
class Trace:
    """A matrix still to be traced. `keywords` go to `los_matrix`."""

    arena: Any
    keywords: dict[str, Any]
    form: Form
    limit: int | None = None
    rows: Any = None
    columns: Any = None
    progress: Progress | None = None

    def save(self, path: StrPath, *, redone: bool = False) -> None:
        """Trace it into a saved matrix. See `write_npz` for `redone`."""
        if self.rows is None and self.columns is None:
            require_room(path, (position_count(self.arena),) * 2, self.form)
        with self.begun() as (source, blocks):
            write_npz(path, source, self.form, blocks, redone=redone)

    @contextlib.contextmanager
    def begun(self) -> Iterator[tuple[Provenance, Iterator[Store]]]:
        """What the matrix is of, and its blocks in order. Drop each before taking the next."""
        with contextlib.nullcontext() if self.limit is None else _turn[-1]:
            yield self._begin()

    def _begin(self) -> tuple[Provenance, Iterator[Store]]:
        positions = position_count(self.arena)
        whole = self.rows is None and self.columns is None
        plain = self.form.max_range is None and self.limit is None
        if whole and plain and positions**2 <= self._usual_block(positions**2):
            los = self._trace(None, None, self.progress)
            return los._provenance, iter([self._encoded(los)])

        # One column and a few rows check the input, name the positions and load the kernel.
        labels = self.arena.labels if self.rows is None else self._trace(self.rows, [0]).rows
        rows = range(positions) if self.rows is None else self.rows
        if isinstance(rows, np.ndarray):
            rows = rows.nonzero()[0] if rows.dtype == bool else np.atleast_1d(rows)
        elif not isinstance(rows, list | tuple | range):
            rows = labels
        source = self._trace(rows[:_LEAST_ROWS], self.columns)._provenance
        source = dataclasses.replace(source, rows=labels)
        size, threads = self._budget(source)
        keywords = self.keywords | {"threads": threads}
        if self.form.max_range is None:
            fitted = dataclasses.replace(self, keywords=keywords)
            return source, fitted._blocks(rows, max(1, size // max(1, len(source.columns))))
        places = self._indices(self.rows, labels), self._indices(self.columns, source.columns)
        return source, trace_nearby(self.arena, keywords, self.form, *places, size, self.progress)

    def _trace(self, rows: Any, columns: Any, progress: Progress | None = None) -> Matrix:
        return arenalos.los_matrix(
            self.arena, rows=rows, columns=columns, progress=progress, **self.keywords
        )

    def _encoded(self, los: Matrix) -> Store:
        return Bits.of(los.cells) if self.form.visibility_only else Bytes(los.cells, los.shape)

    def _indices(self, given: Any, labels: tuple[str, ...]) -> Any:
        if given is None:
            return np.arange(len(labels))
        return np.array([self.arena.index(label) for label in labels], np.intp)

    def _blocks(self, rows: Any, most: int) -> Iterator[Store]:
        total = len(rows)
        step = math.ceil(total / math.ceil(total / most)) if total else 1
        for start in range(0, total, step):
            block = rows[start : start + step]

            def report(done: int, of: int, start: int = start, length: int = len(block)) -> None:
                if self.progress is not None:
                    self.progress(start + length * done // of, total)

            yield self._encoded(self._trace(block, self.columns, report))

    def _usual_block(self, wanted: int) -> int:
        if wanted <= _SMALL_BLOCK:
            return _SMALL_BLOCK
        share = memory.available() // (4 * thread_count(None))  # every core may be doing this
        return min(max(share, _SMALL_BLOCK), _LARGE_BLOCK)

    def _budget(self, source: Provenance) -> tuple[int, int]:
        """The bytes of cells to hold at once, and the threads that there is room for."""
        height, width = len(source.rows), len(source.columns)
        threads = thread_count(self.keywords["threads"])
        if self.limit is None:
            return self._usual_block(height * width), threads
        held = memory.resident() + _HEADROOM + 100 * (height + width)
        scratch = min(_SCRATCH_A_POSITION * position_count(self.arena), _MOST_SCRATCH)
        least_block = max(1 << 20, _LEAST_ROWS * width)
        require_limit(self.limit, held + scratch + 2 * least_block)
        threads = max(1, min(threads, (self.limit - held) // (2 * scratch + 1)))
        # Half of what is left, as a block may be copied once while it is sorted or encoded.
        room = min(self.limit - held - threads * scratch, memory.available())
        return min(room // 2, _LARGE_BLOCK), threads
