"""Finding a row or a column of a matrix by its label."""

from arenalos._base.errors import ArenaError


class Axis:
    """The labels of the rows or of the columns. A place with no level is its lowest position."""

    def __init__(self, labels: tuple[str, ...], noun: str) -> None:
        self._labels = labels
        self._noun = noun
        self._found = dict(zip(labels[::-1], range(len(labels) - 1, -1, -1), strict=True))

    def index(self, label: str) -> int:
        """The first row or column with this label."""
        index = self._found.get(label)
        if index is None:
            index = self._found[label] = self._search(label)
        return index

    def _search(self, label: str) -> int:
        wanted = label.replace(" ", "").lower()
        if wanted in self._found:
            return self._found[wanted]
        place, at, _ = wanted.partition("@")
        here = [known for known in self._labels if known.startswith(f"{place}@")]
        if here and not at:
            return self._found[min(here, key=lambda known: float(known.partition("@")[2]))]
        halves = tuple(f"{place}{half}@" for half in "wens")
        near = here or [known for known in self._labels if known.startswith(halves)]
        hint = f"It has {', '.join(near)}" if near else f"See its .{self._noun}s"
        raise ArenaError(f"this matrix has no {self._noun} {label!r}. {hint}")
