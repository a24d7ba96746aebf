"""Reading text files, and writing files whole or not at all.

A file is written under a temporary name in its own folder, and renamed when it is complete. The
temporary file is locked meanwhile, which tells it from one that a killed process left behind.
"""

import contextlib
import glob
import io
import os
import re
import shutil
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from arenalos._base.errors import ArenaError
from arenalos._base.memory import spell_bytes

StrPath = str | os.PathLike[str]
"""A path or a name, as text or as a `pathlib.Path`."""

MAX_TEXT_BYTES = 128 << 20
_LARGE_PIECE = 2 << 20  # bytes
_TEMPORARY_NAME = re.compile(r"\..*\.[0-9a-f]{12}\.part", re.DOTALL)
_STEM = 40  # the letters of a file's name that its temporary file keeps
_KINDS = {
    ".board": "an arena",
    ".toml": "an arena",
    ".npz": "a saved matrix",
    ".csv": "a CSV file",
    ".json": "a JSON file",
    ".parquet": "a Parquet file",
    ".npy": "a single NumPy array",
    ".png": "a picture",
    ".svg": "a picture",
}
_temporaries: set[Path] = set()  # the files that this process is writing
_abandoned = threading.Event()


def as_path(path: object) -> Path:
    """`path` as a Path, with `~` as the home folder. What cannot name a file is refused."""
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    with contextlib.suppress(UnicodeError):
        if isinstance(text, str) and text and b"\0" not in os.fsencode(text):
            return Path(os.path.expanduser(text))  # noqa: PTH111 (never raises)
    raise ArenaError(f"expected the path of a file or folder, not {path!r}")


def is_folder(path: StrPath) -> bool:
    """Whether `path` is a folder. Unlike `Path.is_dir`, it does not raise for too long a name."""
    return os.path.isdir(as_path(path))  # noqa: PTH112


def check_name(path: StrPath, suffix: str) -> None:
    """Refuse an output named as another kind of file than `suffix`, lest it replace an input."""
    given = as_path(path).suffix.lower()
    if given != suffix and given in _KINDS:
        raise ArenaError(f"{path}: is named as {_KINDS[given]} is. End the name in {suffix}")


def failure(path: StrPath, verb: str, error: OSError) -> ArenaError:
    """The error for a file that cannot be "read" or "written"."""
    return ArenaError(f"{path}: cannot be {verb}: {error.strerror or error}")


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with `\\n` line ends.

    A byte that is not UTF-8 becomes a lone surrogate. So it does no harm in a comment, and a reader
    can tell it from a real character in a value.
    """
    data = bytearray()
    try:
        with path.open("rb") as file:
            while len(data) <= MAX_TEXT_BYTES and (more := file.read(1 << 16)):
                data += more
    except OSError as error:
        raise failure(path, "read", error) from None
    if len(data) > MAX_TEXT_BYTES:
        raise ArenaError(f"{path}: is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise ArenaError(f"{path}: is not a text file in UTF-8. If it is text, save it as UTF-8")
    if not text or text.isspace():
        raise ArenaError(f"{path}: is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextlib.contextmanager
def write_atomically(path: StrPath, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has ended well.

    A file that was there keeps its permissions, and a symbolic link keeps pointing to it.
    Unless `durable`, it does not wait for the disk, so a power cut may yet damage it.
    """
    with _temporary_file(path) as (file, temporary, final):
        yield file
        file.flush()
        if durable:
            os.fsync(file.fileno())
        else:
            os.close(os.dup(file.fileno()))  # a network disk reports that it is full on a close
        if sys.platform == "win32":
            file.close()  # elsewhere the lock must last until the file has its name
        temporary.replace(final)


@contextlib.contextmanager
def writing_behind(file: BinaryIO) -> Iterator[Callable[[memoryview], int]]:
    """A `file.write` for a run of pieces. The disk takes large ones while the next are being made.

    Otherwise it would start only when the file is flushed. A thread waits for it, and does nothing
    else. Its error is raised here, since the system reports one only once.
    """
    failures: list[OSError] = []
    waiter, start = None, file.tell()

    def flush() -> None:
        try:
            os.fsync(file.fileno())
        except io.UnsupportedOperation:
            pass  # a file in memory
        except OSError as error:
            failures.append(error)

    def write(piece: memoryview) -> int:
        nonlocal waiter
        is_long, size = file.tell() - start >= _LARGE_PIECE, file.write(piece)
        if is_long and not (waiter and waiter.is_alive()):
            waiter = threading.Thread(target=flush, daemon=True)
            waiter.start()
        return size

    try:
        yield write
    finally:
        if waiter:
            waiter.join()
    if failures:
        raise failures[0]


