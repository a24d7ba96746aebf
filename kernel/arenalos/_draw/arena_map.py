"""An arena as seen from above: the one description from which pictures and the page are drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.errors import whole_number
from arenalos._core.arena import Arena, Question
from arenalos._core.positions import Indices
from arenalos._core.reasons import Reasons
from arenalos._draw.sketch import Sketch
from arenalos._draw.surface import Box, Floats, Mask

if TYPE_CHECKING:
    from arenalos._draw.canvas.panel import Panel


class Framing(NamedTuple):
    """The part of a map that a picture shows, and the room that its panels may take."""

    box: Box
    panel_inches: float  # the limit on a panel's longer side
    row_inches: float = 16.5  # the width that a row of panels should keep to


class StoreyPanel(NamedTuple):
    """The plan for one storey's panel in a picture."""

    storey: int
    members: Indices  # the positions that it shows
    caption: str
    box: Box
    size: tuple[float, float]  # in inches
    line_scale: float  # see `Surface`
    detailed: bool  # whether it has room for hex numbers, or on a table for close ticks


class Painted(NamedTuple):
    """What an answer has already put on a panel, which the scenery must not hide."""

    colours: Floats  # the RGBA of each of the panel's members; all zero where there is no paint
    over_terrain: bool  # whether the colours are tints, through which terrain should show
    rules: Any  # the rules by which to draw objectives, or None for the arena's own


class ArenaMap(ABC):
    """One arena, or one area of it, divided into storeys. Units and sights are its game's own.

    Points are in the units of `arena.coordinates`. A position's cell is the shape that takes its
    colour: a hex, half a hex, or a square of a table's grid.

    Attributes:
        storey_of: The storey of each position, from 0 for the ground.
        inside: Whether each position is in the area that was asked for.
        step: The distance between neighbouring positions.
        y_upwards: Whether y grows towards the top of the map.
        zones: The names of the arena's deployment zones.
        hindrance: What a legend calls the count in a matrix's cell, with `{}` for the number.
        framing: What a picture shows unless it asks for something else.
        page_bounds: The left, top, right and bottom of the page's map, with y downwards.
        range_steps: How many steps of `ranges` make one hex or inch.
        reason_cost: The work of finding one shot's reasons, in units of about 15 ns.
    """

    arena: Arena
    storey_of: Indices
    storey_count: int
    inside: Mask
    step: float
    y_upwards: bool
    zones: Sequence[str]
    hindrance: str
    framing: Framing
    page_bounds: list[float]
    range_steps: int
    reason_cost: int

    # Positions and storeys

    def checked_storeys(self, given: object) -> list[int]:
        """The storeys that a user named, as one number or several, in order and each once."""
        what, last = f"a storey of {self.arena.name}", self.storey_count - 1
        return sorted({whole_number(what, storey, 0, last) for storey in one_or_many(given)})

    @abstractmethod
    def caption(self, storey: int) -> str:
        """A storey's name, with its levels or heights."""

    @abstractmethod
    def locate(self, label: str) -> tuple[int, float, float]:
        """The storey, x and y of a labelled place, which may be off the grid or in mid-air."""

    @abstractmethod
    def cells(self, indices: Indices) -> Floats:
        """The cells of some positions, as [position, corner, x or y]."""

    @abstractmethod
    def fits(self, unit: Any, zone: str | None = None) -> Mask:
        """Whether a unit has room to stand at each position, and within `zone` if one is named."""

    # Words

    @abstractmethod
    def describe_unit(self, unit: Any) -> str:
        """A unit in a few words, for a picture's subtitle."""

    @abstractmethod
    def menu_name(self, unit: Any) -> str:
        """A unit's entry in the page's menus. Different units may share one."""

    @abstractmethod
    def describe_modifiers(self, sight: Any) -> list[str]:
        """Phrases for whatever makes a visible target harder to hit, besides cover."""

    @abstractmethod
    def signed(self, modifier: int) -> str:
        """A modifier, written with the sign that the game's players give it."""

    # Pictures

    def framing_around(self, indices: Iterable[int], labels: Iterable[str]) -> Framing:
        """A framing that holds some positions and places: all of a map that is legible whole."""
        return self.framing

    @abstractmethod
    def plan_panels(self, storeys: Sequence[int], framing: Framing) -> list[StoreyPanel]:
        """Plan a panel for each of `storeys` that has anything to show within the framing."""

    @abstractmethod
    def draw_panel(self, panel: Panel, plan: StoreyPanel, painted: Painted | None) -> None:
        """Draw a storey's scenery on its panel, with the numbers or rulers that name places."""

    def level_colours(self, plan: StoreyPanel) -> dict[int, str]:
        """The colour of each level of a panel's bare ground, lowest first, if colour shows them."""
        return {}

    def seeing_line(self, query: Question, origin: str, to: str) -> Floats | None:
        """The (x, y) of both ends of a line along which a visible target is seen, if one is found.

        On hexes it joins the centres. On a table that line may be blocked while another sees.
        """
        return np.array([self.locate(end)[1:] for end in (origin, to)])

    # The page

    @abstractmethod
    def sketch(self, storey: int) -> Sketch:
        """A storey's scenery, with the numbers or rulers that name places, for a browser."""

    @abstractmethod
    def ranges(self, query: Question, indices: Indices) -> NDArray[Any]:
        """The range of each shot among some positions, in whole steps, as [attacker, target]."""

    @abstractmethod
    def reasons(self, query: Question, indices: Indices, cells: NDArray[Any]) -> Iterator[Reasons]:
        """The reasons for the `cells` of the shots among some positions, in blocks of rows."""

    @abstractmethod
    def outline_of(self, where: Any) -> Floats:
        """The corners of the subject of a `Reason`."""

    def without_positions(self, storey: int) -> Any:
        """The Shapely area of a storey that has no positions, for want of room to stand."""
        return shapely.Polygon()

    @abstractmethod
    def option_to_shrink(self, count: int, most: int) -> str:
        """An option of `arenalos show` that would cut `count` positions to at most `most`."""


def one_or_many(given: Any) -> Iterable[Any]:
    """The items of an argument that may be either one item or a collection of them."""
    return given if np.iterable(given) and not isinstance(given, str | bytes) else [given]
