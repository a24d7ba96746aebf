"""The list of a folder's matrices. The matrices can be found without it, so it may be lost."""

import contextlib
import json
import os
import re
import warnings
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arenalos._api.load import built_in_names
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.files import check_writable, failure, locked, write_atomically
from arenalos._core.matrix.provenance import spell_unit

NAME = "index.json"
FORMAT = 1

_LOCK = ".index.lock"
_MARK = "arenalos_index"
_CHECKSUM = "arenalos_crc32"  # of the rest of the index. A stored index may lack it
_FILE = re.compile(r"[a-z0-9-]+\.[a-z0-9-]+\.[0-9a-f]{20}\.npz")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One matrix in a library.

    Attributes:
        file: Its name within the folder.
        arena: The arena's name.
        source: The arena's file or built-in name. None if it was given as a value.
        loading: The options with which that was loaded, if any.
        rules: The name of the variant.
        attacker, target: The fields of each unit.
        encoding, max_range, fingerprint: As in its `Matrix`.
        results_version: The latest version of the answers that the file is known to agree with.
        key: A digest of all that decides the matrix. Units that see alike share a key and a file.
        own_rules: Whether `rules` are the arena's own. None if an earlier release listed it.
    """

    file: str
    arena: str
    source: str | None
    loading: str
    rules: str
    attacker: dict[str, Any]
    target: dict[str, Any]
    encoding: str
    max_range: float | None
    fingerprint: str
    results_version: int
    key: str
    own_rules: bool | None = None


def setting_of(entry: Entry) -> str:
    """An entry's rules, units and encoding in words."""
    return spell_setting(entry.rules, entry.attacker, entry.target, entry.encoding, entry.max_range)


def spell_setting(
    rules: str,
    attacker: dict[str, Any],
    target: dict[str, Any],
    encoding: str,
    max_range: float | None,
) -> str:
    """Rules, units and an encoding in words."""
    within = "" if max_range is None else f" within {max_range:g}"
    return f"{rules}, {spell_unit(attacker)} against {spell_unit(target)}, {encoding}{within}"


def read_index(folder: Path, *, salvage: bool = False) -> list[Entry]:
    """The entries, or none if there is no index. With `salvage`, a damaged one is set aside."""
    return _read(folder, salvage)[0]


def _read(folder: Path, salvage: bool) -> tuple[list[Entry], bool]:
    """`read_index`, and whether a checksum vouches for the entries."""
    path = folder / NAME
    try:
        document = json.loads(path.read_bytes())
        is_proven = _check_document(path, document)
        entries = [Entry(**fields) for fields in document["matrices"]]
        # A superseded file is deleted, so an entry must name nothing but a matrix in the folder.
        if all(_FILE.fullmatch(entry.file) and _is_typed(entry) for entry in entries):
            return entries, is_proven
    except FileNotFoundError:
        return [], True
    except OSError as error:
        raise failure(path, "read", error) from None
    except ArenaError:
        raise
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    if not salvage:
        raise ArenaError(f"{path}: is damaged. `arenalos precompute` writes it again")
    aside = path.with_name(f"damaged-{NAME}")
    with contextlib.suppress(OSError):
        path.replace(aside)
    warnings.warn(f"{path}: was damaged, and is now {aside.name}", ArenaWarning, stacklevel=2)
    return [], True


def _check_document(path: Path, document: Any) -> bool:
    """Check an index's mark, version and checksum, take the checksum out, and say if it had one.

    Raises ArenaError if another program or a newer arenalos wrote it, so that it is left alone,
    and ValueError or KeyError if it is damaged.
    """
    if not isinstance(document, dict) or not (
        {_MARK, _CHECKSUM} & set(document) or "results_version" in str(document.get("matrices"))
    ):
        raise ArenaError(f"{path}: is not an index of matrices. Move it, or use another folder")
    stated, version = document.pop(_CHECKSUM, None), document[_MARK]
    is_proven = stated == _checksum(document)
    # A version that is one flipped bit from ours counts as damage, unless the checksum holds.
    if version > FORMAT and (is_proven or int.bit_count(version ^ FORMAT) > 1):
        raise ArenaError(f"{path}: a newer arenalos wrote it. Upgrade, or use another folder")
    if version != FORMAT or len(document) != 2 or not (is_proven or stated is None):
        raise ValueError
    return bool(is_proven)


