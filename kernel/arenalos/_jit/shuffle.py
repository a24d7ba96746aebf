"""Fetching 32 bytes that lie near each other, with no gather, for jitted code.

Each half of a vector picks from its own 16 bytes, which is one instruction with AVX2, and one for
each half with SSSE3 or on Arm.
"""

from typing import Any

from llvmlite import ir
from numba.core import types

from arenalos._jit import llvm
from arenalos._jit.lanes import _BYTES, WIDTH, _half, _has, _intrinsic, _pointer, _shuffle, _vector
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


def _look_up_half(context: Any, builder: Any, table: Any, places: Any) -> Any:
    if _has(context, "ssse3"):
        return llvm.call(builder, "x86.ssse3.pshuf.b.128", table, places)
    if context.codegen().magic_tuple()[0].startswith(("aarch64", "arm64")):
        return llvm.call(builder, "aarch64.neon.tbl1.v16i8", table, places)
    lanes = builder.and_(places, ir.Constant(places.type, HALF_WIDTH - 1))
    found = zeros = ir.Constant(places.type, None)
    for lane in map(ir.IntType(32), range(HALF_WIDTH)):
        item = builder.extract_element(table, builder.extract_element(lanes, lane))
        found = builder.insert_element(found, item, lane)
    return builder.select(builder.icmp_signed("<", places, zeros), zeros, found)


def _look_up(context: Any, builder: Any, table: Any, places: Any) -> Any:
    if _has(context, "avx2"):
        return llvm.call(builder, "x86.avx2.pshuf.b", table, places)
    one, other = (
        _look_up_half(context, builder, _half(builder, table, n), _half(builder, places, n))
        for n in (0, HALF_WIDTH)
    )
    return _shuffle(builder, one, other, list(range(WIDTH)))


@_intrinsic
def look_up(typer: Any, table: Any, places: Any) -> Any:
    """For each byte lane, the lane of its own half of `table` that `places` names, from 0 to 15.

    A negative place gives 0.
    """
    return _BYTES(table, places), lambda context, builder, _, both: _look_up(
        context, builder, *both
    )


@_intrinsic
def lane_numbers(typer: Any) -> Any:
    """Byte lanes that hold their own numbers, from 0 to 31."""
    return _BYTES(), lambda *_: ir.Constant(_vector(8), list(range(WIDTH)))
