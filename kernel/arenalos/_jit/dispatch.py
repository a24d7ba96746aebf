"""Handing a kernel to Numba. Importing this module imports Numba."""

from __future__ import annotations

import functools
import gc
from collections.abc import Callable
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
    dispatcher.compile = functools.partial(_compile, dispatcher.compile)
    dispatcher._cache = KernelCache(function, MODULE_DIGEST + COMPILER_DIGEST)
    return dispatcher


def _compile(compile: Callable[[Any], Any], signature: Any) -> Any:
    """Run a dispatcher's own `compile`, clear of two things that would each add a tenth to it.

    One is the garbage collector. The other is CPython's stack of frames, which grows by 16 kB at a
    time, and gives each piece back to the system as soon as it is empty. A compiler's recursion
    crosses those ends some 10,000 times a second. This function claims a frame so large that it
    gets a piece of a megabyte, in whose other half all the calls under it fit.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        return compile(signature)
    finally:
        if was_on:
            gc.enable()


_compile.__code__ = _compile.__code__.replace(co_stacksize=1 << 16)
