"""Collecting the warnings of a task in a worker process, for the caller to give again.

`warnings.catch_warnings` acts on the whole process, and a Dask worker runs several tasks at once on
its threads. So the first task to begin enters it, the last to end leaves it, and each warning goes
to the list of the thread that gave it.
"""

import contextlib
import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from arenalos._base.errors import ArenaWarning

Warned = tuple[str, type[Warning]]
"""A warning's message and its category."""

_TOKEN = os.urandom(8).hex()
_lock = threading.Lock()
_catching = contextlib.ExitStack()
_lists: dict[int, list[Warned]] = {}  # for each thread that is running a task


def this_process() -> str:
    """A name that no other process has, on any machine. A forked child's differs too."""
    return f"{_TOKEN}.{os.getpid()}"


@contextlib.contextmanager
def collected() -> Iterator[list[Warned]]:
    """A list that gets this thread's warnings, in place of their being shown."""
    thread = threading.get_ident()
    with _lock:
        if not _lists:
            _catching.enter_context(warnings.catch_warnings(action="always", category=ArenaWarning))
            warnings.showwarning = functools.partial(_route, warnings.showwarning)
        warned = _lists[thread] = []
    try:
        yield warned
    finally:
        with _lock:
            del _lists[thread]
            if not _lists:
                _catching.close()


def _route(
    show: Callable[..., None], message: Warning | str, category: type[Warning], *where: Any
) -> None:
    if (warned := _lists.get(threading.get_ident())) is None:
        show(message, category, *where)
    else:
        warned.append((str(message), category))
