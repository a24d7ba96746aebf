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
        self, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], pieces: Iterable[Any]
    ) -> None:
        """Add an array whose bytes arrive in pieces."""
        member = zipfile.ZipInfo(f"{name}.npy")
        before = LOCAL_HEADER.size + len(member.filename) + _PADDING.size + _ZIP64_EXTRA
        padding = -(self.start_dir + before) % _ALIGNMENT
        member.extra = _PADDING.pack(_PADDING_ID, 2 + padding, _ALIGNMENT) + bytes(padding)
        with self.open(member, "w", force_zip64=True) as file:
            file.write(_header(dtype, shape))
            for piece in pieces:
                file.write(flat_bytes(piece))
                del piece  # before the next is made

    def stream_uncounted(self, name: str, dtype: np.dtype[Any], pieces: Iterable[Any]) -> None:
        """Add a flat array whose length is not known until its last piece has come.

        The length stands before the data, so it is put right afterwards: NumPy leaves room in a
        header for that. A CRC is linear, so the member's is put right without reading it back.
        """
        self.stream(name, dtype, (0,), pieces)
        member, old = self.getinfo(f"{name}.npy"), _header(dtype, (0,))
        size = member.file_size - len(old)
        new = _header(dtype, (size // dtype.itemsize,))
        member.CRC ^= isal_zlib.crc32_combine(zlib.crc32(old) ^ zlib.crc32(new), 0, size)
        assert self.fp is not None and len(new) == len(old)
        self.fp.seek(member.header_offset)
        self.fp.write(member.FileHeader(zip64=True) + new)
        self.fp.seek(self.start_dir)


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
