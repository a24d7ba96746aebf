"""The page as one file."""

import html
import json
from dataclasses import dataclass, field
from importlib import resources
from string import Template
from typing import Any, Self

from arenalos._api.games import checked_query
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._draw.page.answers import packed

_SCRIPTS = ("answers", "address", "paint", "map", "panel", "main")  # they share one scope


@dataclass(frozen=True)
class Page:
    """A map to click on, from `plot.page`. A notebook shows one that ends a cell.

    Attributes:
        html: The whole document, which needs no server and no network.
    """

    html: str = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Write it to an .html file, whole or not at all."""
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

    @classmethod
    def _of(cls, arena: Any, threads: Any = None, progress: Any = None, **keywords: Any) -> Self:
        """The other keywords are those of `contents`."""
        from arenalos._draw.page.contents import contents

        query = checked_query(arena, threads=threads, progress=progress)
        facts, arrays = contents(query, **keywords)
        return cls(
            Template(_static("page.html")).substitute(
                title=html.escape(arena.name),
                style=_static("page.css"),
                contents=packed(json.dumps(facts).encode()),
                arrays="\n".join(arrays),
                script="\n".join(_static(f"{name}.js") for name in _SCRIPTS),
            )
        )


def _static(name: str) -> str:
    return resources.files(__package__).joinpath("static", name).read_text("utf-8")
