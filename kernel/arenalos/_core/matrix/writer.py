"""Writing a saved matrix, from blocks of rows. docs/matrices.md describes the formats."""

import io
import json
from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.files import StrPath, check_name, require_disk, write_atomically
from arenalos._core.matrix import format1, format2
from arenalos._core.matrix.archive import SMALL_FILE
from arenalos._core.matrix.encodings import Encoded, Form
from arenalos._core.matrix.members import AlignedWriter, DeflatingWriter
from arenalos._core.matrix.provenance import Provenance


class Shelving(NamedTuple):
    """How a library's file differs from any other: its format, and the version of its answers."""

    is_compressed: bool
    results_version: int


def require_room(path: StrPath, shape: tuple[int, int], form: Form) -> None:
    """Refuse an uncompressed matrix that the disk cannot hold. A sparse one's size is not known."""
    size = shape[0] * form.row_bytes(shape[1])
    if form.max_range is None and size > SMALL_FILE:
        require_disk(path, size, "Make room, keep visibility alone, or limit the range")


def is_small(shape: tuple[int, int], form: Form) -> bool:
    """Whether a matrix is sure to make a small file, in either format."""
    height, width = shape
    cell_bytes = form.row_bytes(width) if form.max_range is None else 3 * width
    return height * cell_bytes + 200 * (height + width) < SMALL_FILE * 0.9


def write_npz(
    path: StrPath,
    source: Provenance,
    form: Form,
    blocks: Iterable[Encoded],
    shelving: Shelving | None = None,
) -> None:
    """Write a matrix whose rows arrive in order, in blocks of `form`, holding one at a time.

    A library's file that `is_small` is not flushed to the disk, which would take longer than all
    the rest. That is safe because a rerun reads such a file whole, and so notices a power cut.
    """
    check_name(path, ".npz")
    shape = len(source.rows), len(source.columns)
    if not (shelving and shelving.is_compressed):
        require_room(path, shape, form)
    small = is_small(shape, form)
    with write_atomically(path, durable=not (small and shelving)) as file:
        if small:  # a zip file is written with many seeks
            write_members(buffer := io.BytesIO(), source, form, blocks, shelving)
            file.write(buffer.getbuffer())
        else:
            write_members(file, source, form, blocks, shelving)


def write_members(
    file: BinaryIO,
    source: Provenance,
    form: Form,
    blocks: Iterable[Encoded],
    shelving: Shelving | None,
) -> None:
    """The content of a saved matrix, into `file`."""
    shape = len(source.rows), len(source.columns)
    about = source.about() | {"shape": shape, "max_range": form.max_range}
    if absences := source.absences():  # listed, or one with a damaged name would not be missed
        about["absences"] = [*absences]
    hindrance = None if form.visibility_only else source.hindrance
    if hindrance is not None:
        about["hindrance"] = True
    if shelving:
        about["results_version"] = shelving.results_version
    compress = bool(shelving and shelving.is_compressed)
    # A range limit may drop few pairs, and its edge costs bytes of its own. So deflate harder.
    is_limited = form.max_range is not None
    with DeflatingWriter(file, is_limited) if compress else AlignedWriter(file) as archive:
        archive.put("format", np.array(2 if compress else 1, "<i8"))
        archive.put("encoding", _text(form.encoding))
        archive.put("about", _text(json.dumps(about)))
        rows = _text(source.rows)
        archive.put("rows", rows)
        archive.put("columns", rows if source.columns is source.rows else _text(source.columns))
        archive.put("target_modifier", np.asarray(source.target_modifier, np.uint8))
        archive.put("cover_modifier", np.asarray(source.cover_modifier, np.uint8))
        for name, flags in source.absences().items():
            archive.put(name, flags)
        if hindrance is not None:
            archive.put("hindrance", np.ascontiguousarray(hindrance))
        if isinstance(archive, DeflatingWriter):
            format2.write_cells(archive, shape, form, blocks)
        else:
            format1.write_cells(archive, shape, form, blocks)


def _text(value: str | Sequence[str]) -> NDArray[np.str_]:
    return np.asarray(value, "<U")
