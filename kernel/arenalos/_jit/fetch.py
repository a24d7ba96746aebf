"""A hint to the processor's cache."""

from __future__ import annotations

from typing import Any

from numba.core import types
from numba.extending import intrinsic

from arenalos._jit import llvm


@intrinsic  # type: ignore[untyped-decorator]
def read_ahead(_: Any, pointer: Any, index: Any) -> Any:
    """Start fetching `pointer[index]`, which will soon be read. It may lie outside its array.

    `lanes.prefetch` fetches for writing, which would take shared data away from other cores.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offset = context.cast(builder, values[1], signature.args[1], types.intp)
        llvm.fetch(builder, builder.gep(values[0], [offset]), for_writing=False)
        return context.get_dummy_value()

    return types.none(pointer, index), lower
