"""32 integers at a time, for jitted code.

`Lanes` is LLVM's portable vector type, so one source becomes AVX2, SSE2, NEON or plain code.
Lanes are signed and wrap. `+ - * & | ^ ~ > ==` work lane by lane, and a number on the right is
copied to all lanes. A comparison gives a mask: -1 where true and 0 where false.

Loads and stores take an offset in items from the start of a contiguous array of any shape, and
check nothing unless NUMBA_BOUNDSCHECK is set.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.types.containers import UniTuple
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from arenalos._jit import llvm
from arenalos._jit.digest import this_module
from arenalos._jit.forward import inline

MODULE_DIGEST = this_module()
WIDTH = 32
CACHE_LINE = 64
Lanes = Any
"""The annotation for a vector: only Numba knows its real type."""


class _LanesType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes{bits}")


def _vector(bits: int, width: int = WIDTH) -> Any:
    return ir.VectorType(ir.IntType(bits), width)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _vector(kind.bits))


_BYTES = _LanesType(8)


def _resize(builder: Any, value: Any, wanted: Any) -> Any:
    have, want = (getattr(kind, "element", kind).width for kind in (value.type, wanted))
    if have == want:
        return value
    return builder.trunc(value, wanted) if have > want else builder.sext(value, wanted)


def _shuffle(builder: Any, left: Any, right: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(_vector(32, len(order)), order))


def _splat(builder: Any, value: Any, vector: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    blank = ir.Constant(vector, ir.Undefined)
    item = _resize(builder, value, vector.element)
    first = builder.insert_element(blank, item, ir.IntType(32)(0))
    return _shuffle(builder, first, blank, [0] * vector.count)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.sext(builder.icmp_signed(sign, a, b), a.type)


def _binary(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, values[0], _splat(builder, values[1], values[0].type))

    return lower


def _define(function: Any, emit: Callable[..., Any]) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            if isinstance(args[0], _LanesType):
                if isinstance(args[1], types.Integer):
                    return args[0](args[0], types.int64)
                if args[1] == args[0]:
                    return args[0](*args)
            return None

    for right in (_LanesType, types.Integer):
        lower_builtin(function, _LanesType, right)(_binary(emit))


for _functions, _emit in {
    (operator.add, operator.iadd): ir.IRBuilder.add,
    (operator.sub, operator.isub): ir.IRBuilder.sub,
    (operator.mul,): ir.IRBuilder.mul,
    (operator.and_, operator.iand): ir.IRBuilder.and_,
    (operator.or_, operator.ior): ir.IRBuilder.or_,
    (operator.xor,): ir.IRBuilder.xor,
    (operator.lshift,): ir.IRBuilder.shl,
    (operator.rshift,): ir.IRBuilder.lshr,  # fills with zeros
    (operator.gt,): _comparison(">"),
    (operator.eq,): _comparison("=="),
}.items():
    for _function in _functions:
        _define(_function, _emit)


def _define_unary(function: Any, emit: Callable[..., Any]) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            return args[0](*args) if isinstance(args[0], _LanesType) else None

    lower_builtin(function, _LanesType)(lambda _, builder, __, values: emit(builder, values[0]))


_define_unary(operator.invert, ir.IRBuilder.not_)
_define_unary(operator.neg, lambda builder, x: builder.sub(ir.Constant(x.type, None), x))


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)


def _lanewise(name: str) -> Callable[..., Any]:
    def typer(context: Any, left: Any, right: Any) -> Any:
        return left(left, right), _binary(llvm.on_vectors(name))

    return _intrinsic(typer)


maximum = _lanewise("smax")
minimum = _lanewise("smin")
add_saturating = _lanewise("sadd.sat")
subtract_saturating = _lanewise("ssub.sat")


def _reduction(name: str) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = llvm.on_vectors(f"vector.reduce.{name}", reduces=True)(builder, *values)
        return _resize(builder, found, ir.IntType(64))

    def typer(context: Any, lanes: Any) -> Any:
        return types.int64(lanes), lower

    return _intrinsic(typer)


greatest = _reduction("smax")
least = _reduction("smin")


def _pointer(context: Any, builder: Any, kind: Any, place: Any, vector: Any) -> Any:
    array, offset = place
    whole = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        limit = builder.sub(whole.nitems, offset.type(vector.count - 1))
        with builder.if_then(builder.icmp_unsigned(">=", offset, limit), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a vector is out of bounds",))
    return builder.bitcast(builder.gep(whole.data, [offset]), vector.as_pointer())


@_intrinsic
def load(typer: Any, array: Any, offset: Any) -> Any:
    """32 items of `array`, in lanes as wide as they are."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector(array.dtype.bitwidth)
        return builder.load(_pointer(context, builder, array, values[:2], vector), align=1)

    return _LanesType(array.dtype.bitwidth)(array, types.int64), lower


