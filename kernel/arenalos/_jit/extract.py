"""Reading one lane of the vectors of `vectors.py`."""

from __future__ import annotations

from typing import Any

from numba.core import types

from arenalos._jit.digest import this_module
from arenalos._jit.vectors import intrinsic

MODULE_DIGEST = this_module()


@intrinsic
def lane_of(_: Any, vector: Any, lane: Any) -> Any:
    """The number in one lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float32(vector, types.int64), generate
