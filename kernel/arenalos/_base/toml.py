"""Checked reading of TOML files: every error names the file and the entry."""

from __future__ import annotations

import contextlib
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from arenalos._base.errors import ArenaError, unknown
from arenalos._base.files import read_text


def read_toml(path: Path) -> dict[str, Any]:
    """The file's document, with every key in lower case."""
    text = read_text(path)
    with located(str(path)):
        try:
            return _lower_keys(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ArenaError(f"is not valid TOML: {error}") from None


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: dict[str, Any] = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise ArenaError(f"{key!r} is written in two letter cases; keep to {key.lower()!r}")
        lowered[key.lower()] = _lower_keys(item)
    return lowered


@contextlib.contextmanager
def located(where: str) -> Iterator[None]:
    """Put `where` in front of any ArenaError raised inside."""
    try:
        yield
    except ArenaError as error:
        raise ArenaError(f"{where}: {error}") from None


def check_keys(
    entry: Mapping[str, Any], required: Collection[str], optional: Collection[str] = ()
) -> None:
    """Refuse an unknown key, suggesting the nearest, and then a missing one."""
    for key in entry:
        if key not in required and key not in optional:
            raise unknown("key", key, [*required, *optional])
    for key in required:
        if key not in entry:
            raise ArenaError(f"the key {key!r} is missing")


def entries(document: Mapping[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each `[[key]]` entry, after its name for `located`."""
    found = document.get(key, [])
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise ArenaError(f"{key!r} must be a list of tables: head each with [[{key}]]")
    for number, entry in enumerate(found, 1):
        yield f"[[{key}]] number {number}", entry
