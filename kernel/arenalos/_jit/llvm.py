"""Emitting calls of LLVM's own intrinsic functions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

_KEEP_NEAR, _DATA = 3, 1  # the last arguments of `llvm.prefetch`


def call(builder: Any, name: str, *values: Any, result: Any = None) -> Any:
    """Emit a call of `llvm.<name>`. Its `result` has the type of the first value, unless given."""
    kind = ir.FunctionType(result or values[0].type, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, values)


def on_vectors(name: str, *, reduces: bool = False) -> Callable[..., Any]:
    """What emits a function for any type of vector. One that `reduces` gives a single number."""

    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        full = f"{name}.v{vector.count}{vector.element.intrinsic_name}"
        return call(builder, full, *values, result=vector.element if reduces else vector)

    return emit


def fetch(builder: Any, pointer: Any, *, for_writing: bool) -> None:
    """Emit a hint to start bringing an item into the nearest cache."""
    hints = map(ir.IntType(32), (int(for_writing), _KEEP_NEAR, _DATA))
    place = builder.bitcast(pointer, cgutils.voidptr_t)
    call(builder, "prefetch.p0", place, *hints, result=ir.VoidType())
