"""Typing the calls in a marked function."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba.core import types as numba_types
from numba.core import typing
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import models, register_model

from arenalos._jit import bits
from arenalos._jit.compiler.builtins import in_place
from arenalos._jit.digest import this_module
from arenalos._jit.marks import mark_of

MODULE_DIGEST = this_module()
types: Any = numba_types  # its stubs are incomplete
Compile = Callable[[Any, tuple[Any, ...]], Any]


class Helper(types.Callable, types.Dummy):  # type: ignore[misc]
    """Numba's type for a marked function that another one calls.

    Attributes:
        function: A plain function, or a `Kernel`.
        versions: For each set of argument types, the result of compiling it.
    """

    def __init__(self, function: Any, compile: Compile) -> None:
        super().__init__(f"helper {function.__qualname__}")
        self.function, self._compile = function, compile
        self.versions: dict[tuple[Any, ...], Any] = {}
        self._parameters = inspect.signature(function)

    @property
    def key(self) -> Any:
        return self.function

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        kinds = typing.fold_arguments(
            self._parameters,
            arguments,
            keywords,
            lambda _, __, given: _widened(given),
            lambda _, __, default: _widened(context.resolve_value_type(default)),
            lambda _, __, rest: types.StarArgTuple(list(map(_widened, rest))),
        )
        if kinds not in self.versions:
            self.versions[kinds] = self._compile(self.function, kinds)
        return self.versions[kinds].signature.replace(pysig=self._parameters)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.function


register_model(Helper)(models.OpaqueModel)


def _widened(kind: Any) -> Any:
    """Left alone, Numba compiles a helper again for each constant and each width of integer."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


class Typer:
    """Stands in for Numba's typing context. It knows helpers, and remembers every call's type.

    Inference goes over a function several times, and Numba tries each of an operator's dozens of
    signatures every time.
    """

    def __init__(self, context: Any, compile: Compile) -> None:
        self._context, self._compile = context, compile
        self._helpers: dict[Any, Helper] = {}
        self._calls: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_value_type(self, value: Any) -> Any:
        return self._own_type(value) or self._context.resolve_value_type(value)

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, types.Module):
            own = self._own_type(getattr(owner.pymod, name, None))
            return own or self._context.resolve_getattr(owner, name)
        return self._remembered(self._context.resolve_getattr, owner, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, Helper | types.Dispatcher):
            return self._context.resolve_function_type(function, arguments, keywords)
        return self._remembered(self._resolve_call, function, *arguments)

    def resolve_setitem(self, *kinds: Any) -> Any:
        return self._remembered(self._context.resolve_setitem, *kinds)

    def _resolve_call(self, function: Any, *arguments: Any) -> Any:
        if call := in_place(self._context, function, arguments):
            return call.signature
        return self._context.resolve_function_type(function, arguments, {})

    def _remembered(self, resolve: Callable[..., Any], *question: Any) -> Any:
        key = resolve.__name__, *question
        if key not in self._calls:
            self._calls[key] = resolve(*question)
        return self._calls[key]

    def _own_type(self, value: Any) -> Any:
        if value is bits.trailing_zeros:
            return self._context.resolve_value_type(trailing_zeros)
        function = getattr(value, "py_func", value)
        if not isinstance(function, FunctionType) or not mark_of(function):
            return None
        if value not in self._helpers:
            self._helpers[value] = Helper(value, self._compile)
        return self._helpers[value]
