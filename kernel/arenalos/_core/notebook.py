"""How an arena shows itself in a notebook."""

from typing import Any

from arenalos._base.errors import ArenaError


class Displayed:
    """An arena that ends a notebook's cell shows its page, or its `repr` if it is too large."""

    def _repr_html_(self: Any) -> str | None:
        from arenalos._draw.page.page import Page

        try:
            return Page._of(self)._repr_html_()
        except ArenaError:
            return None
