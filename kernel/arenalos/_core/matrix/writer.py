"""Writing a saved matrix, from blocks of rows. docs/matrices.md describes the format."""

import io
import json
import tempfile
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from arenalos._base.files import StrPath, as_path, check_name, require_disk, write_atomically
from arenalos._core.matrix.archive import MAP_FROM, ArchiveWriter, Checksums, flat_bytes
from arenalos._core.matrix.encodings import Form, Sparse, Store, starts_of
from arenalos._core.matrix.provenance import Provenance

FORMAT = 1

_SPOOL = 1 << 20  # bytes of sparse entries that wait in memory, before a temporary file is used


def require_room(path: StrPath, shape: tuple[int, int], form: Form) -> None:
    """Refuse a matrix that the disk cannot hold. A sparse one's size is not known beforehand."""
    size = shape[0] * form.row_bytes(shape[1])
    if form.max_range is None and size > _SPOOL:
        require_disk(path, size, "Make room, keep visibility alone, or limit the range")


def write_npz(
    path: StrPath,
    source: Provenance,
    form: Form,
    blocks: Iterable[Store],
    *,
    replaceable: bool = False,
) -> None:
    """Write a matrix whose rows arrive in order, in blocks of `form`, holding one at a time.

    Set `replaceable` if the caller traces the matrix again whenever its file will not open. A small
    file is then not flushed to the disk, which would take longer than all the rest. That is safe
    because a small file is checked whole on opening, so a power cut cannot go unnoticed.
    """
    check_name(path, ".npz")
    height, width = len(source.rows), len(source.columns)
    require_room(path, (height, width), form)
    cell_bytes = form.row_bytes(width) if form.max_range is None else 3 * width
    small = height * cell_bytes + 200 * (height + width) < MAP_FROM * 0.9
    with write_atomically(path, durable=not (small and replaceable)) as file:
        if small:  # a zip file is written with many seeks
            _write_members(buffer := io.BytesIO(), path, source, form, blocks)
            file.write(buffer.getbuffer())
        else:
            _write_members(file, path, source, form, blocks)


def _write_members(
    file: BinaryIO, path: StrPath, source: Provenance, form: Form, blocks: Iterable[Store]
) -> None:
    height, width = len(source.rows), len(source.columns)
    about = source.about() | {"shape": [height, width], "max_range": form.max_range}
    checksums = Checksums()
    with ArchiveWriter(file) as archive:
        archive.put("format", np.array(FORMAT, "<i8"))
        archive.put("encoding", _text(form.encoding))
        archive.put("about", _text(json.dumps(about)))
        rows = _text(source.rows)
        archive.put("rows", rows)
        archive.put("columns", rows if source.columns is source.rows else _text(source.columns))
        archive.put("target_modifier", np.asarray(source.target_modifier, np.uint8))
        archive.put("cover_modifier", np.asarray(source.cover_modifier, np.uint8))
        for name, flags in source.absences().items():
            archive.put(name, flags)
        if form.max_range is None:
            pieces = map(lambda block: checksums.add(block.data), blocks)  # noqa: C417 (holds none)
            archive.stream("cells", np.dtype(np.uint8), (height, form.row_bytes(width)), pieces)
        else:
            _write_sparse(archive, path, form.entry_type(width), blocks, checksums)
        archive.put("checksums", np.array(checksums.values, "<u4"))


def _write_sparse(
    archive: ArchiveWriter,
    path: StrPath,
    entry: np.dtype[Any],
    blocks: Iterable[Store],
    checksums: Checksums,
) -> None:
    # An array's length comes before its data, so the entries wait beside the file until counted.
    counts = [np.zeros(0, np.int64)]
    with tempfile.SpooledTemporaryFile(_SPOOL, dir=str(as_path(path).parent)) as spool:
        for block in blocks:
            assert isinstance(block, Sparse)
            if block.data.nbytes > _SPOOL:
                spool.rollover()  # or it would be copied in memory first
            spool.write(flat_bytes(checksums.add(block.data)))
            counts.append(np.diff(block.starts))
            del block
        starts = starts_of(np.concatenate(counts))
        archive.put("starts", starts.astype("<i8"))
        spool.seek(0)
        pieces = (np.frombuffer(piece, np.uint8) for piece in iter(lambda: spool.read(_SPOOL), b""))
        archive.stream("cells", entry, (int(starts[-1]),), pieces)


def _text(value: str | tuple[str, ...]) -> NDArray[np.str_]:
    return np.array(value, "<U")
