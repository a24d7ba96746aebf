"""Pointers, which are indexed without Numba's strides and its test for a negative index.

Numba frees an array after the last use of its name, whatever points into it. So take pointers only
to arguments, or to arrays that are used again later.
"""

from __future__ import annotations

from typing import Any

from numba.core import cgutils
from numba.core.types import float32, uint32
from numba.core.types.misc import CPointer
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def flat(_: Any, array: Any) -> Any:
    """A pointer to the first item of a C-ordered array."""

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return cgutils.create_struct_proxy(array)(context, builder, arguments[0]).data

    return (CPointer(array.dtype)(array), lower) if array.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def bits_of(_: Any, array: Any) -> Any:
    """As `flat`, for reading each float32 as a uint32."""
    pointer = CPointer(uint32)

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = cgutils.create_struct_proxy(array)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(pointer))

    return (pointer(array), lower) if array == float32[::1] else None
