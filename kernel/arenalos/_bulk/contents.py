"""What a library holds, from its index and the sizes of its files."""

import collections
import contextlib
from typing import Any

from arenalos._base.errors import ArenaError
from arenalos._bulk import index
from arenalos._bulk.index import setting_of
from arenalos._bulk.library import Library, may_be_outdated


def _needs_redoing(library: Library, entry: index.Entry) -> bool:
    try:
        return may_be_outdated(library, entry)
    except ArenaError:  # an old file that does not even open
        return True


def contents_of(library: Library) -> dict[str, Any]:
    """The facts that `arenalos info` tells of a library, ready for JSON."""
    if not (library.folder / index.NAME).exists():
        raise ArenaError(
            f"{library.folder}: is a folder with no {index.NAME}. `arenalos precompute` makes a "
            "library, or lists its matrices again"
        )
    entries, sizes = library.entries(), {}
    for file in {entry.file for entry in entries}:
        with contextlib.suppress(OSError):
            sizes[file] = (library.folder / file).stat().st_size
    present = [entry for entry in entries if entry.file in sizes]
    return {
        "folder": str(library.folder),
        "arenas": len({(entry.arena, entry.fingerprint) for entry in entries}),
        "matrices": len(entries),
        "files": len(sizes),
        "bytes": sum(sizes.values()),
        "settings": dict(collections.Counter(map(setting_of, entries))),
        "missing": len(entries) - len(present),
        "outdated": sum(_needs_redoing(library, entry) for entry in present),
        "names": sorted({entry.arena for entry in entries}),
    }
