"""32 floating-point numbers at a time, to go with the integers of `lanes.py`.

`+ - * /`, `-x` and `abs` work lane by lane, and a number on the right is copied to all lanes. A
product and a sum may be fused, so results can differ between CPUs in their last bit.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.types.containers import UniTuple
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from arenalos._jit import llvm
from arenalos._jit.digest import this_module
from arenalos._jit.lanes import WIDTH, _intrinsic, _LanesType, _pointer, _shuffle, _vector

MODULE_DIGEST = this_module()

Reals = Any
"""The annotation for a vector: only Numba knows its real type."""


class _RealsType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Reals{bits}")


def _reals(bits: int) -> Any:
    return ir.VectorType(ir.FloatType() if bits == 32 else ir.DoubleType(), WIDTH)


@register_model(_RealsType)
class _RealsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _RealsType) -> None:
        super().__init__(manager, kind, _reals(kind.bits))


def _lower(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands, bits = list(values), signature.args[0].bits
        if not isinstance(signature.args[-1], _RealsType):
            wanted = types.float32 if bits == 32 else types.float64
            item = context.cast(builder, values[-1], signature.args[-1], wanted)
            blank = ir.Constant(_reals(bits), ir.Undefined)
            first = builder.insert_element(blank, item, ir.IntType(32)(0))
            operands[-1] = _shuffle(builder, first, blank, [0] * WIDTH)
        return emit(builder, *operands)

    return lower


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, *operands: getattr(builder, name)(*operands, flags=["contract"])


def _define(function: Any, emit: Callable[..., Any]) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            if not isinstance(args[0], _RealsType):
                return None
            if isinstance(args[-1], types.Number):
                return args[0](args[0], types.float64)
            return args[0](*args) if args[-1] == args[0] else None

    for rest in ((), (_RealsType,), (types.Float,)):
        lower_builtin(function, _RealsType, *rest)(_lower(emit))


_define(operator.add, _arithmetic("fadd"))
_define(operator.sub, _arithmetic("fsub"))
_define(operator.mul, _arithmetic("fmul"))
_define(operator.truediv, _arithmetic("fdiv"))
_define(operator.neg, _arithmetic("fneg"))
_define(abs, llvm.on_vectors("fabs"))


def _choice(sign: str) -> Callable[..., Any]:
    def choose(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered(sign, left, right), left, right)

    return _intrinsic(lambda typer, left, right: (left(left, right), _lower(choose)))


at_most, at_least = _choice("<"), _choice(">")
square_root = _intrinsic(lambda typer, reals: (reals(reals), _lower(llvm.on_vectors("sqrt"))))


@_intrinsic
def load_reals(typer: Any, array: Any, offset: Any) -> Any:
    """32 items of `array`, as `lanes.load` finds them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _reals(array.dtype.bitwidth)
        return builder.load(_pointer(context, builder, array, values, vector), align=1)

    return _RealsType(array.dtype.bitwidth)(array, types.int64), lower


@_intrinsic
def store_reals(typer: Any, array: Any, offset: Any, reals: Any) -> Any:
    """Write 32 items of `array`, which are as wide as the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _pointer(context, builder, array, values[:2], _reals(array.dtype.bitwidth))
        builder.store(values[2], place, align=1)

    return types.none(array, types.int64, reals), lower


def _conversion(bits: int) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sitofp(values[0], _reals(bits))

    return _intrinsic(lambda typer, lanes: (_RealsType(bits)(lanes), lower))


to_singles, to_doubles = map(_conversion, (32, 64))  # from integer lanes


@_intrinsic
def truncated(typer: Any, reals: Any) -> Any:
    """As 32-bit integers, rounded toward 0. A number that does not fit gives any value."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptosi(values[0], _vector(32))

    return _LanesType(32)(reals), lower


@_intrinsic
def bits_of(typer: Any, reals: Any) -> Any:
    """The same bits as integers. They are negative where these are, as `where` wants a mask."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], _vector(reals.bits))

    return _LanesType(reals.bits)(reals), lower


@_intrinsic
def words_of(typer: Any, doubles: Any) -> Any:
    """The lower and the upper 32 bits of each, as integers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = builder.bitcast(values[0], _vector(32, 2 * WIDTH))
        halves = [_shuffle(builder, words, words, list(range(n, 2 * WIDTH, 2))) for n in range(2)]
        return context.make_tuple(builder, signature.return_type, halves)

    return UniTuple(_LanesType(32), 2)(doubles), lower
