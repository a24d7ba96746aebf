"""Finding a row or a column of a matrix by its label."""

from arenalos._base.derived import lazy
from arenalos._base.errors import ArenaError


class Axis:
    """The labels of a matrix's rows or of its columns. `noun` is "row" or "column"."""

    def __init__(self, labels: tuple[str, ...], noun: str) -> None:
        self._labels = labels
        self._noun = noun
        self._first = dict(zip(labels[::-1], range(len(labels) - 1, -1, -1), strict=True))

    def index(self, label: str) -> int:
        """The first row or column with this label. One with no `@` means the lowest level there."""
        if (index := self._first.get(label)) is not None:
            return index
        wanted = label.replace(" ", "").lower()
        if (
            index := self._first.get(wanted if "@" in wanted else self._lowest(wanted))
        ) is not None:
            return index
        place = wanted.partition("@")[0]
        halves = [known for half in "wens" for known in self._by_place.get(place + half, ())]
        near = self._by_place.get(place) or sorted(halves, key=self._first.__getitem__)
        hint = f"It has {', '.join(near)}" if near else f"See its .{self._noun}s"
        raise ArenaError(f"this matrix has no {self._noun} {label!r}. {hint}")

    def _lowest(self, place: str) -> str:
        here = self._by_place.get(place, ())
        return min(here, key=lambda label: float(label.partition("@")[2]), default=place)

    @lazy
    def _by_place(self) -> dict[str, list[str]]:
        """The labels at each hex, half hex or point, which is the part before the `@`."""
        found: dict[str, list[str]] = {}
        for label in self._labels:
            place, at, _ = label.partition("@")
            if at:
                found.setdefault(place, []).append(label)
        return found
