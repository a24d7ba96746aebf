"""The answer for many pairs, at one byte each."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._base import memory, pages
from arenalos._base.arrays import read_only
from arenalos._base.checks import checked_index, flag
from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError, unknown
from arenalos._base.files import StrPath
from arenalos._base.threads import run_blocks
from arenalos._core.generics import Rules_co, Unit_co
from arenalos._core.matrix.axis import Axis
from arenalos._core.matrix.cell import VISIBLE
from arenalos._core.matrix.encodings import Bytes, Store, recoded
from arenalos._core.matrix.export import sparse_layer, write_csv
from arenalos._core.matrix.layers import LAYERS, Pair, Row, unpack, unpack_pair
from arenalos._core.matrix.provenance import Provenance
from arenalos._core.matrix.replace import replaced
from arenalos._core.matrix.writer import write_npz

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["Matrix", "Provenance", "new_cells", "provenance_of", "require_cells", "store_of"]

_CELLS_A_THREAD = 4 << 20


def require_cells(rows: int, columns: int, advice: str = "") -> None:
    """Refuse a matrix that would not fit in memory."""
    if rows * columns < memory.ALWAYS_FITS:
        return
    advice = advice or (
        "Ask for part of it with rows and columns, or write it to a file in blocks with "
        "`arenalos matrix ARENA --max-memory 1GB -o FILE`"
    )
    memory.require(rows * columns, f"a matrix of {rows:,} by {columns:,} positions", advice)


def new_cells(rows: int, columns: int) -> NDArray[np.uint8]:
    """Uninitialised cells for a matrix. One that would not fit in memory is refused."""
    require_cells(rows, columns)
    return pages.empty((rows, columns), np.uint8)


class Matrix(Generic[Rules_co, Unit_co]):
    """Who sees whom, indexed [attacker position, target position].

    It comes from `los_matrix` or `load_matrix`. Each of `visible`, `cover`, `hindrance` and
    `modifier` is unpacked when first asked for, at one byte a pair; `pair` and `row` read only
    what they need. Cover, hindrance and modifier are 0 where the target is not visible. All the
    arrays are read-only: `replace` makes a matrix with other answers.

    On a table, a large model has no room at some positions. `visible` is then a masked array, in
    which those pairs are neither seen nor unseen.

    >>> import arenalos
    >>> los = arenalos.los_matrix(arenalos.load("factory"), rows=["0610@8"])
    >>> los.rows, los.visible.shape == los.shape
    (('0610@8',), True)
    """

    # How a saved matrix pickles, if its cells are not in memory: as its file.
    _reopen: tuple[Callable[..., Matrix], tuple[Any, ...]] | None = None

    def __init__(
        self,
        cells: NDArray[np.uint8] | Store,
        describe: Provenance | Callable[[], Provenance],
        threads: int = 1,
        absent: tuple[NDArray[np.bool_] | None, NDArray[np.bool_] | None] = (None, None),
    ) -> None:
        # Labels and the fingerprint can cost more than a small matrix, so they wait until asked.
        # A provenance that waits needs its `absent` rows and columns given here too.
        self._store = Bytes(cells, cells.shape) if isinstance(cells, np.ndarray) else cells
        self._describe = describe
        self._threads = threads
        if isinstance(describe, Provenance):
            absent = describe.absent_rows, describe.absent_columns
        self._absences, self._has_absences = absent, absent[0] is not None or absent[1] is not None

    @lazy
    def _provenance(self) -> Provenance:
        return self._describe if isinstance(self._describe, Provenance) else self._describe()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._store.shape

    @lazy
    def _row_labels(self) -> tuple[str, ...]:
        return tuple(self._provenance.rows)

    @lazy
    def _column_labels(self) -> tuple[str, ...]:
        return tuple(self._provenance.columns)

    @property
    def rows(self) -> tuple[str, ...]:
        """The labels of the attacker's positions."""
        return self._row_labels

    @property
    def columns(self) -> tuple[str, ...]:
        """The labels of the target's positions."""
        return self._column_labels

    @property
    def rules(self) -> Rules_co:
        """The `Rules` or `TableRules` that were applied, or `CustomRules` for a user's own."""
        return self._provenance.rules

    @property
    def attacker(self) -> Unit_co:
        """The `Unit` or `Model` that looks."""
        return self._provenance.attacker

    @property
    def target(self) -> Unit_co:
        """The `Unit` or `Model` that is looked at."""
        return self._provenance.target

    @property
    def fingerprint(self) -> str:
        """The `fingerprint` of the arena: equal only if the matrix is that arena's."""
        return self._provenance.fingerprint

    @property
    def encoding(self) -> str:
        """How the cells are held: "bytes", "bits", "sparse-bytes" or "sparse-bits"."""
        return self._store.form.encoding

    @property
    def max_range(self) -> float | None:
        """The range beyond which pairs were not traced, and count as not visible."""
        return self._store.form.max_range

    @lazy
    def cells(self) -> NDArray[np.uint8]:
        """One read-only byte a pair: 0, or 1 + 2 * cover + 4 * count. See docs/matrices.md."""
        if not isinstance(self._store, Bytes):
            self._require_room("cells")
        return read_only(self._store.rows(0, self.shape[0]))

    @lazy
    def visible(self) -> NDArray[np.bool_]:
        """Whether the attacker sees the target. It is masked wherever either has no room."""
        return self._masked(self._visible_flags(), slice(None))

    def _masked(self, visible: NDArray[np.bool_], rows: int | slice) -> NDArray[np.bool_]:
        """The flags of one row or of several, read-only, and masked if the matrix has absences."""
        if not self._has_absences:
            return read_only(visible)
        from arenalos._core.matrix.room import masked

        flags = masked(visible, self._absent[0][rows, None] | self._absent[1])
        read_only(np.ma.getmaskarray(flags))
        return read_only(flags)

    @lazy
    def _absent(self) -> list[NDArray[np.bool_]]:
        """Whether the model has no room, for each row and for each column."""
        return [
            np.zeros(count, np.bool_) if flags is None else flags
            for flags, count in zip(self._absences, self.shape, strict=True)
        ]

    def _visible_flags(self) -> NDArray[np.bool_]:
        if isinstance(self._store, Bytes) and self._store.data.size < _CELLS_A_THREAD:
            return self._store.data.astype(np.bool_)
        self._require_room("visible")
        cells = self._store.rows(0, self.shape[0])
        flags = pages.empty(cells.shape, np.uint8) if isinstance(self._store, Bytes) else cells
        # Most of the time goes on first touching the new memory, which threads can share.
        parts = min(self._threads, 1 + cells.size // _CELLS_A_THREAD)
        edges = [len(cells) * n // parts for n in range(parts + 1)]
        spans = [slice(*edge) for edge in itertools.pairwise(edges)]
        run_blocks(lambda rows: np.bitwise_and(cells[rows], VISIBLE, out=flags[rows]), spans, parts)
        return flags.view(np.bool_)

    @lazy
    def cover(self) -> NDArray[np.bool_]:
        """Whether the target has cover."""
        return self._unpack("cover")

    @lazy
    def hindrance(self) -> NDArray[np.uint8]:
        """The points of woods, smoke and the like between the two. Always 0 on a table."""
        return self._unpack("hindrance")

    @lazy
    def modifier(self) -> NDArray[np.uint8]:
        """The whole to-hit modifier for terrain."""
        return self._unpack("modifier")

    def pair(self, attacker: str | SupportsIndex, target: str | SupportsIndex) -> Pair:
        """The four answers for one pair of labels or indices. No other cell is unpacked.

        >>> import arenalos
        >>> arenalos.los_matrix(arenalos.load("factory")).pair("0610@8", "0512@4").visible
        True
        """
        if isinstance(target, str):
            column = self._column_axis.index(target)
        else:
            column = checked_index("the column", target, self._store.shape[1])
        row = self._row_index(attacker)
        cell = self._store.cell(row, column)
        if self._store.form.visibility_only:
            pair = Pair(bool(cell))
        else:
            pair = unpack_pair(cell, self._provenance, row, column)
        if self._has_absences and (self._absent[0][row] or self._absent[1][column]):
            return dataclasses.replace(pair, placed=False)
        return pair

    def row(self, attacker: str | SupportsIndex) -> Row:
        """The four answers for one attacker, as arrays over the columns.

        >>> import arenalos
        >>> arena = arenalos.load("factory")
        >>> bool(arenalos.los_matrix(arena).row("0610@8").visible[arena.index("0512@4")])
        True
        """
        cells = self._store.row(index := self._row_index(attacker))
        visible = self._masked(cells != 0, index)
        if self._store.form.visibility_only:
            return Row(visible)
        others = (
            read_only(unpack(layer, cells, self._provenance, index)) for layer in list(LAYERS)[1:]
        )
        return Row(visible, *others)

    def replace(
        self,
        *,
        visible: ArrayLike | None = None,
        cover: ArrayLike | None = None,
        hindrance: ArrayLike | None = None,
        modifier: ArrayLike | None = None,
    ) -> Matrix[Any, Unit_co]:
        """A copy with other answers, each an array that broadcasts to the matrix's shape.

        A pair that gains sight starts with no cover and no hindrance. On hexes the modifier follows
        the cover and the hindrance, unless it is given too.

        >>> import arenalos
        >>> arena = arenalos.load("factory")
        >>> los = arenalos.los_matrix(arena)
        >>> near = los.replace(visible=los.visible & (arena.ranges(None, None) <= 1))
        >>> near.pair("0610@8", "0512@4").visible, near.rules.name
        (False, 'two-segment, edited')
        """
        self._require_detail("cover or modifier to keep")
        memory.require(8 * self.shape[0] * self.shape[1], "replacing answers", "Use fewer rows")
        cells, source = replaced(self.cells, self._provenance, visible, cover, hindrance, modifier)
        return Matrix(cells, source, self._threads)

    def save(self, path: StrPath, *, visibility_only: bool = False) -> None:
        """Write an .npz that `load_matrix` or NumPy reads, whole or not at all.

        `visibility_only` keeps one bit a pair. `load_matrix` has an example.
        """
        store = self._store
        bits = flag("visibility_only", visibility_only) or store.form.visibility_only
        form = store.form._replace(visibility_only=bits)
        write_npz(path, self._provenance, form, recoded(store, form))

    def to_sparse(self, layer: str = "visible", *, no_room_as_unseen: bool = False) -> csr_array:
        """One of the four answers as a SciPy `csr_array`, with an entry for each visible pair.

        A sparse array has no mask, so a matrix in which a model has no room somewhere is refused,
        unless those positions may read as unseen.

        >>> import arenalos
        >>> los = arenalos.los_matrix(arenalos.load("factory"))
        >>> los.to_sparse("modifier").nnz == int(los.visible.sum())
        True
        """
        if not isinstance(layer, str) or layer not in LAYERS:
            raise unknown("layer", layer, LAYERS)
        if layer != "visible":
            self._require_detail(layer)
        if not flag("no_room_as_unseen", no_room_as_unseen) and self._has_absences:
            raise ArenaError(
                "a model has no room at some of these positions, and a sparse array would show "
                "them as unseen. Choose the rows and columns with tabletop.fits, or pass "
                "no_room_as_unseen=True"
            )
        return sparse_layer(self._store, self._provenance, layer)

    def to_csv(self, path: StrPath) -> None:
        """Write a line for each visible pair: attacker, target, cover, hindrance, modifier.

        A position at which a model does not fit gets one line, with "no room" as its other end.

        >>> import arenalos, pathlib, tempfile
        >>> los = arenalos.los_matrix(arenalos.load("factory"), rows=["0610@8"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     los.to_csv(f"{folder}/seen.csv")
        ...     pathlib.Path(folder, "seen.csv").read_text().splitlines()[0]
        'attacker,target,cover,hindrance,modifier'
        """
        write_csv(path, self._provenance, self._store.form, [self._store])

    def __repr__(self) -> str:
        (rows, columns), source = self.shape, self._provenance
        return f"<Matrix of {source.arena!r}, {rows} by {columns}, {source.rules.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen or (Matrix, (self._store, self._provenance))

    @lazy
    def _row_axis(self) -> Axis:
        return Axis(self.rows, "row")

    @lazy
    def _column_axis(self) -> Axis:
        return Axis(self.columns, "column")

    def _row_index(self, attacker: str | SupportsIndex) -> int:
        if isinstance(attacker, str):
            return self._row_axis.index(attacker)
        return checked_index("the row", attacker, self._store.shape[0])

    def _unpack(self, layer: str) -> NDArray[Any]:
        self._require_detail(layer)
        self._require_room(layer)
        values = pages.empty(self.shape, LAYERS[layer])
        for start, stop in self._store.spans():
            rows = slice(start, stop)
            values[rows] = unpack(layer, self._store.rows(start, stop), self._provenance, rows)
        return read_only(values)

    def _require_detail(self, layer: str) -> None:
        if self._store.form.visibility_only:
            raise ArenaError(
                f"this matrix holds visibility alone, so it has no {layer}. "
                "Compute it again without that option"
            )

    def _require_room(self, layer: str) -> None:
        rows, columns = self.shape
        advice = "Read it in parts with .pair() or .row(), or use .to_sparse()"
        memory.require(rows * columns, f"unpacking .{layer} for the whole matrix", advice)


def provenance_of(matrix: Matrix) -> Provenance:
    """What `matrix` was computed from. This is for the package: users have its properties."""
    return matrix._provenance


def store_of(matrix: Matrix) -> Store:
    """The cells of `matrix`, in the encoding that it holds them in."""
    return matrix._store