def _checksum(document: dict[str, Any]) -> int:
    """The CRC-32 of an index as parsed, so that an editor's spacing and line ends do not matter."""
    return zlib.crc32(json.dumps(document, sort_keys=True).encode())


def _is_typed(entry: Entry) -> bool:
    """Whether the fields that are sorted, compared or printed have their proper types."""
    texts = (
        entry.source or "",
        entry.loading,
        entry.key,
        entry.fingerprint,
        entry.arena,
        entry.rules,
    )
    units = (entry.attacker, entry.target)
    return (
        all(isinstance(text, str) for text in texts)
        and all(isinstance(unit, dict) for unit in units)
        and isinstance(entry.results_version, int)
        and isinstance(entry.max_range, int | float | None)
    )


def _is_gone(entry: Entry) -> bool:
    """Whether an entry's source is neither a file nor a built-in arena."""
    source = entry.source
    return source is not None and source not in built_in_names() and not os.path.lexists(source)


def _slot(entry: Entry) -> tuple[str, ...]:
    """What an entry answers. A later entry for the same thing replaces it."""
    arena = entry.source or entry.file.partition(".")[0]
    return arena, entry.loading, entry.fingerprint, setting_of(entry), entry.arena


def _use(entry: Entry) -> tuple[str | None, ...]:
    """Whom a file serves. Unlike `_slot` this outlasts a new name for the rules."""
    return entry.file, entry.source, spell_unit(entry.attacker), spell_unit(entry.target)


def check_index(folder: Path) -> None:
    """Raise before any work if the index is someone else's, newer, or cannot be written."""
    check_writable(folder / NAME)
    with locked(folder / _LOCK):
        read_index(folder, salvage=True)


def add_to_index(folder: Path, new: list[Entry]) -> None:
    """Merge entries with those of other runs, and delete the matrices that they make stale."""
    with locked(folder / _LOCK):
        old, is_proven = _read(folder, salvage=True)
        now = {(e.source, e.loading): e.fingerprint for e in new if e.source}
        version = max((entry.results_version for entry in new), default=0)
        current = [
            entry
            for entry in old
            if now.get((entry.source or "", entry.loading)) in (None, entry.fingerprint)
            # An outdated matrix is listed until a run has replaced its file.
            and (entry.results_version >= version or (folder / entry.file).is_file())
        ]
        files, sources = {e.file for e in new}, {(e.file, e.source) for e in new}
        uses = set(map(_use, new))
        current = [
            entry
            for entry in current
            if _use(entry) not in uses
            # An index without a checksum may be wrong anywhere. So drop an entry whose file does
            # not match its key, and one that might be this run's.
            and entry.file.endswith(f".{entry.key}.npz")
            and (
                is_proven
                if (entry.file, entry.source) in sources
                else not (entry.file in files and _is_gone(entry))
            )
        ]
        merged = {_slot(entry): entry for entry in (*current, *new)}
        listed = [vars(merged[slot]) for slot in sorted(merged)]
        checksum = _checksum({_MARK: FORMAT, "matrices": listed})
        lines = ",\n".join(map(json.dumps, listed))
        text = f'{{"{_MARK}": {FORMAT}, "{_CHECKSUM}": {checksum}, "matrices": [\n{lines}\n]}}\n'
        with write_atomically(folder / NAME) as file:
            file.write(text.encode())
        for stale in {entry.file for entry in old} - {entry.file for entry in merged.values()}:
            with contextlib.suppress(OSError):
                (folder / stale).unlink()