@_intrinsic
def store(typer: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write 32 items of `array`. Wider lanes are cut."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _vector(array.dtype.bitwidth)
        place = _pointer(context, builder, array, values[:2], vector)
        builder.store(_resize(builder, _splat(builder, values[2], vector), vector), place, align=1)

    return types.none(array, types.int64, lanes), lower


@_intrinsic
def like(typer: Any, example: Any, value: Any) -> Any:
    """A number in every lane, as wide as those of `example`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _splat(builder, values[1], values[0].type)

    return example(example, types.int64), lower


@_intrinsic
def prefetch(typer: Any, array: Any, offset: Any) -> Any:
    """Start fetching an item that will soon be written. One outside the array does no harm."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        llvm.fetch(builder, builder.gep(data, values[1:]), for_writing=True)

    return types.none(array, types.int64), lower


@inline
def in_whole_vectors(count: int) -> int:
    """A count of items, rounded up to a multiple of WIDTH."""
    return (count + WIDTH - 1) & -WIDTH


@inline
def prefetch_row(cells: Any, row: int, first: int) -> None:
    """`prefetch` a row of bytes from column `first` on, if the array has that row."""
    for column in range(first, cells.shape[1] if 0 <= row < len(cells) else 0, CACHE_LINE):
        prefetch(cells, row * cells.shape[1] + column)


@_intrinsic
def splat(typer: Any, value: Any) -> Any:
    """A number in every byte lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _splat(builder, values[0], _vector(8))

    return _BYTES(types.int64), lower


def _resized(bits: int) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _resize(builder, values[0], _vector(bits))

    def typer(context: Any, lanes: Any) -> Any:
        return _LanesType(bits)(lanes), lower

    return _intrinsic(typer)


narrow, to_16_bits, to_32_bits = map(_resized, (8, 16, 32))  # they cut, or extend the sign


@_intrinsic
def bytes_of(typer: Any, words: Any) -> Any:
    """The four bytes of 32-bit lanes, lowest first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Each stage is one instruction for each register: take four words from each half, sort
        # their bytes, and transpose the sorted words four by four. AVX2 is slow to move anything
        # between the halves of a register, and only the first stage does.
        fours = [[*range(n, n + 4), *range(n + 16, n + 20)] for n in range(0, 16, 4)]
        rows = [_shuffle(builder, values[0], values[0], order) for order in fours]
        rows = [builder.bitcast(row, _vector(8)) for row in rows]
        by_byte = [16 * (n // 16) + n % 4 * 4 + n // 4 % 4 for n in range(WIDTH)]
        rows = [builder.bitcast(_shuffle(builder, r, r, by_byte), _vector(32, 8)) for r in rows]
        for _ in range(2):
            orders = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
            rows = [_shuffle(builder, rows[n], rows[n + 2], o) for n in range(2) for o in orders]
        parts = [builder.bitcast(row, _vector(8)) for row in rows]
        return context.make_tuple(builder, signature.return_type, parts)

    return UniTuple(_BYTES, 4)(words), lower


@_intrinsic
def next_lanes(typer: Any, lanes: Any) -> Any:
    """Each lane gets the value of the one after it, and the last gets 0."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = ir.Constant(values[0].type, None)
        return _shuffle(builder, values[0], zeros, list(range(1, WIDTH + 1)))

    return lanes(lanes), lower


def _signs(builder: Any, lanes: Any) -> Any:
    return builder.icmp_signed("<", lanes, ir.Constant(lanes.type, None))


@_intrinsic
def where(typer: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `mask` is negative, and `no` in the rest. One may be a number."""
    kind = yes if isinstance(yes, _LanesType) else no

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = [_splat(builder, value, _vector(kind.bits)) for value in values[1:]]
        return builder.select(_signs(builder, values[0]), *choices)

    return kind(mask, yes, no), lower


@_intrinsic
def lane_bits(typer: Any, mask: Any) -> Any:
    """A number whose bit n is set if lane n is negative: 0 if none is."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(_signs(builder, values[0]), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(mask), lower


@_intrinsic
def count_bits(typer: Any, bits: Any) -> Any:
    """How many bits of a number are set."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@_intrinsic
def lane_mask(typer: Any, bits: Any) -> Any:
    """The reverse of `lane_bits`, in byte lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.bitcast(builder.trunc(values[0], ir.IntType(WIDTH)), _vector(1))
        return builder.sext(flags, _vector(8))

    return _BYTES(types.int64), lower


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


@_intrinsic
def ones_below(typer: Any, counts: Any) -> Any:
    """Bytes with so many of their lowest bits set, from 0 to 8."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector(8)
        if _has(context, "avx2"):  # it has no shift of bytes, but a look-up in 16 of them
            table = ir.Constant(
                vector, [(1 << n % 16) - 1 if n % 16 < 8 else -1 for n in range(WIDTH)]
            )
            return llvm.call(builder, "x86.avx2.pshuf.b", table, values[0])
        one = ir.Constant(_vector(16), 1)
        ones = builder.sub(builder.shl(one, builder.zext(values[0], _vector(16))), one)
        return builder.trunc(ones, vector)

    return _BYTES(counts), lower


@_intrinsic
def truncated_quotient(typer: Any, dividend: Any, divisor: Any) -> Any:
    """Of 32-bit lanes, by way of 32-bit floats: so it is right to 1 part in 8 million."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = [builder.sitofp(value, ir.VectorType(ir.FloatType(), WIDTH)) for value in values]
        return builder.fptosi(builder.fdiv(*floats), _vector(32))

    return dividend(dividend, divisor), lower


def _multiply_high(context: Any, builder: Any, left: Any, right: Any) -> Any:
    if _has(context, "avx2"):
        # LLVM misses this instruction once it has moved the widening out of a loop.
        return llvm.call(builder, "x86.avx2.pmulhu.w", left, right)
    longs = _vector(32, left.type.count)
    product = builder.mul(builder.zext(left, longs), builder.zext(right, longs))
    return builder.trunc(builder.lshr(product, ir.Constant(longs, 16)), left.type)


def _half(builder: Any, vector: Any, first: int) -> Any:
    return _shuffle(builder, vector, vector, list(range(first, first + WIDTH // 2)))


@_intrinsic
def multiply_high(typer: Any, left: Any, right: Any) -> Any:
    """The high 16 bits of the product of unsigned 16-bit lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves = [[_half(builder, value, n) for value in values] for n in (0, WIDTH // 2)]
        found = [_multiply_high(context, builder, *half) for half in halves]
        return _shuffle(builder, found[0], found[1], list(range(WIDTH)))

    return left(left, right), lower


def _scale_bytes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    # The two bytes of each 16-bit word are multiplied where they lie, so nothing is repacked.
    words = _vector(16, WIDTH // 2)
    amount, chosen = (builder.bitcast(value, words) for value in values[:2])
    fractions = [_splat(builder, value, words) for value in values[2:]]
    parts = []
    for byte in (0x00FF, -0x0100):
        keep = ir.Constant(words, byte)
        flag = builder.shl(chosen, ir.Constant(words, 8)) if byte > 0 else chosen
        fraction = builder.select(_signs(builder, flag), *fractions)
        high = _multiply_high(context, builder, builder.and_(amount, keep), fraction)
        parts.append(high if byte > 0 else builder.and_(high, keep))
    return builder.bitcast(builder.or_(*parts), _vector(8))


def _scale_words(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    # Long multiplication by the fraction's two 16-bit digits: the high word of the low product,
    # and the carry of adding it to the low word of the high one.
    words, found = _vector(16, WIDTH // 2), []
    for n in (0, WIDTH // 2):
        amount, signs = _half(builder, values[0], n), _signs(builder, _half(builder, values[1], n))
        low, high = (
            builder.select(
                signs, *(_splat(builder, builder.lshr(v, v.type(shift)), words) for v in values[2:])
            )
            for shift in (0, 16)
        )
        middle = builder.mul(amount, high)
        total = builder.add(middle, _multiply_high(context, builder, amount, low))
        carry = builder.sext(builder.icmp_unsigned("<", total, middle), words)
        found.append(builder.sub(_multiply_high(context, builder, amount, high), carry))
    return _shuffle(builder, found[0], found[1], list(range(WIDTH)))


@_intrinsic
def scale(typer: Any, amounts: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Unsigned lanes times a fraction under 1, rounded down: `yes` under `mask`, else `no`.

    A fraction has twice as many bits as a lane, which has 8 or 16.
    """
    lower = _scale_bytes if amounts.bits == 8 else _scale_words
    return amounts(amounts, amounts, types.int64, types.int64), lower


@_intrinsic
def copy_bytes(typer: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """Copy a constant `count` of bytes in one move."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _vector(8, count.literal_value)
        moved = builder.load(_pointer(context, builder, source, values[:2], vector), align=1)
        builder.store(moved, _pointer(context, builder, target, values[2:4], vector), align=1)

    return types.none(source, types.int64, target, types.int64, count), lower


@_intrinsic
def store_long(typer: Any, array: Any, place: Any, value: Any) -> Any:
    """Write the eight bytes of a number, lowest first, at any place in an array of bytes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _vector(8, 8)
        pointer = _pointer(context, builder, array, values[:2], vector)
        builder.store(builder.bitcast(values[2], vector), pointer, align=1)

    return types.none(array, types.int64, types.int64), lower
