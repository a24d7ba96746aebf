"""Transposing a block of bytes in registers, for jitted code."""

from typing import Any

from numba.core import types

from arenalos._jit.lanes import WIDTH, _intrinsic, _pointer, _shuffle, _vector

HALF_WIDTH = WIDTH // 2


@_intrinsic
def transpose(
    typer: Any, source: Any, start: Any, pitch: Any, target: Any, place: Any, target_pitch: Any
) -> Any:
    """Transpose 32 rows of 16 bytes into 16 rows of 32."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(kind: Any, block: Any, number: int, width: int) -> Any:
            array, first, step = block
            offset = builder.add(first, builder.mul(step, step.type(number)))
            return _pointer(context, builder, kind, (array, offset), _vector(8, width))

        halves = [builder.load(row(source, values[:3], n, 16), align=1) for n in range(WIDTH)]
        rows = [_shuffle(builder, halves[n], halves[n + 16], list(range(WIDTH))) for n in range(16)]
        # Four perfect shuffles transpose each 16-byte half of the rows.
        orders = [
            [half + part + n + side for half in (0, 16) for n in range(8) for side in (0, WIDTH)]
            for part in (0, 8)
        ]
        for _ in range(4):
            rows = [_shuffle(builder, rows[n], rows[n + 8], o) for n in range(8) for o in orders]
        for n, transposed in enumerate(rows):
            builder.store(transposed, row(target, values[3:], n, WIDTH), align=1)

    number = types.int64
    return types.none(source, number, number, target, number, number), lower
