"""What a picture needs from a game."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from arenalos._core.arena import Question
from arenalos._draw.canvas.paint import Mask, Paint
from arenalos._draw.canvas.panel import Panel
from arenalos._draw.canvas.sheet import Sheet


class Drawing(Protocol):
    """One arena in one picture, from `Game.drawing`. Units and sights are that game's own.

    Attributes:
        panels: Those drawn so far, by storey.
        zones: The names of the arena's zones.
        hindrance: What the legend calls a cell's count, with `{}` for the number.
        max_panel_inches: The longest that a panel's side may be. A caller may lower it.
    """

    storey_count: int
    panels: dict[int, Panel]
    hindrance: str
    max_panel_inches: float

    @property
    def zones(self) -> Sequence[str]: ...

    def locate(self, label: str) -> tuple[int, float, float]:
        """The storey and the point of a position."""

    def fits(self, unit: Any, zone: str | None = None) -> Mask:
        """For each position, whether the unit can stand there, and within `zone` if given."""

    def crop(self, indices: Iterable[int], labels: Iterable[str]) -> None:
        """If the arena is too large to read whole, show only the part around these positions."""

    def draw_storeys(
        self, sheet: Sheet, chosen: Sequence[int], paint: Paint | None
    ) -> dict[int, Panel]:
        """A panel for each chosen storey that has anything to show."""

    def draw_line(self, sheet: Sheet, sight: Any, query: Question) -> None:
        """One line of sight, from the side and from above."""

    def describe_unit(self, unit: Any) -> str:
        """A few words for a subtitle."""

    def describe_modifiers(self, sight: Any) -> list[str]:
        """What makes a visible target harder to hit, besides cover."""
