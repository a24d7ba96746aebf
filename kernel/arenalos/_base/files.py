"""Reading text as people save it, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from arenalos._base.errors import ArenaError

MAX_TEXT_BYTES = 128 << 20


def read_text(path: Path) -> str:
    """The file's text with `\\n` line ends, from UTF-8, UTF-16 (with its BOM) or Latin-1."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise ArenaError(f"{path}: is over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if "\0" in text:
        raise ArenaError(f"{path}: is not a text file")
    if not text.strip():
        raise ArenaError(f"{path}: is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextlib.contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has ended well."""
    final = Path(path)
    draft = final.parent / f".{final.name[:100]}.{secrets.token_hex(6)}.part"
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise ArenaError(f"{final}: cannot be written: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
