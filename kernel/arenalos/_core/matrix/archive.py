"""Reading an .npz, every byte of it checked before it is used.

Nothing is memory-mapped: a file that is written over in place would change a mapping after its
check, or end the process with a bus error. What is read is a private copy, and is compared with a
checksum that was taken when the file was opened.
"""

from __future__ import annotations

import io
import math
import os
import struct
import sys
import threading
import weakref
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._base.files import failure

SIGNATURE = b"PK\3\4"
SMALL_FILE = 2 << 20
"""The size under which a file is read at once. A larger one stays open, which uses up one of the
few files that a process may have open."""
LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, length of the name, length of the extras
_NPY_PREFIX = 10  # the bytes of an .npy file up to the end of its header's length


class Archive:
    """The arrays of an .npz, read-only. A large file stays open until this is dropped.

    Attributes:
        content: The whole file if it is small, or was given in place of reading `path`.
        members: The directory, by each array's name.
    """

    def __init__(self, path: Path, content: bytes | None = None, small: int = SMALL_FILE) -> None:
        self.path, self.content = path, content
        self._file: _OpenFile | None = None
        try:
            if content is None:
                file = _OpenFile(path)
                if file.size < small:
                    self.content = file.read_at(0, file.size)
                else:
                    self._file = file
            start = self.read_at(0, len(SIGNATURE))
        except OSError as error:
            raise failure(path, "read", error) from None
        if start != SIGNATURE:
            what = "is not a saved matrix" if start else "is empty"
            raise ArenaError(f"{path}: {what}. `arenalos matrix ARENA -o FILE` makes one")
        with self.parsing("its table of contents"):
            self._zip = zipfile.ZipFile(self._file or io.BytesIO(self.content or b""))
        self.members = {each.filename.removesuffix(".npy"): each for each in self._zip.filelist}

    def damaged(self, cause: str) -> ArenaError:
        """The error to raise when this file is found to be damaged."""
        if self._file is not None and self._file.has_changed():
            return ArenaError(f"{self.path}: was written over while it was open. Open it again")
        return ArenaError(f"{self.path}: is damaged: {cause}. Compute it again")

    def parsing(self, what: str) -> _Parsing:
        """A context in which any error is reported as damage to `what`.

        The parsers of ZIP, NPY and JSON raise all manner of errors on arbitrary bytes.
        """
        return _Parsing(self, what)

    def read_at(self, start: int, size: int) -> bytes:
        """Some of the file's bytes, unchecked. There are fewer if it ends sooner."""
        if self._file is not None:
            return self._file.read_at(start, size)
        return (self.content or b"")[start : start + size]

    def array(self, name: str, dtype: Any, shape: tuple[int | None, ...]) -> NDArray[Any]:
        """A member that must have this type (`str` for any text) and shape (None for any side)."""
        with self.parsing(f"`{name}`"):
            content = self._zip.read(self.members[name])
            start, found, sides = self._header(name, content, dtype, shape)
            return np.frombuffer(content, found, math.prod(sides), start).reshape(sides)

    def offset(self, name: str, dtype: Any, shape: tuple[int, ...]) -> int:
        """Where the data of an uncompressed member of this type and shape begins in the file."""
        with self.parsing(f"`{name}`"):
            member = self.members[name]
            if member.compress_type != zipfile.ZIP_STORED:
                raise ArenaError(
                    f"{self.path}: is compressed, and a matrix of format 1 never is. "
                    "Write it with numpy.savez, or compute it again"
                )
            _, *lengths = LOCAL_HEADER.unpack(self.read_at(member.header_offset, LOCAL_HEADER.size))
            start = member.header_offset + LOCAL_HEADER.size + sum(lengths)
            header = self.read_at(start, _header_size(self.read_at(start, _NPY_PREFIX)))
            return start + self._header(name, header, dtype, shape)[0]

    def stamp(self) -> int:
        """What tells one content of a file from another, without reading it."""
        return zlib.crc32(np.array([member.CRC for member in self.members.values()], "<u4").data)

    def _header(
        self, name: str, content: bytes, dtype: Any, shape: tuple[int | None, ...]
    ) -> tuple[int, np.dtype[Any], tuple[int, ...]]:
        """The size of an .npy header, and its type and shape, which must be those expected."""
        size = _header_size(content)
        npy.read_magic(header := io.BytesIO(content[:size]))
        sides, fortran, found = npy.read_array_header_1_0(header)
        fits = found.kind == "U" if dtype is str else found == dtype
        if (
            fortran
            or not fits
            or any(a not in (b, None) for a, b in zip(shape, sides, strict=True))
        ):
            raise self.damaged(f"`{name}` has the wrong type or shape")
        return size, found, sides


def _header_size(content: bytes) -> int:
    return _NPY_PREFIX + int.from_bytes(content[_NPY_PREFIX - 2 : _NPY_PREFIX], "little")


class _Parsing:
    """The context manager of `Archive.parsing`.

    With `contextlib.contextmanager`, the error and the generator would form a reference cycle. That
    would keep the file open, and on Windows it could not be replaced.
    """

    def __init__(self, archive: Archive, what: str) -> None:
        self._archive, self._what = archive, what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, ArenaError | MemoryError):
            raise self._archive.damaged(f"{self._what} is missing, cut short or garbled") from None


class _OpenFile(io.RawIOBase):
    """A file that keeps its own position: forked processes share the one that the system keeps."""

    def __init__(self, path: Path) -> None:
        self._raw = io.FileIO(path)
        weakref.finalize(self, self._raw.close)
        self._position, self._lock = 0, threading.Lock()
        self.size, self._written = self._state()

    def read_at(self, start: int, size: int) -> bytes:
        if sys.platform == "win32":  # which has neither `pread` nor `fork`
            with self._lock:
                self._raw.seek(start)
                return self._raw.read(size)
        return os.pread(self._raw.fileno(), size, start)

    def has_changed(self) -> bool:
        return self._state() != (self.size, self._written)

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self._raw.fileno())
        return status.st_size, status.st_mtime_ns

    def read(self, size: int = -1, /) -> bytes:
        left = max(0, self.size - self._position)
        data = self.read_at(self._position, left if size < 0 else min(size, left))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def seekable(self) -> bool:
        return True
