"""Digests of the code that this process has loaded, which key the cache of compiled kernels.

No file is read, so a process that outlives an upgrade still describes the code that it runs. Nor
do comments, docstrings, line numbers or the package's place on disk count.
"""

from __future__ import annotations

import functools
import hashlib
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from arenalos._jit.marks import mark_of

_PACKAGE = __name__.partition(".")[0]


def digest(*parts: object) -> str:
    """A hash of some values whose `repr` is the same in every process."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def this_module() -> str:
    """A digest of the calling module's own code, to be kept in its global `MODULE_DIGEST`.

    A module needs one if it registers operators or types with Numba, since no kernel names those.
    """
    return digest(_instructions(sys._getframe(1).f_code))


def function_digest(function: FunctionType) -> str:
    """A digest of a function, and of every function and constant that it names, at any depth."""
    found, digests = [function], []
    for each in found:  # the list grows as callees are found
        own, callees = _described(each)
        digests.append(own)
        found += [callee for callee in callees if callee not in found]
    return digest(digests)


def type_in_full(kind: Any) -> object:
    """One of Numba's types, for a digest. The name of a named tuple's type omits its fields."""
    parts = list(map(type_in_full, getattr(kind, "types", ())))
    if hasattr(kind, "instance_class"):
        return kind.instance_class.__module__, kind.name, getattr(kind, "fields", ()), parts
    return parts or kind.name


@functools.cache
def _described(function: FunctionType) -> tuple[str, tuple[FunctionType, ...]]:
    """A digest of one function with its constants, and the functions that it names."""
    names = sorted(set(_names(function.__code__)))
    callees: dict[FunctionType, int] = {}

    def spelled(value: Any, modules: tuple[ModuleType, ...] = ()) -> object:
        if not isinstance(value, ModuleType | type):  # a kernel or an intrinsic wraps a function
            value = getattr(value, "py_func", None) or getattr(value, "_defn", value)
        if isinstance(value, FunctionType) and (mark_of(value) or _is_ours(value.__module__)):
            return "callee", callees.setdefault(value, len(callees))
        if isinstance(value, ModuleType):
            inside = vars(value) if _is_ours(value.__name__) and value not in modules else {}
            named = [(n, spelled(inside[n], (*modules, value))) for n in names if n in inside]
            return value.__name__, named
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, value.tobytes()
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", ()), [spelled(item) for item in value]
        if isinstance(value, type) or callable(value):
            fields = getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
            name = getattr(value, "__qualname__", None) or str(value)
            return getattr(value, "__module__", None), name, fields
        return repr(value)

    scope = function.__globals__
    own = digest(
        function.__module__,
        function.__qualname__,
        mark_of(function),
        scope.get("MODULE_DIGEST"),
        _instructions(function.__code__, function.__doc__),
        [(name, spelled(scope[name])) for name in names if name in scope],
        [spelled(cell.cell_contents) for cell in function.__closure__ or ()],
        spelled(function.__defaults__),
    )
    return own, tuple(callees)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == _PACKAGE


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code reads, with the code nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _instructions(constant: object, docstring: str | None = None) -> object:
    """Code, or a constant in it, without its line numbers or `docstring`."""
    if isinstance(constant, CodeType):
        constants = [None if c is docstring else _instructions(c) for c in constant.co_consts]
        arguments = constant.co_varnames[: constant.co_argcount + constant.co_kwonlyargcount]
        return constant.co_code, constant.co_names, arguments, constants
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
