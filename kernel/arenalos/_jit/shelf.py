"""Any number of like tuples of arrays, handed to a kernel without copying them.

A tuple of such tuples would compile the kernel again for each length, and Numba's typed list is
compiled anew in every process. So a *shelf* is a pair: the first item, which gives the type, and an
int64 table with a row for each item, which holds the address and the shape of each of its arrays.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core import cgutils
from numba.core import types as numba_types
from numba.extending import intrinsic
from numba.np import arrayobj

types: Any = numba_types  # its stubs are incomplete


class Shelf:
    """Tuples of C-ordered arrays, all of the same types. It keeps them alive.

    Attributes:
        for_kernel: The pair that `take` reads. It is of use only while the shelf lives.
    """

    def __init__(self, items: Sequence[tuple[Any, ...]]) -> None:
        self._items = [tuple(item) for item in items]
        kinds = {tuple((each.dtype, each.ndim) for each in item) for item in self._items}
        assert len(kinds) == 1 and all(each.flags.c_contiguous for item in items for each in item)
        rows = [[n for each in item for n in (each.ctypes.data, *each.shape)] for item in items]
        self.for_kernel = self._items[0], np.array(rows, np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def take(_: Any, like: Any, row: Any) -> Any:
    """The item of a shelf, given its first item and a pointer to a row of its table."""

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        arrays, used = [], 0
        for kind in like:
            address, *shape = (
                builder.load(cgutils.gep(builder, arguments[1], used + n))
                for n in range(1 + kind.ndim)
            )
            used += 1 + kind.ndim
            array = context.make_array(kind)(context, builder)
            size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
            strides = [context.get_constant(types.intp, size)]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            data = builder.inttoptr(address, array.data.type)
            arrayobj.populate_array(array, data, shape, strides, strides[-1], meminfo=None)
            arrays.append(array._getvalue())
        return context.make_tuple(builder, like, arrays)

    return like(like, row), lower
