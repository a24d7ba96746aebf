"""Built-in functions that are emitted in place.

For each set of types, Numba compiles `min`, `max`, `np.empty` and `np.zeros` as functions of their
own, with its whole pipeline. Here their usual forms are a few instructions. Any other form is left
to Numba.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils
from numba.core import types as numba_types
from numba.cpython.builtins import do_minmax
from numba.np.arrayobj import populate_array

from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
types: Any = numba_types  # its stubs are incomplete
_ALIGNMENT = 64  # a cache line, so that no vector of 16 floats lies across two


class InPlace(NamedTuple):
    """One call of a built-in function."""

    signature: Any
    emit: Callable[[Any, Any, Any], Any]  # takes the target context, the builder and the values


def in_place(typer: Any, function: Any, arguments: tuple[Any, ...]) -> InPlace | None:
    """The call of the function of type `function`, if it can be emitted in place."""
    called, kinds = getattr(function, "typing_key", None), tuple(map(types.unliteral, arguments))
    if called is min or called is max:
        if len(kinds) < 2 or not all(isinstance(kind, types.Number) for kind in kinds):
            return None
        beats = operator.lt if called is min else operator.gt
        return InPlace(
            typer.unify_types(*kinds)(*kinds),
            lambda context, builder, values: do_minmax(context, builder, kinds, values, beats),
        )
    if (called is np.empty or called is np.zeros) and 1 <= len(kinds) <= 2:
        sides = kinds[0] if isinstance(kinds[0], types.BaseTuple) else kinds[:1]
        item = getattr(kinds[1], "dtype", None) if kinds[1:] else types.float64
        if item is None or not all(isinstance(side, types.Integer) for side in sides):
            return None
        array = types.Array(item, len(sides), "C")
        shape = types.UniTuple(types.intp, len(sides)) if sides is kinds[0] else types.intp
        return InPlace(
            array(shape, *kinds[1:]),
            lambda context, builder, values: _new_array(
                context, builder, array, values[0], zeroed=called is np.zeros
            ),
        )
    return None


def _new_array(context: Any, builder: Any, kind: Any, shape: Any, *, zeroed: bool) -> Any:
    sides = [shape] if shape.type == cgutils.intp_t else cgutils.unpack_tuple(builder, shape)
    item_bytes = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides, size, wrong = list[Any](), item_bytes, cgutils.false_bit
    for side in reversed(sides):
        strides.insert(0, size)
        size, overflows = cgutils.unpack_tuple(builder, builder.smul_with_overflow(size, side), 2)
        wrong = builder.or_(wrong, builder.or_(overflows, cgutils.is_neg_int(builder, side)))
    with cgutils.if_unlikely(builder, wrong):
        context.call_conv.return_user_exc(builder, ValueError, ("an array's shape is impossible",))
    memory = context.nrt.meminfo_alloc_aligned(builder, size, _ALIGNMENT)
    start = context.nrt.meminfo_data(builder, memory)
    if zeroed:
        cgutils.memset(builder, start, size, 0)
    array = context.make_array(kind)(context, builder)
    items = builder.bitcast(start, array.data.type)
    return populate_array(array, items, sides, strides, item_bytes, memory)._getvalue()
