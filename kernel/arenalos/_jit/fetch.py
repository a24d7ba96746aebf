"""A hint to the processor's cache."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_READ, _KEEP_NEAR, _DATA = 0, 3, 1  # the last arguments of `llvm.prefetch`


@intrinsic  # type: ignore[untyped-decorator]
def read_ahead(_: Any, pointer: Any, index: Any) -> Any:
    """Start fetching `pointer[index]`, which will soon be read. It may lie outside its array.

    `lanes.prefetch` fetches for writing, which would take shared data away from other cores.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offset = context.cast(builder, values[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(values[0], [offset]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, word(_READ), word(_KEEP_NEAR), word(_DATA)])
        return context.get_dummy_value()

    return types.none(pointer, index), lower
