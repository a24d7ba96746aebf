"""Vectors of float32 for jitted code, over LLVM's portable vector type.

Arithmetic mixes vectors with plain numbers. A comparison gives a uint64 with one bit a lane.
Only `mul_add` is fused, and nothing is reordered, so every CPU gives the same bits for the rest. A
vector has 8 lanes, unless it comes from `of_width`. LLVM cuts it into as many registers as needed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.types.containers import UniTuple
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from arenalos._jit import llvm
from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
LANES = 8
EVERY_LANE = np.uint64((1 << LANES) - 1)
_START = cgutils.intp_t(0)
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class Floats(types.Type):
    """Numba's type for a vector of float32."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"Floats{lanes}")


@register_model(Floats)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Floats) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.lanes))


def _widen(context: Any, builder: Any, value: Any, kind: Any, lanes: int) -> Any:
    """A value as a vector: itself, or a plain number copied to every lane."""
    if isinstance(kind, Floats):
        return value
    single = ir.Constant(ir.VectorType(ir.FloatType(), 1), None)
    number = context.cast(builder, value, kind, types.float32)
    single = builder.insert_element(single, number, ir.IntType(32)(0))
    order = ir.Constant(ir.VectorType(ir.IntType(32), lanes), [0] * lanes)
    return builder.shuffle_vector(single, single, order)


def _lanewise(emit: Callable[..., Any], result: Any, kinds: tuple[Any, ...]) -> Any:
    """The signature and code generator of an intrinsic whose instructions `emit` writes.

    `kinds` are the types of its arguments, of which any plain number is copied to every lane.
    `result` is the type that it returns, or None for a vector.
    """
    vector = next(kind for kind in kinds if isinstance(kind, Floats))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair, vector.lanes) for pair in pairs))

    return (result or vector)(*kinds), generate


def _binary(emit: Callable[..., Any]) -> Any:
    """The intrinsic of two arguments whose instructions `emit` writes."""
    return intrinsic(lambda _, a, b: _lanewise(emit, None, (a, b)))


def _above(builder: Any, a: Any, b: Any) -> Any:
    """Emit a uint64 with a bit for each lane in which a > b."""
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


def _choose(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """Emit `yes` in the lanes where a > b, and `no` in the others."""
    return builder.select(builder.fcmp_ordered(">", a, b), yes, no)


def _define(operation: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Let `emit` write a Python operator's instructions, when either operand is a vector."""

    @infer_global(operation)
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, _: Any) -> Any:
            has_vector = any(isinstance(kind, Floats) for kind in kinds)
            return _lanewise(emit, result, kinds)[0] if has_vector else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, result, signature.args)[1](context, builder, signature, values)

    for operands in (Floats, Floats), (Floats, types.Number), (types.Number, Floats):
        lower_builtin(operation, *operands)(lower)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.gt, _above, types.uint64)
_define(operator.lt, lambda builder, a, b: _above(builder, b, a), types.uint64)

larger = _binary(lambda builder, a, b: _choose(builder, a, b, a, b))
smaller = _binary(lambda builder, a, b: _choose(builder, b, a, a, b))


@intrinsic
def if_above(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where a > b, and `no` in the others."""
    return _lanewise(_choose, None, (a, b, yes, no))


sqrt = intrinsic(lambda _, a: _lanewise(llvm.on_vectors("sqrt"), None, (a,)))
size_of = intrinsic(lambda _, a: _lanewise(llvm.on_vectors("fabs"), None, (a,)))


@intrinsic
def mul_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one instruction where there is one. Its last bit depends on that."""
    return _lanewise(llvm.on_vectors("fmuladd"), None, (a, b, c))


@intrinsic
def where(_: Any, bits: Any, yes: Any, no: Any) -> Any:
    """The vector `yes` in the lanes whose bit is set, and `no` in the others."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.trunc(values[0], ir.IntType(yes.lanes))
        mask = builder.bitcast(mask, ir.VectorType(ir.IntType(1), yes.lanes))
        return builder.select(mask, values[1], _widen(context, builder, values[2], no, yes.lanes))

    return yes(types.uint64, yes, no), generate


def _row(context: Any, builder: Any, signature: Any, values: Any, first: Any, lanes: int) -> Any:
    """Emit a pointer to a vector at `array[block, row, first]`, from a call's first arguments."""
    kind, check = signature.args[0], context.enable_boundscheck
    view = context.make_array(kind)(context, builder, values[0])
    index = [context.cast(builder, values[n], signature.args[n], types.intp) for n in (1, 2)]
    index.append(first)
    start = cgutils.get_item_pointer(context, builder, kind, view, index, boundscheck=check)
    return builder.bitcast(start, ir.VectorType(ir.FloatType(), lanes).as_pointer())


def _load(context: Any, builder: Any, signature: Any, values: Any, first: Any = _START) -> Any:
    """Emit a load of the vector that a call returns, from where `_row` points."""
    lanes = signature.return_type.lanes
    start = _row(context, builder, signature, values, first, lanes)
    return builder.load(start, align=4, typ=ir.VectorType(ir.FloatType(), lanes))


def of_width(lanes: int) -> tuple[Any, Any, Any]:
    """`splat`, `load` and `store`, for vectors with so many lanes."""

    @intrinsic
    def splat(_: Any, number: Any) -> Any:
        """`number` in every lane."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _widen(context, builder, values[0], number, lanes)

        return Floats(lanes)(number), generate

    @intrinsic
    def load(_: Any, array: Any, block: Any, row: Any) -> Any:
        """`array[block, row, :]`, of a contiguous float32 array with an item for each lane."""
        return Floats(lanes)(array, block, row), _load

    @intrinsic
    def store(_: Any, array: Any, block: Any, row: Any, value: Any) -> Any:
        """Write what `load` reads."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            start = _row(context, builder, signature, values, _START, lanes)
            builder.store(values[3], start, align=4)

        return types.none(array, block, row, Floats(lanes)), generate

    return splat, load, store


splat, load, store = of_width(LANES)


def part_loader(lanes: int) -> Any:
    """A `load` for rows of so many lanes, with one more argument that can ask for only a part."""

    @intrinsic
    def load_part(_: Any, array: Any, block: Any, row: Any, first: Any) -> Any:
        """All of `array[block, row, :]` if `first` is None, or else the 8 lanes from there on."""
        if first == types.none:
            return Floats(lanes)(array, block, row, first), _load

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _load(context, builder, signature, values, values[3])

        return Floats(LANES)(array, block, row, types.intp), generate

    return load_part


@intrinsic
def with_rows(_: Any, array: Any, shape: Any) -> Any:
    """A contiguous array whose `shape`, after the first axis, is known to be these constants.

    LLVM can then index it with no multiplications, and keeps no strides in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        known = cgutils.unpack_tuple(builder, values[1])
        view.shape = cgutils.pack_array(builder, [builder.extract_value(view.shape, 0), *known])
        return impl_ret_borrowed(context, builder, array, view._getvalue())

    return array(array, UniTuple(types.intp, array.ndim - 1)), generate
