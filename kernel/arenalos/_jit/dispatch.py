"""Handing a kernel to Numba. Importing this module imports Numba."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

import numba

from arenalos._jit.cache import KernelCache
from arenalos._jit.compiler.pipeline import COMPILER_DIGEST, KernelCompiler
from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()


def dispatcher_for(function: Any) -> Any:
    """Numba's object for a kernel, which compiles it or loads it for each set of argument types."""
    dispatcher = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        pipeline_class=KernelCompiler,
    )
    dispatcher.compile = _without_collecting()(dispatcher.compile)
    dispatcher._cache = KernelCache(function, MODULE_DIGEST + COMPILER_DIGEST)
    return dispatcher


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Left on, the garbage collector takes a tenth of a compilation."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
