"""An .npz whose members are uncompressed and aligned, so that they can be memory-mapped."""

from __future__ import annotations

import io
import math
import mmap
import os
import struct
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._base.files import failure

SIGNATURE = b"PK\3\4"
ALIGNMENT = 64
CHUNK = 1 << 16
"""The bytes that one checksum covers."""
MAP_FROM = 2 << 20
"""The size from which a file is memory-mapped. A smaller one is read at once, since each mapping
uses up one of the few files that a process may have open."""

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, length of the name, length of the extras
_ZIP64_EXTRA = 20
_PADDING = struct.Struct("<HHH")  # the extra field that Android's zipalign writes
_PADDING_ID = 0xD935


class ArchiveWriter(zipfile.ZipFile):
    """Writes arrays into an .npz, each aligned. The same arrays always give the same bytes."""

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
        before = _LOCAL_HEADER.size + len(member.filename) + _PADDING.size + _ZIP64_EXTRA
        padding = -(self.start_dir + before) % ALIGNMENT
        member.extra = _PADDING.pack(_PADDING_ID, 2 + padding, ALIGNMENT) + bytes(padding)
        with self.open(member, "w", force_zip64=True) as file:
            file.write(_header(dtype, shape))
            for piece in pieces:
                file.write(flat_bytes(piece))
                del piece  # before the next is made


def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """An array's .npy header, whose length is a multiple of 64."""
    fields = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def _read_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    npy.read_magic(file := io.BytesIO(header))
    return npy.read_array_header_1_0(file)


def flat_bytes(array: NDArray[Any]) -> memoryview:
    """An array's bytes in C order, without a copy if it is contiguous."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


class Checksums:
    """The CRC-32 of each chunk of a stream of arrays."""

    def __init__(self) -> None:
        self.values: list[int] = []
        self._unfilled = 0  # bytes, in the last chunk

    def add(self, array: NDArray[Any]) -> NDArray[Any]:
        """Extend the checksums over the bytes of `array`, and pass it on."""
        rest = flat_bytes(array)
        while rest:
            if not self._unfilled:
                self.values.append(0)
                self._unfilled = CHUNK
            part, rest = rest[: self._unfilled], rest[self._unfilled :]
            self.values[-1] = zlib.crc32(part, self.values[-1])
            self._unfilled -= len(part)
        return array


class Archive:
    """Read-only views of a file's arrays. A mapped file stays open until all are dropped."""

    def __init__(self, path: Path, map_from: int = MAP_FROM) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self.mapped = os.fstat(file.fileno()).st_size >= map_from
                self._bytes = memoryview(
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                    if self.mapped
                    else file.read(map_from)
                )
                if bytes(self._bytes[:4]) != SIGNATURE:
                    what = "is not a saved matrix" if self._bytes else "is empty"
                    raise ArenaError(f"{path}: {what}. `arenalos matrix ARENA -o FILE` makes one")
                directory = file if self.mapped else io.BytesIO(self._bytes)
                with self.parsing("its table of contents"), zipfile.ZipFile(directory) as contents:
                    self.members = {m.filename.removesuffix(".npy"): m for m in contents.filelist}
        except OSError as error:
            raise failure(path, "read", error) from None

    def damaged(self, cause: str) -> ArenaError:
        """The error to raise when this file is found to be damaged."""
        return ArenaError(f"{self.path}: is damaged: {cause}. Compute it again")

    def parsing(self, what: str) -> _Parsing:
        """A context in which any error is reported as damage to `what`.

        The parsers of ZIP, NPY and JSON raise all manner of errors on arbitrary bytes.
        """
        return _Parsing(self, what)

    def member(self, name: str, *, check: bool = True) -> memoryview:
        """A member's bytes, compared with the archive's own checksum if `check` is set."""
        with self.parsing(f"`{name}`"):
            member = self.members[name]
            if member.compress_type != zipfile.ZIP_STORED:
                raise ArenaError(
                    f"{self.path}: is compressed, and a saved matrix never is. "
                    "Write it with numpy.savez, or compute it again"
                )
            _, *lengths = _LOCAL_HEADER.unpack_from(self._bytes, member.header_offset)
            start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        content = self._bytes[start : start + member.file_size]
        if check and zlib.crc32(content) != member.CRC:
            raise self.damaged(f"`{name}` does not match its checksum")
        return content

    def array(
        self, name: str, dtype: Any, shape: tuple[int, ...], *, check: bool = True
    ) -> NDArray[Any]:
        """A member that must have this type (`str` for any text) and shape."""
        content = self.member(name, check=check)
        with self.parsing(f"`{name}`"):
            start = 10 + int.from_bytes(content[8:10], "little")
            found_shape, fortran, found = _read_header(bytes(content[:start]))
            fits = found.kind == "U" if dtype is str else found == dtype
            if not fits or fortran or found_shape != shape:
                raise self.damaged(f"`{name}` has the wrong type or shape")
            return np.frombuffer(content[start:], found, math.prod(shape)).reshape(shape)


class _Parsing:
    """The context manager of `Archive.parsing`.

    With `contextlib.contextmanager`, the error and the generator would form a reference cycle. That
    would keep the file mapped, and on Windows it could not be replaced.
    """

    def __init__(self, archive: Archive, what: str) -> None:
        self._archive, self._what = archive, what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, ArenaError):
            raise self._archive.damaged(f"{self._what} is missing, cut short or garbled") from None


class Guard:
    """Checks each chunk of a mapped array against its checksum, just before it is first read.

    A chunk's flag is only ever set, after its check, so racing threads at worst check it twice.
    """

    def __init__(self, archive: Archive, array: NDArray[Any], sums: NDArray[np.uint32]) -> None:
        self._archive = archive
        self._bytes = flat_bytes(array)
        self._sums = sums
        self._verified = bytearray(len(sums))

    def __call__(self, start: int, stop: int) -> None:
        chunk, end = start // CHUNK, -(-stop // CHUNK)
        while (chunk := self._verified.find(0, chunk, end)) >= 0:
            if zlib.crc32(self._bytes[chunk * CHUNK : (chunk + 1) * CHUNK]) != self._sums[chunk]:
                raise self._archive.damaged("its cells do not match their checksum")
            self._verified[chunk] = 1
