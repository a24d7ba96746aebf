"""32 loads or stores at scattered places, for jitted code.

The CPU's own gather is no faster than plain loads on many processors, and AVX2 has no scatter.
These read their indices two at a time, which leaves more of the load ports for the items. Indices
are 32-bit, never negative, and checked only if NUMBA_BOUNDSCHECK is set.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple

from arenalos._jit.lanes import WIDTH, _intrinsic, _LanesType, _pointer, _shuffle, _splat, _vector

_LONG = ir.IntType(64)
_SET_BITS = bytes(  # for each byte, the places of its set bits, and then those of the rest
    place for byte in range(256) for place in sorted(range(8), key=lambda n: ~byte >> n & 1)
)


def _items(context: Any, builder: Any, kind: Any, place: Any, first: int, count: int) -> list[Any]:
    """Some consecutive items of an array, loaded 64 bits at a time."""
    bits, found = kind.dtype.bitwidth, []
    for n in range(first, first + count, 64 // bits):
        at = place[0], builder.add(place[1], _LONG(n))
        pointer = _pointer(context, builder, kind, at, _vector(bits, 64 // bits))
        word = builder.load(builder.bitcast(pointer, _LONG.as_pointer()), align=1)
        found += [builder.lshr(word, _LONG(shift)) for shift in range(0, 64, bits)]
    return [builder.trunc(item, ir.IntType(bits)) for item in found]


def _item(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int = 1) -> Any:
    """A pointer to group number `index` of an array, in groups of `count` items."""
    bits, index = kind.dtype.bitwidth, builder.zext(index, _LONG)
    _pointer(
        context, builder, kind, (array, builder.mul(index, _LONG(count))), _vector(bits, count)
    )
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, ir.IntType(count * bits).as_pointer()), [index])


def _loaded(context: Any, builder: Any, signature: Any, values: Any, count: int) -> list[Any]:
    """The group of `count` items for each lane, as one number."""
    table, indices, _ = signature.args
    return [
        builder.load(_item(context, builder, table, values[0], index, count), align=1)
        for first in range(0, WIDTH, 2)
        for index in _items(context, builder, indices, values[1:], first, 2)
    ]


def _in_lanes(builder: Any, items: list[Any]) -> Any:
    lanes = ir.Constant(ir.VectorType(items[0].type, len(items)), ir.Undefined)
    for lane, item in enumerate(items):
        lanes = builder.insert_element(lanes, item, ir.IntType(32)(lane))
    return lanes


@_intrinsic
def gather(typer: Any, table: Any, indices: Any, start: Any) -> Any:
    """`table[indices[start + n]]` in lane n, counting items as `lanes.load` does."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _in_lanes(builder, _loaded(context, builder, signature, values, 1))

    return _LanesType(table.dtype.bitwidth)(table, indices, types.int64), lower


@_intrinsic
def gather_pairs(typer: Any, table: Any, indices: Any, start: Any) -> Any:
    """`gather` for a table of pairs, with one load for each: the first items, and the second."""
    bits = table.dtype.bitwidth

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Of each four couples of lanes, the middle two are loaded crosswise. Parting the pairs
        # then moves nothing between the halves of a register, at which AVX2 is slow.
        pairs = _loaded(context, builder, signature, values, 2)
        order = [n & ~6 | (n & 2) << 1 | (n & 4) >> 1 for n in range(WIDTH)]
        items = builder.bitcast(
            _in_lanes(builder, [pairs[n] for n in order]), _vector(bits, 2 * WIDTH)
        )
        both = [
            _shuffle(builder, items, items, [2 * n + which for n in order]) for which in range(2)
        ]
        return context.make_tuple(builder, signature.return_type, both)

    return UniTuple(_LanesType(bits), 2)(table, indices, types.int64), lower


@_intrinsic
def scatter(typer: Any, table: Any, indices: Any, lanes: Any) -> Any:
    """`table[indices[n]] = lane n`, for lanes as wide as its items."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        # Eight are loaded before any is stored, or each load would wait for the last store's place.
        for first in range(0, WIDTH, 8):
            places = _items(context, builder, indices, (values[1], _LONG(0)), first, 8)
            for n, index in enumerate(places, first):
                item = builder.extract_element(values[2], ir.IntType(32)(n))
                builder.store(item, _item(context, builder, table, values[0], index))

    return types.none(table, indices, lanes), lower


@_intrinsic
def list_lanes(typer: Any, indices: Any, start: Any, lanes: Any, first: Any) -> Any:
    """Write `first + n` from `indices[start]` on, for each bit n of the 32 in `lanes` that is set.

    It returns where the list ends, and may overwrite the eight items from there on. It has no
    branch, whereas a loop over the bits would end where the processor does not expect.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, end, bits, number = values
        vector, places = _vector(indices.dtype.bitwidth, 8), _vector(8, 8)
        table = context.insert_const_bytes(builder.module, _SET_BITS, "set_bits")
        table = builder.bitcast(table, cgutils.voidptr_t)
        for shift in map(_LONG, range(0, WIDTH, 8)):
            byte = builder.and_(builder.lshr(bits, shift), _LONG(255))
            row = builder.gep(table, [builder.mul(byte, _LONG(8))])
            found = builder.load(builder.bitcast(row, places.as_pointer()), align=1)
            offset = builder.add(_splat(builder, number, vector), _splat(builder, shift, vector))
            place = _pointer(context, builder, indices, (array, end), vector)
            builder.store(builder.add(builder.zext(found, vector), offset), place, align=1)
            end = builder.add(end, builder.ctpop(byte))
        return end

    return types.int64(indices, types.int64, types.int64, types.int64), lower
