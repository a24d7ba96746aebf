"""Compiling one kernel in a second process while this one compiles another.

Numba compiles one function at a time, and a first run needs two large kernels. The second process
only fills the disk cache, so if it fails, that costs time and nothing else.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba

from arenalos._io import memory
from arenalos._jit.decorators import is_cached_on_disk, on_first_compile

_ROOM_FOR_TWO = 1 << 30  # each compiler takes up to 400 MB
# Its input stays open, so that it ends as soon as its parent does, even if that is killed.
_PROGRAM = """
import importlib, os, pickle, sys, threading
sys.path[:], order = pickle.load(sys.stdin.buffer)
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
module, name, signature = pickle.loads(order)
getattr(importlib.import_module(module), name).compile(signature)
"""


_offered: set[Any] = set()


def compiling_ahead(
    kernel: Any, arguments: Callable[[], tuple[Any, ...]]
) -> contextlib.AbstractContextManager[Callable[[], None]]:
    """If the block compiles anything, have `kernel` compiled meanwhile, for such `arguments`.

    Gives a function that waits for that. The process never outlives the block. Only a kernel's
    first block is watched, as watching is slow beside a single row.
    """
    if kernel not in _offered:
        _offered.add(kernel)
        if is_cached_on_disk(kernel) and not kernel.overloads and _runs_on_python():
            return _watching(kernel, arguments)
    return contextlib.nullcontext(lambda: None)


@contextlib.contextmanager
def _watching(
    kernel: Any, arguments: Callable[[], tuple[Any, ...]]
) -> Iterator[Callable[[], None]]:
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if memory.available() < _ROOM_FOR_TWO:
            return
        signature = tuple(map(numba.typeof, arguments()))
        order = pickle.dumps((kernel.__module__, kernel.__name__, signature))
        with contextlib.suppress(OSError):
            started.append(
                subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"NUMBA_CACHE_DIR": vars(numba.config)["CACHE_DIR"]},
                )
            )
            if pipe := started[0].stdin:
                pickle.dump((sys.path, order), pipe)
                pipe.flush()

    def wait() -> None:
        for process in started:
            process.wait()

    try:
        with on_first_compile(start):
            yield wait
    finally:
        for process in started:
            with contextlib.suppress(OSError), process:  # closes the pipe, and waits
                process.kill()


def _runs_on_python() -> bool:
    """In a frozen or embedding application, `sys.executable` would start that application."""
    return not hasattr(sys, "frozen") and Path(sys.executable or "").name.startswith("python")
