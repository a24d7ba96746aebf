"""Halving unsigned lanes, for jitted code."""

from typing import Any

from llvmlite import ir

from arenalos._jit.lanes import _intrinsic, _vector


@_intrinsic
def half_up(typer: Any, lanes: Any) -> Any:
    """Half of each unsigned lane, rounded up. In this form LLVM finds the one instruction."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one = ir.Constant(_vector(2 * lanes.bits), 1)
        wide = builder.add(builder.zext(values[0], one.type), one)
        return builder.trunc(builder.lshr(wide, one), values[0].type)

    return lanes(lanes), lower
