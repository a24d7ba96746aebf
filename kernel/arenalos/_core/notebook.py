"""How an arena shows itself in a notebook.

A notebook asks the arena itself for HTML, but drawing lies far above the arenas. So the top of the
package says here which function draws one.
"""

from collections.abc import Callable
from typing import Any

_draw: Callable[[Any], str | None]


def show_arenas_with(draw: Callable[[Any], str | None]) -> None:
    """Set the function that gives an arena's HTML, or None to show its `repr`."""
    global _draw
    _draw = draw


class Displayed:
    """An arena that ends a notebook's cell shows its page, or its `repr` if it is too large."""

    def _repr_html_(self) -> str | None:
        return _draw(self)
