"""Fetching 32 bytes that lie near each other, with no gather, for jitted code.

Each half of a vector picks from its own 16 bytes, which is one instruction with AVX2.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from arenalos._jit.lanes import _BYTES, WIDTH, _has_avx2, _intrinsic, _pointer, _shuffle, _vector
from arenalos._jit.transpose import HALF_WIDTH


@_intrinsic
def load_halves(typer: Any, array: Any, first: Any, second: Any) -> Any:
    """16 bytes of `array` from the offset `first` on, and then 16 from `second` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        half = _vector(8, HALF_WIDTH)
        places = [_pointer(context, builder, array, (values[0], at), half) for at in values[1:]]
        one, other = (builder.load(place, align=1) for place in places)
        return _shuffle(builder, one, other, list(range(WIDTH)))

    return _BYTES(array, types.int64, types.int64), lower


@_intrinsic
def look_up(typer: Any, table: Any, places: Any) -> Any:
    """For each byte lane, the lane of its own half of `table` that `places` names, from 0 to 15.

    A negative place gives 0.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector(8)
        if _has_avx2(context):
            kind = ir.FunctionType(vector, [vector] * 2)
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.pshuf.b")
            return builder.call(function, values)
        starts = ir.Constant(vector, [lane & HALF_WIDTH for lane in range(WIDTH)])
        lanes = builder.or_(builder.and_(values[1], ir.Constant(vector, HALF_WIDTH - 1)), starts)
        found = zeros = ir.Constant(vector, None)
        for lane in map(ir.IntType(32), range(WIDTH)):
            item = builder.extract_element(values[0], builder.extract_element(lanes, lane))
            found = builder.insert_element(found, item, lane)
        return builder.select(builder.icmp_signed("<", values[1], zeros), zeros, found)

    return _BYTES(table, places), lower


@_intrinsic
def lane_numbers(typer: Any) -> Any:
    """Byte lanes that hold their own numbers, from 0 to 31."""
    return _BYTES(), lambda *_: ir.Constant(_vector(8), list(range(WIDTH)))
