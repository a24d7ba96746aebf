"""Reading text as people save it, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import glob
import os
import re
import shutil
import stat
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from arenalos._base.errors import ArenaError
from arenalos._io.memory import spell_bytes

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

StrPath = str | os.PathLike[str]

MAX_TEXT_BYTES = 128 << 20
_DRAFT = re.compile(r"\..*\.[0-9a-f]{12}\.part", re.DOTALL)
_STEM = 40  # the letters of a file's name that its draft keeps
_KINDS = {
    ".board": "an arena",
    ".toml": "an arena",
    ".npz": "a saved matrix",
    ".csv": "a CSV file",
    ".json": "a JSON file",
    ".npy": "a single NumPy array",
    ".png": "a picture",
    ".svg": "a picture",
}
_drafts: set[Path] = set()  # those that this process is writing
_abandoned = threading.Event()


def as_path(path: object) -> Path:
    """`path` as a Path, with `~` as the home folder. What cannot name a file is refused."""
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    with contextlib.suppress(UnicodeError):
        if isinstance(text, str) and text and b"\0" not in os.fsencode(text):
            return Path(os.path.expanduser(text))  # noqa: PTH111 (never raises)
    raise ArenaError(f"expected the path of a file or folder, not {path!r}")


def check_name(path: StrPath, suffix: str) -> None:
    """Refuse a name that marks another kind of file than `suffix` does: it may be an arena's."""
    given = as_path(path).suffix.lower()
    if given != suffix and given in _KINDS:
        raise ArenaError(f"{path}: is named as {_KINDS[given]} is. End the name in {suffix}")


def failure(path: StrPath, verb: str, error: OSError) -> ArenaError:
    """The error for a file that cannot be "read" or "written"."""
    return ArenaError(f"{path}: cannot be {verb}: {error.strerror or error}")


def read_text(path: Path) -> str:
    """The file's text with `\\n` line ends, from UTF-8, UTF-16 (with its BOM) or Latin-1."""
    data = bytearray()
    try:
        with path.open("rb") as file:
            while len(data) <= MAX_TEXT_BYTES and (more := file.read(1 << 16)):
                data += more
    except OSError as error:
        raise failure(path, "read", error) from None
    if len(data) > MAX_TEXT_BYTES:
        raise ArenaError(f"{path}: is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if "\0" in text:
        raise ArenaError(f"{path}: is not a text file")
    if not text or text.isspace():
        raise ArenaError(f"{path}: is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextlib.contextmanager
def write_atomically(path: StrPath, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has ended well.

    A file that was there keeps its permissions, and a symbolic link keeps pointing to it.
    Unless `durable`, it does not wait for the disk, so a power cut may yet damage it.
    """
    with _draft(path) as (file, draft, final):
        yield file
        file.flush()
        if durable:
            os.fsync(file.fileno())
        else:
            os.close(os.dup(file.fileno()))  # a network disk reports that it is full on a close
        if sys.platform == "win32":
            file.close()  # elsewhere the lock must last until the draft has its name
        draft.replace(final)


def check_writable(path: StrPath, *, inputs: Iterable[StrPath] = ()) -> None:
    """Raise now what writing `path` would raise after long work. It may not be one of `inputs`.

    Drafts of it that killed runs left are removed, as they may be what fills the disk.
    """
    for source in inputs:
        with contextlib.suppress(OSError):
            if as_path(path).samefile(os.path.expanduser(source)):  # noqa: PTH111
                raise ArenaError(f"{path}: is the input, which would be lost. Choose another name")
    with _draft(path) as (_, draft, final):
        sweep_drafts(draft.parent, final.name[:_STEM])


def require_disk(path: StrPath, size: int, advice: str) -> None:
    """Raise unless the disk that will hold the file `path` has `size` bytes free."""
    with contextlib.suppress(OSError):
        free = shutil.disk_usage(as_path(path).resolve().parent).free
        if size > free:
            needs = f"needs {spell_bytes(size)} of disk, but {spell_bytes(free)} is free"
            raise ArenaError(f"{path}: {needs}. {advice}")


@contextlib.contextmanager
def _draft(path: StrPath) -> Iterator[tuple[BinaryIO, Path, Path]]:
    """An open draft, its path and the path that it stands in for. It is removed afterwards."""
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
        draft = final.parent / f".{final.name[:_STEM]}.{os.urandom(6).hex()}.part"
        _drafts.add(draft)
        try:
            if _abandoned.is_set():
                threading.Event().wait()  # the process is ending
            with _claim(draft) as file:
                if mode is not None:
                    with contextlib.suppress(OSError):
                        draft.chmod(stat.S_IMODE(mode))
                yield file, draft, final
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
            _drafts.discard(draft)
    except OSError as error:
        raise failure(given, "written", error) from None


def _claim(draft: Path) -> BinaryIO:
    """Create the draft and lock it; again, if a sweep took it in the moment between."""
    while True:
        file = draft.open("xb")
        if not _lock(file, wait=True) or os.fstat(file.fileno()).st_nlink or draft.exists():
            return file
        file.close()


def abandon_drafts() -> None:
    """Remove this process's drafts and let it begin no more. Call it just before `os._exit`."""
    _abandoned.set()
    for _ in range(2):  # a thread may be between naming its draft and creating it
        for draft in _drafts.copy():
            with contextlib.suppress(OSError):
                draft.unlink()
        time.sleep(0.02 if _drafts else 0)


def sweep_drafts(folder: Path, stem: str = "") -> None:
    """Remove the drafts of killed processes. One that is still being written is locked."""
    for draft in folder.glob(f".{glob.escape(stem)}*.part"):
        if not _DRAFT.fullmatch(draft.name) or draft in _drafts:
            continue
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                draft.unlink()  # refused while it is open
            else:
                with draft.open("r+b") as file:
                    if _lock(file, wait=False) and os.fstat(file.fileno()).st_nlink:
                        draft.unlink()


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with every thread and process that locks `path`. A killed one lets go."""
    try:
        file = path.open("ab")
    except OSError as error:
        raise failure(path, "written", error) from None
    with file:
        held = _lock(file, wait=True)
        try:
            yield
        finally:
            if held and sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_UN)  # a forked child would keep it past the close


def _lock(file: BinaryIO, *, wait: bool) -> bool:
    """Whether the file is ours until it is closed. Some file systems have no locks."""
    try:
        if sys.platform == "win32":
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
