"""The matrices of one arena: the unit of work that `precompute` hands to an executor."""

from __future__ import annotations

import dataclasses
import functools
import zipfile
from pathlib import Path
from typing import Any

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._bulk.blocks import Trace
from arenalos._bulk.index import Entry
from arenalos._bulk.library import Setting
from arenalos._matrix.store import load_matrix


@dataclasses.dataclass(frozen=True, kw_only=True)
class Order:
    """What is wanted of every arena in one run."""

    folder: Path
    settings: dict[str, list[Setting]]  # for each grid; rules of None are the arena's own
    interiors: bool
    grid_step: float | None
    verify: bool
    limit: int | None
    threads: int
    run: str  # unique, or Dask would answer a rerun from its memory of the last


@dataclasses.dataclass
class Outcome:
    """What became of one arena."""

    written: list[Entry] = dataclasses.field(default_factory=list)
    unchanged: list[Entry] = dataclasses.field(default_factory=list)
    error: str | None = None
    grid: str | None = None


def run_job(source: Any, order: Order, progress: Progress | None = None) -> Outcome:
    """Write the missing matrices of an arena, or of the file or built-in that `source` names."""
    outcome = Outcome()
    try:
        if not order.folder.is_dir():
            raise ArenaError(f"a worker cannot see {order.folder}: all must share that folder")
        arena, loading = _load(source, order)
        outcome.grid = arena.grid
        settings = dict.fromkeys(
            dataclasses.replace(setting, rules=arena.rules) if setting.rules is None else setting
            for setting in order.settings[arena.grid]
        )
        for turn, setting in enumerate(settings):
            entry = setting.entry(arena, source if isinstance(source, str) else None, loading)
            if _is_sound(order.folder / entry.file, order.verify):
                outcome.unchanged.append(entry)
                continue
            keywords = {key: getattr(setting, key) for key in ("rules", "attacker", "target")}
            keywords["threads"] = order.threads
            report = progress and functools.partial(_report, progress, turn, len(settings))
            trace = Trace(arena, keywords, setting.form, order.limit, progress=report)
            trace.save(order.folder / entry.file, redone=True)
            outcome.written.append(entry)
    except ArenaError as error:
        outcome.error = str(error)
    except Exception as error:  # one arena's fault must not cost the others
        outcome.error = repr(error)
    return outcome


def _report(progress: Progress, turn: int, turns: int, done: int, total: int) -> None:
    progress(turn * total + done, turns * total)


def _load(source: Any, order: Order) -> tuple[Any, str]:
    """The arena, loaded with the options that suit its grid, and those options in words."""
    if not isinstance(source, str):
        return source, ""
    arena: Any = arenalos.load(source)
    if arena.grid == "hex" and order.interiors:
        return arenalos.load(source, interiors=True), "interiors"
    if arena.grid == "table" and order.grid_step is not None:
        return arena.with_grid(order.grid_step), f"grid_step={order.grid_step:g}"
    return arena, ""


def _is_sound(path: Path, verify: bool) -> bool:
    if not path.is_file():
        return False
    try:
        load_matrix(path)
        if not verify:
            return True
        with zipfile.ZipFile(path) as archive:  # streamed: mapped pages would count as memory
            return archive.testzip() is None
    except (ArenaError, OSError, zipfile.BadZipFile):
        return False
