"""The decorators that mark jitted code. Numba is imported only when a kernel is first called.

A `kernel` is an entry point. A `helper` is compiled when a kernel calls it, and stays a plain
function that Python can call too, unless it uses vectors. So a rule can be written once for Python,
NumPy and kernels, and be stepped through in a debugger.
"""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError
from arenalos._jit.marks import Mark, Role

Function = TypeVar("Function", bound=Callable[..., Any])


class Jit:
    """The decorators. Without `negative_indices`, only a constant index may count from the end."""

    def __init__(self, *, negative_indices: bool) -> None:
        self._negative_indices = negative_indices

    def kernel(self, function: Function) -> Function:
        """An entry point, for Python or jitted code. It releases the GIL and is cached on disk.

        Kernels that call it with the same types all share its one compiled copy.
        """
        return cast(Function, Kernel(self._marked(function, "kernel")))

    def helper(self, function: Function) -> Function:
        """A function that kernels call.

        It counts no references, so arrays are free to pass, and it cannot allocate one.
        It can return one only in a tuple.
        """
        return self._marked(function, "helper")

    def inline(self, function: Function) -> Function:
        """A `helper` that LLVM always inlines."""
        return self._marked(function, "inline")

    def noinline(self, function: Function) -> Function:
        """A `helper` that LLVM never inlines, so that it and its caller each keep the registers."""
        return self._marked(function, "noinline")

    def _marked(self, function: Function, role: Role) -> Function:
        Mark(role, self._negative_indices).put_on(function)
        return function


_jit = Jit(negative_indices=True)
kernel, helper, inline = _jit.kernel, _jit.helper, _jit.inline


class Kernel:
    """A function that is compiled, or loaded from the cache, when it is first called.

    Attributes:
        py_func: The same function, as plain Python.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function
        functools.update_wrapper(self, function, updated=())

    # The function itself: a call through a method of this class would cost a microsecond.
    __call__ = property(operator.attrgetter("dispatcher"))

    @lazy
    def dispatcher(self) -> Any:
        """Numba's own object for the function, which holds its compiled versions."""
        require_jit()
        from arenalos._jit.dispatch import dispatcher_for

        return dispatcher_for(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a value that it meets in jitted code."""
        return self.dispatcher._numba_type_

    def __reduce__(self) -> str:
        return self.py_func.__qualname__


def require_jit() -> None:
    """Raise if Numba is told not to compile: the kernels use instructions that Python lacks."""
    if (value := os.environ.get("NUMBA_DISABLE_JIT", "")).strip().strip("0").isdigit():
        raise ArenaError(
            f"NUMBA_DISABLE_JIT={value} is set, but the kernels of arenalos only run compiled. "
            "Unset it, or set it to 0"
        )
