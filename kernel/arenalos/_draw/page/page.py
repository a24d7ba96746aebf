"""The page as one HTML file, put together from `static/` and an arena's contents."""

import html
from dataclasses import dataclass, field
from importlib import resources
from string import Template
from typing import Any

from arenalos._api.games import checked_query
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, check_name, write_atomically

# The scripts are joined in this order into one module, so each sees the others' names.
_SCRIPTS = ("answers", "places", "address", "paint", "map", "panel", "main")


@dataclass(frozen=True)
class Page:
    """A map to click on, from `plot.page`. A notebook shows one that ends a cell.

    Attributes:
        html: The whole document, which needs no server and no network.
    """

    html: str = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Write the page to an .html file, whole or not at all."""
        check_name(path, ".html")
        with write_atomically(path) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles, keys and script apart from the notebook's.
        return (
            '<iframe title="Lines of sight" sandbox="allow-scripts" allow="clipboard-write" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def make_page(arena: Any, threads: Any = None, progress: Any = None, **keywords: Any) -> Page:
    """Trace an arena and build its page. The other keywords are those of `contents`."""
    from arenalos._draw.page.contents import contents  # It needs Shapely, which is slow to import.

    facts, arrays = contents(checked_query(arena, threads=threads, progress=progress), **keywords)
    return Page(
        Template(_static("page.html")).substitute(
            title=html.escape(arena.name),
            style=_static("page.css"),
            contents=facts,
            arrays="\n".join(arrays),
            script="\n".join(_static(f"{name}.js") for name in _SCRIPTS),
        )
    )


def notebook_html(arena: Any) -> str | None:
    """The HTML that shows an arena's page in a notebook, or None if it is too large for a page."""
    try:
        return make_page(arena)._repr_html_()
    except ArenaError:
        return None


def _static(name: str) -> str:
    return resources.files(__package__).joinpath("static", name).read_text("utf-8")
