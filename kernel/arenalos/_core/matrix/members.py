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

from arenalos._base.files import writing_behind
from arenalos._core.matrix.archive import LOCAL_HEADER

CHUNK = 1 << 16  # the bytes that one checksum covers
_ALIGNMENT = 64
_ZIP64_EXTRA = 20
_PADDING = struct.Struct("<HHH")  # the extra field that Android's zipalign writes
_PADDING_ID = 0xD935


class _Writer(zipfile.ZipFile):
    """Writes each member's bytes straight to the file, and puts its header right afterwards.

    Writing through zipfile would take its CRC, which is seven times as slow as ISA-L's, and its
    compressor.
    """

    fp: BinaryIO

    def _begin(self, member: zipfile.ZipInfo, zip64: bool) -> None:
        """Add a member as an empty one."""
        self.open(member, "w", force_zip64=zip64).close()

    def _end(self, member: zipfile.ZipInfo, first_bytes: bytes, zip64: bool) -> None:
        """Write a member's header, now that it has its CRC and sizes, and the bytes after that."""
        self.fp.seek(member.header_offset)
        start = member.header_offset + self.fp.write(member.FileHeader(zip64))
        self.fp.write(first_bytes)
        self.start_dir = self.fp.seek(start + member.compress_size)


class AlignedWriter(_Writer):
    """Writes uncompressed arrays, each aligned. The same arrays always give the same bytes."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "w")

    def put(self, name: str, array: NDArray[Any]) -> None:
        """Add an array."""
        self.stream(name, array.dtype, array.shape, [array])

    def stream(
        self, name: str, dtype: np.dtype[Any], shape: tuple[int, ...] | None, pieces: Iterable[Any]
    ) -> list[int]:
        """Add an array whose bytes arrive in pieces, and return the CRC-32 of each CHUNK of them.

        With no `shape` it is flat, of any length. NumPy's header is written last, and has room for
        any length.
        """
        member = zipfile.ZipInfo(f"{name}.npy")
        header = _header(dtype, (0,) if shape is None else shape)
        before = LOCAL_HEADER.size + len(member.filename) + _PADDING.size + _ZIP64_EXTRA
        padding = -(self.start_dir + before) % _ALIGNMENT
        member.extra = _PADDING.pack(_PADDING_ID, 2 + padding, _ALIGNMENT) + bytes(padding)
        self._begin(member, zip64=True)
        self.fp.seek(self.start_dir + len(header))
        size, checksums = 0, list[int]()
        with writing_behind(self.fp) as write:
            for piece in map(flat_bytes, pieces):
                _extend(checksums, size, piece)
                size += write(piece)
                del piece  # before the next is made
        header = _header(dtype, (size // dtype.itemsize,) if shape is None else shape)
        member.CRC = zlib.crc32(header)
        for start, checksum in zip(range(0, size, CHUNK), checksums, strict=True):
            member.CRC = isal_zlib.crc32_combine(member.CRC, checksum, min(size - start, CHUNK))
        member.file_size = member.compress_size = len(header) + size
        self._end(member, header, zip64=True)
        return checksums


class DeflatingWriter(_Writer):
    """Writes deflated arrays: quickly, or if `is_thorough` a quarter smaller and far slower."""

    def __init__(self, file: BinaryIO, is_thorough: bool) -> None:
        super().__init__(file, "w")
        self._is_thorough = is_thorough

    def put(self, name: str, array: NDArray[Any]) -> None:
        """Add an array."""
        member, data = zipfile.ZipInfo(f"{name}.npy"), flat_bytes(array)
        member.compress_type, header = zipfile.ZIP_DEFLATED, _header(array.dtype, array.shape)
        self._begin(member, zip64=False)
        # zlib at its quickest takes longer than tracing, and ISA-L a quarter of that.
        library: Any = zlib if self._is_thorough else isal_zlib
        deflater = library.compressobj(6 if self._is_thorough else 1, wbits=-zlib.MAX_WBITS)
        packed = deflater.compress(header) + deflater.compress(data) + deflater.flush()
        member.CRC = isal_zlib.crc32(data, zlib.crc32(header))
        member.file_size, member.compress_size = len(header) + len(data), len(packed)
        self._end(member, packed, zip64=False)


def checksums_of(data: memoryview) -> list[int]:
    """The CRC-32 of each CHUNK of some bytes."""
    return [isal_zlib.crc32(data[at : at + CHUNK]) for at in range(0, len(data), CHUNK)]


def _extend(checksums: list[int], done: int, piece: memoryview) -> None:
    """Extend the `checksums` of a stream, of which so many bytes are `done`, by one more piece."""
    if room := -done % CHUNK:
        checksums[-1] = isal_zlib.crc32(piece[:room], checksums[-1])
    checksums += checksums_of(piece[room:])


def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """An array's .npy header, whose length is a multiple of 64."""
    fields = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def flat_bytes(array: NDArray[Any]) -> memoryview:
    """An array's bytes in C order, without a copy if it is contiguous."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
