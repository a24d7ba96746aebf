"""Writing the members of an .npz: aligned so that they can be memory-mapped, or deflated."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from isal import isal_zlib
from numpy.lib import format as npy
from numpy.typing import NDArray

from arenalos._core.matrix.archive import LOCAL_HEADER

_ALIGNMENT = 64
_ZIP64_EXTRA = 20
_PADDING = struct.Struct("<HHH")  # the extra field that Android's zipalign writes
_PADDING_ID = 0xD935


class AlignedWriter(zipfile.ZipFile):
    """Writes uncompressed arrays, each aligned. The same arrays always give the same bytes."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "w")

    def put(self, name: str, array: NDArray[Any]) -> None:
        """Add an array."""
        self.stream(name, array.dtype, array.shape, [array])

    def stream(
        self, name: str, dtype: np.dtype[Any], shape: tuple[int, ...] | None, pieces: Iterable[Any]
    ) -> None:
        """Add an array whose bytes arrive in pieces. With no `shape` it is flat, of any length.

        The member is begun as an empty one, its bytes go straight to the file, and its headers are
        put right afterwards: NumPy leaves room in its own for any length. Writing through zipfile
        would need that length first, and its CRC takes seven times as long as ISA-L's.
        """
        member, header = (
            zipfile.ZipInfo(f"{name}.npy"),
            _header(dtype, (0,) if shape is None else shape),
        )
        before = LOCAL_HEADER.size + len(member.filename) + _PADDING.size + _ZIP64_EXTRA
        padding = -(self.start_dir + before) % _ALIGNMENT
        member.extra = _PADDING.pack(_PADDING_ID, 2 + padding, _ALIGNMENT) + bytes(padding)
        self.open(member, "w", force_zip64=True).close()
        assert self.fp is not None
        start, size, crc = self.start_dir, 0, 0
        self.fp.seek(start + len(header))
        for piece in map(flat_bytes, pieces):
            size, crc = size + self.fp.write(piece), isal_zlib.crc32(piece, crc)
            del piece  # before the next is made
        header = _header(dtype, (size // dtype.itemsize,) if shape is None else shape)
        member.CRC = isal_zlib.crc32_combine(zlib.crc32(header), crc, size)
        member.file_size = member.compress_size = len(header) + size
        self.fp.seek(member.header_offset)
        self.fp.write(member.FileHeader(zip64=True) + header)
        self.start_dir = self.fp.seek(start + member.file_size)


class DeflatingWriter(zipfile.ZipFile):
    """Writes deflated arrays: quickly, or if `is_thorough` a quarter smaller and far slower."""

    def __init__(self, file: BinaryIO, is_thorough: bool) -> None:
        super().__init__(file, "w", zipfile.ZIP_DEFLATED)
        self._is_thorough = is_thorough

    def put(self, name: str, array: NDArray[Any]) -> None:
        """Add an array."""
        with self.open(f"{name}.npy", "w") as file:
            if not self._is_thorough:
                # zlib at its quickest takes longer than tracing, and ISA-L a quarter of that.
                # zipfile has no public way to choose. If it ignored this, it would only be slower.
                vars(file)["_compressor"] = isal_zlib.compressobj(1, zlib.DEFLATED, -zlib.MAX_WBITS)
            file.write(_header(array.dtype, array.shape))
            file.write(flat_bytes(array))


def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """An array's .npy header, whose length is a multiple of 64."""
    fields = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def flat_bytes(array: NDArray[Any]) -> memoryview:
    """An array's bytes in C order, without a copy if it is contiguous."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
