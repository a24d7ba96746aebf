"""A matrix's visible pairs, for other programs."""

import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.arrays import starts_of
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._core.matrix.encodings import Form, Store
from arenalos._core.matrix.layers import LAYERS, unpack
from arenalos._core.matrix.provenance import Provenance

NO_ROOM = "no room"
"""What a list of pairs has at the other end from a place where a model does not fit."""


def sparse_layer(store: Store, source: Provenance, layer: str) -> Any:
    """A SciPy `csr_array` with an entry for each visible pair, even where the layer is 0."""
    from scipy.sparse import csr_array

    total = store.visible_pairs()
    index = np.dtype(np.int32 if total < 1 << 31 else np.int64)
    what = f"a sparse matrix of {total:,} visible pairs"
    memory.require(total * (index.itemsize + 1), what, "Limit the range, or the rows")
    values, columns = np.empty(total, LAYERS[layer]), np.empty(total, index)
    counts = np.empty(store.shape[0], np.int64)
    at = 0
    for start, stop in store.spans():
        entries = store.entries(start, stop)
        here = slice(at, at := at + len(entries.cells))
        counts[start:stop], columns[here] = entries.counts, entries.columns
        rows = np.arange(start, stop).repeat(entries.counts) if layer == "hindrance" else None
        values[here] = unpack(layer, entries.cells, source, rows, entries.columns)
    return csr_array((values, columns, starts_of(counts).astype(index)), shape=store.shape)


def save_sparse(path: StrPath, sparse: Any, source: Provenance) -> None:
    """Write a file for `scipy.sparse.load_npz`, with the positions that have no room beside it."""
    from scipy.sparse import save_npz

    save_npz(buffer := io.BytesIO(), sparse)
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, flags in source.absences().items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, flags)
    with write_atomically(path) as file:
        file.write(buffer.getbuffer())


def write_csv(path: StrPath, source: Provenance, form: Form, blocks: Iterable[Store]) -> None:
    """Write one line for each visible pair, from blocks of rows that arrive in order."""
    check_name(path, ".csv")
    layers = [] if form.visibility_only else ["cover", "hindrance", "modifier"]
    attackers = enumerate(map(_quoted, source.rows))
    targets = np.array([_quoted(label) for label in source.columns], object)
    numbers = np.array([f",{number}" for number in range(256)], object)
    with write_atomically(path) as file:
        file.write(f"{','.join(['attacker', 'target', *layers])}\n".encode())
        for block in blocks:
            for columns, cells in _each_row(block):
                fields = np.empty((len(columns), 3 + len(layers)), object)
                row, attacker = next(attackers)
                fields[:, 0], fields[:, 1] = f"{attacker},", targets[columns]
                for place, layer in enumerate(layers, 2):
                    values = unpack(layer, cells, source, row, columns)
                    fields[:, place] = numbers[values.view(np.uint8)]
                fields[:, -1] = "\n"
                file.write("".join(fields.ravel().tolist()).encode())
            del block
        file.writelines(_no_room_lines(source, ",0" * len(layers) + "\n"))


def places_without_room(source: Provenance) -> Iterator[tuple[str, str, list[str]]]:
    """For each end of a shot whose model has no room somewhere: it, the other end, and the labels.

    A list of the visible pairs must name those places, or they would read as unseen.
    """
    if source.absent_rows is not None:
        yield "attacker", "target", [*itertools.compress(source.rows, source.absent_rows)]
    if source.absent_columns is not None:
        yield "target", "attacker", [*itertools.compress(source.columns, source.absent_columns)]


def _no_room_lines(source: Provenance, ending: str) -> Iterator[bytes]:
    for end, _, labels in places_without_room(source):
        for label in labels:
            ends = (label, NO_ROOM) if end == "attacker" else (NO_ROOM, label)
            yield (",".join(map(_quoted, ends)) + ending).encode()


def _each_row(store: Store) -> Iterator[tuple[NDArray[Any], NDArray[np.uint8]]]:
    """The columns and the cells of each row's visible pairs."""
    for span in store.spans():
        counts, columns, cells = store.entries(*span)
        for start, stop in itertools.pairwise(starts_of(counts).tolist()):
            yield columns[start:stop], cells[start:stop]


def _quoted(label: str) -> str:
    """A label as a CSV field, which a spreadsheet will not run as a formula.

    Nor will it read one as a number and drop its leading zero, since every label has an `@`.
    """
    guard = "'" if label.startswith(("=", "+", "-", "@", "\t", "\r")) else ""
    return '"' + guard + label.replace('"', '""') + '"'
