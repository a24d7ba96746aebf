"""What the decorators note on a function, for the compiler to find later."""

from __future__ import annotations

from typing import Literal, NamedTuple

Role = Literal["kernel", "helper", "inline", "noinline"]


class Mark(NamedTuple):
    """How a function is to be compiled."""

    role: Role
    negative_indices: bool

    def put_on(self, function: object) -> None:
        """Note this on `function`."""
        vars(function)["_jit_mark"] = self


def mark_of(function: object) -> Mark | None:
    """The mark of a jitted function, or None for any other."""
    return vars(function).get("_jit_mark")
