"""Reading and writing TOML files. Every error in reading names the file and the entry."""

import contextlib
import re
import tomllib
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from arenalos._base.errors import ArenaError, ArenaWarning, unknown
from arenalos._base.files import read_text

Mistake = tuple[str, str]
"""Something that loads but looks wrong: the name of its entry, and the fault with its fix."""

_MAX_DEPTH = 20
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as `read_text` leaves one that is not UTF-8
_NUMBER_LIST = re.compile(r"\[\n((?: +[-+.\de]+,\n)+) *\]")  # as tomli-w lays one out


def toml_text(
    head: Mapping[str, Any],
    sections: Mapping[str, Iterable[Mapping[str, Any]]],
    *,
    multiline: bool = False,
) -> str:
    """A TOML file's text: the keys of `head`, then a `[[section]]` for each entry.

    Entries are never inline tables, so that people can append their own. A list of numbers takes
    one line. With `multiline`, a string keeps its line breaks.
    """
    parts = [tomli_w.dumps(head)]
    for name, section in sections.items():
        for entry in section:
            table = tomli_w.dumps({name: entry}, multiline_strings=multiline)
            parts.append(table.replace(f"[{name}]", f"[[{name}]]", 1))
    return _NUMBER_LIST.sub(lambda found: f"[{' '.join(found[1].split())[:-1]}]", "\n".join(parts))


def read_toml(path: Path) -> dict[str, Any]:
    """The file's document, with every key in lower case."""
    text = read_text(path)
    with located(str(path)):
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:  # Also a number with thousands of digits.
            raise ArenaError(f"is not valid TOML: {error}{_quoted(text, error)}") from None
        return _normalised(document)


def _quoted(text: str, error: Exception) -> str:
    """The end of a syntax error's message: the line at fault, and a hint for a common slip."""
    if not (place := re.search(r"\(at line (\d+), column (\d+)\)$", str(error))):
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    quoted = f": {line[max(column - 40, 0) : column + 40]!r}"
    if _STRAY_BYTE.match(line, column):
        return f"{quoted}. Save the file as UTF-8"
    if not line[column : column + 1].isascii():
        name = unicodedata.name(line[column], "character").lower()
        return f"{quoted}. Retype the {name} in plain text"
    if re.search(r"(?<![\w.])0\d", line[: column + 1][-3:]):
        return f"{quoted}. Put a hex's number in quotes"
    return quoted


def _normalised(value: Any, depth: int = 0) -> Any:
    """A TOML value with its keys in lower case. Text that was not UTF-8 is refused."""
    if isinstance(value, str) and not value.isascii() and _STRAY_BYTE.search(value):
        shown = _STRAY_BYTE.sub("?", value)
        raise ArenaError(f"the text {shown!r:.80} is in another encoding. Save the file as UTF-8")
    if type(value) not in (list, dict):
        return value
    if depth > _MAX_DEPTH:
        raise ArenaError(f"has tables or lists nested more than {_MAX_DEPTH} deep")
    if isinstance(value, list):
        return [_normalised(item, depth + 1) for item in value]
    lowered: dict[str, Any] = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise ArenaError(f"{key!r} is written in two letter cases; keep to {key.lower()!r}")
        lowered[_normalised(key).lower()] = _normalised(item, depth + 1)
    return lowered


@contextlib.contextmanager
def located(where: str) -> Iterator[None]:
    """Put `where` in front of any ArenaError raised inside."""
    try:
        yield
    except ArenaError as error:
        raise ArenaError(f"{where}: {error}") from None


def check_format(version: object, known: int) -> None:
    """Refuse a file whose `format` is not the version that is `known`."""
    if type(version) is not int or version < known:
        raise ArenaError(f"write format = {known}, a bare whole number, and not {version!r}")
    if version > known:
        raise ArenaError(
            f"format {version} is not known: this arenalos reads format = {known}. "
            "To read a newer file, upgrade arenalos"
        )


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
    """Each `[[key]]` entry of a document, as its name for messages and its table."""
    found = document.get(key, [])
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise ArenaError(f"{key!r} must be a list of tables: head each with [[{key}]]")
    for number, entry in enumerate(found, 1):
        yield entry_name(key, number), entry


def entry_name(key: str, number: int) -> str:
    """What messages call an entry. The first is number 1."""
    return f"[[{key}]] number {number}"


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def warn_of(path: Path, kinds: Iterable[Iterable[Mistake]]) -> None:
    """Warn the caller of `load` once for each kind of mistake.

    An entry is named for its first mistake alone, as that is often the cause of its others.
    """
    named: set[str] = set()
    for kind in kinds:
        found: dict[str, str] = {}
        for where, text in kind:
            if where not in named:
                found.setdefault(where, text)
        if found:
            first, *others = found
            likewise = f". Likewise {some(others)}" if others else ""
            warnings.warn(f"{path}: {first}: {found[first]}{likewise}", ArenaWarning, stacklevel=4)
        named.update(found)