def check_writable(path: StrPath, *, inputs: Iterable[StrPath] = ()) -> None:
    """Raise now what writing `path` would raise after long work. It may not be one of `inputs`.

    Temporary files of it that killed runs left are removed, as they may be what fills the disk.
    """
    for source in inputs:
        with contextlib.suppress(OSError):
            if as_path(path).samefile(os.path.expanduser(source)):  # noqa: PTH111
                raise ArenaError(f"{path}: is the input, which would be lost. Choose another name")
    with _temporary_file(path) as (_, temporary, final):
        remove_stale_temporaries(temporary.parent, final.name[:_STEM])


def require_disk(path: StrPath, size: int, advice: str) -> None:
    """Raise unless the disk that will hold the file `path` has `size` bytes free."""
    with contextlib.suppress(OSError):
        free = shutil.disk_usage(as_path(path).resolve().parent).free
        if size > free:
            needs = f"needs {spell_bytes(size)} of disk, but {spell_bytes(free)} is free"
            raise ArenaError(f"{path}: {needs}. {advice}")


@contextlib.contextmanager
def _temporary_file(path: StrPath) -> Iterator[tuple[BinaryIO, Path, Path]]:
    """An open temporary file, its path and the final path. It is removed afterwards."""
    given = as_path(path)
    try:
        final, mode = given, None
        with contextlib.suppress(FileNotFoundError):
            if stat.S_ISLNK(given.lstat().st_mode):
                final = Path(os.path.realpath(given))
            mode = final.stat().st_mode
        if mode is not None and not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe"
            raise ArenaError(f"{given}: cannot be written: it is {kind}. Name a file")
        if mode is not None and sys.platform == "win32":
            _require_closed(final)
        temporary = final.parent / f".{final.name[:_STEM]}.{os.urandom(6).hex()}.part"
        _temporaries.add(temporary)
        try:
            if _abandoned.is_set():
                threading.Event().wait()  # the process is ending
            with _create_locked(temporary) as file:
                if mode is not None:
                    with contextlib.suppress(OSError):
                        temporary.chmod(stat.S_IMODE(mode))
                yield file, temporary, final
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()
            _temporaries.discard(temporary)
    except OSError as error:
        raise failure(given, "written", error) from None


def _require_closed(path: Path) -> None:
    """Windows cannot replace an open or memory-mapped file. Renaming it to itself finds that."""
    try:
        path.replace(path)
    except PermissionError:
        raise ArenaError(
            f"{path}: cannot be written: it is open, in this program or another. Close it (for "
            "a loaded matrix, drop the matrix and its arrays), or choose another name"
        ) from None


def _create_locked(path: Path) -> BinaryIO:
    """Create a temporary file, locked until it is closed so that no clean-up removes it."""
    import filelock  # here, as it is slow to import and `--help` needs none

    while True:
        file = path.open("xb")
        with contextlib.suppress(OSError):  # without locks, nothing is cleaned up either
            filelock.lock_descriptor(file.fileno())
        if path.exists():
            return file
        file.close()  # a clean-up came between creating and locking


def abandon_temporaries() -> None:
    """Remove this process's temporary files and let it begin no more, just before `os._exit`."""
    _abandoned.set()
    for _ in range(2):  # a thread may be between naming its temporary file and creating it
        for temporary in _temporaries.copy():
            with contextlib.suppress(OSError):
                temporary.unlink()
        time.sleep(0.02 if _temporaries else 0)


def remove_stale_temporaries(folder: Path, stem: str = "") -> None:
    """Remove the temporary files of killed processes. One that is still being written is locked."""
    import filelock

    for path in folder.glob(f".{glob.escape(stem)}*.part"):
        if not _TEMPORARY_NAME.fullmatch(path.name) or path in _temporaries:
            continue
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                path.unlink()  # refused while it is open
            else:
                with path.open("r+b") as file:
                    if filelock.lock_descriptor(file.fileno(), blocking=False):
                        path.unlink()


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with every thread and process that locks `path`. A killed one lets go."""
    import filelock

    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(path))
        except OSError as error:
            raise failure(path, "written", error) from None
        yield
