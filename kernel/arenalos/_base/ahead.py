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

from arenalos._base import memory
from arenalos._base.jit import is_cached_on_disk, on_first_compile

_ROOM_FOR_TWO = 1 << 30  # each compiler takes up to 400 MB
_PROGRAM = """
import importlib, pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
module, name, signature = pickle.load(sys.stdin.buffer)
getattr(importlib.import_module(module), name).compile(signature)
"""


@contextlib.contextmanager
def compiling_ahead(
    kernel: Any, arguments: Callable[[], tuple[Any, ...]]
) -> Iterator[Callable[[], None]]:
    """If the block compiles anything, have `kernel` compiled meanwhile, for such `arguments`.

    Yields a function that waits for that. The process never outlives the block.
    """
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if memory.available() < _ROOM_FOR_TWO:
            return
        signature = tuple(map(numba.typeof, arguments()))
        order = pickle.dumps(sys.path) + pickle.dumps(
            (kernel.__module__, kernel.__name__, signature)
        )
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
                with pipe:
                    pipe.write(order)

    def wait() -> None:
        for process in started:
            process.wait()

    wanted = is_cached_on_disk(kernel) and not kernel.overloads and _runs_on_python()
    try:
        with on_first_compile(start) if wanted else contextlib.nullcontext():
            yield wait
    finally:
        for process in started:
            process.kill()
        wait()


def _runs_on_python() -> bool:
    """In a frozen or embedding application, `sys.executable` would start that application."""
    return not hasattr(sys, "frozen") and Path(sys.executable or "").name.startswith("python")
