"""Handing marked functions to Numba. Importing this module imports Numba."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numba
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import typeof_impl

from arenalos._jit import bits, pipeline
from arenalos._jit.cache import KernelCache
from arenalos._jit.digest import this_module
from arenalos._jit.marks import Mark, mark_of

MODULE_DIGEST = this_module()


def dispatcher_of(function: Any) -> Any:
    """Numba's dispatcher for a marked function. There is one, however many threads ask."""
    found = vars(function).get("_dispatcher")
    if found is None and (mark := mark_of(function)):
        make = _kernel if mark.role == "kernel" else _helper
        found = vars(function).setdefault("_dispatcher", make(function, mark))
    return found


def _kernel(function: FunctionType, mark: Mark) -> Any:
    dispatcher = _jitted(function, mark, nogil=True)
    dispatcher.compile = _without_collecting()(dispatcher.compile)
    dispatcher._cache = KernelCache(function, MODULE_DIGEST + pipeline.MODULE_DIGEST)
    return dispatcher


def _helper(function: FunctionType, mark: Mark) -> Any:
    inline = mark.role == "inline"
    dispatcher = _jitted(function, mark, _nrt=False, no_cpython_wrapper=True, forceinline=inline)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, keywords: template(
        tuple(map(pipeline.widened, types)), keywords
    )
    return dispatcher


def _jitted(function: FunctionType, mark: Mark, **options: bool) -> Any:
    compiler = pipeline.pipeline(mark.role, mark.negative_indices)
    return numba.njit(
        function, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=compiler, **options
    )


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


_type_of_other_function = typeof_impl.dispatch(FunctionType)


@typeof_impl.register(FunctionType)  # type: ignore[untyped-decorator]
def _type_of_function(function: FunctionType, context: Any) -> Any:
    """Let jitted code call a helper, which is a plain function, through its dispatcher."""
    if mark_of(function):
        return dispatcher_of(function)._numba_type_
    if function is bits.trailing_zeros:
        return cpu_target.typing_context.resolve_value_type(trailing_zeros)
    return _type_of_other_function(function, context)
