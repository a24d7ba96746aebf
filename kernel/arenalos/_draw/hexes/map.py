"""A hex arena as an `ArenaMap`. Its unit is the spacing of hexes, and y grows southwards."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.arena import Question
from arenalos._core.matrix.sight import Sight
from arenalos._core.positions import Indices
from arenalos._core.reasons import Reasons
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._draw import looks
from arenalos._draw.arena_map import ArenaMap, Framing, Painted, StoreyPanel
from arenalos._draw.hexes import numbers, shapes
from arenalos._draw.hexes.scenery import draw_storey, earth_colours
from arenalos._draw.sketch import Sketch
from arenalos._draw.surface import Box, Floats, Mask
from arenalos._hex.model import grid, labels
from arenalos._hex.model.arena import HexArena, layout_of, locate_place, plan_of
from arenalos._hex.model.storey_index import StoreyIndex

if TYPE_CHECKING:
    from arenalos._draw.canvas.panel import Panel

MOST_HEXES = 100_000  # in one picture
_MOST_UNCROPPED = 900  # `framing_around` shows all of a map with no more hexes than this
_CROP_MARGIN = 2  # hexes
_LEGIBLE = 0.3  # the fewest inches to a hex at which its number can be read
_PAGE_POINTS = 34  # the points to a hex for which the page's lines and symbols are sized
_PAIRS_A_BLOCK = 1 << 20  # finding their reasons takes about 100 bytes for each
_CONTOUR = looks.AIR._replace(edge=looks.FAINT, width=0.8)


class HexMap(ArenaMap):
    arena: HexArena
    step = 1.0
    y_upwards = False
    zones = ()
    hindrance = "hindrance +{}"
    range_steps = 1

    def __init__(self, arena: HexArena, area: object) -> None:
        layout = layout_of(arena)
        self.arena, self._places, self._land = arena, layout.positions, layout.terrain
        self._storeys = StoreyIndex(layout)
        self.storey_of, self.storey_count = self._storeys.of, len(self._storeys.levels)
        self._columns, self._rows = columns, rows = _checked_area(arena, area)
        self.inside = np.isin(self._places[:, 0], columns) & np.isin(self._places[:, 1], rows)
        self.reason_cost = len(columns) + len(rows)
        outermost = _outermost_hexes(columns, rows)
        self.framing = Framing(Box.around(shapes.cells(outermost), 0.12), 21.0)
        left, right, top, bottom = Box.around(shapes.centres(outermost), 0)
        self.page_bounds = [left - 0.65, top - 0.57, right + 0.65, bottom + 0.57]

    def caption(self, storey: int) -> str:
        low, high = self._storeys.levels[storey]
        levels = f"level {low}" if low == high else f"levels {low} to {high}"
        return f"{f'Storey {storey}' if storey else 'Ground'}, {levels}"

    def locate(self, label: str) -> tuple[int, float, float]:
        place = np.array([locate_place(self.arena, label)])
        x, y = shapes.spots(place)[0]
        return int(self.storey_of[self._storeys.under(place)[0]]), x, y

    def cells(self, indices: Indices) -> Floats:
        return shapes.cells(self._places[indices])

    def fits(self, unit: Unit, zone: str | None = None) -> Mask:
        return np.ones(len(self._places), bool)

    # Words

    def describe_unit(self, unit: Unit) -> str:
        return f"height {unit.height}"

    def menu_name(self, unit: Unit) -> str:
        usual = {1: "vehicle, ", 2: "Mech, "}.get(unit.height, "")
        return (usual if unit.kind == "mech" else f"{unit.kind}, ") + self.describe_unit(unit)

    def describe_modifiers(self, sight: Sight) -> list[str]:
        return [f"hindrance {sight.hindrance}", f"modifier +{sight.modifier}"]

    def signed(self, modifier: int) -> str:
        return f"+{modifier}"

    # Pictures

    def framing_around(self, indices: Iterable[int], labels: Iterable[str]) -> Framing:
        arena = self.arena
        if arena.size[0] * arena.size[1] <= _MOST_UNCROPPED:
            return self.framing
        hexes = self._places[[*indices, *map(arena.index, labels)], :2]
        start = np.maximum(hexes.min(axis=0) - _CROP_MARGIN, 0)
        stop = np.minimum(hexes.max(axis=0) + _CROP_MARGIN + 1, arena.size)
        outermost = _outermost_hexes(*map(range, start, stop))
        return self.framing._replace(box=Box.around(shapes.cells(outermost), 0.12))

    def plan_panels(self, storeys: Sequence[int], framing: Framing) -> list[StoreyPanel]:
        whole, spots = framing.box, self.arena.coordinates[:, :2]
        if whole.width * whole.height / shapes.COLUMN_SPACING > MOST_HEXES:
            raise ArenaError(
                f"{self.arena.name} has too many hexes for one picture, whose limit is "
                f"{MOST_HEXES:,}. Name an area, such as 001001-100100"
            )
        shown = whole.meets(spots[:, None]) & np.isin(self.storey_of, storeys)
        members = {storey: np.flatnonzero(shown & (self.storey_of == storey)) for storey in storeys}
        upper = _box_for_upper_storeys(spots[shown & (self.storey_of > 0)], whole)
        boxes = {storey: upper if storey else whole for storey in storeys if len(members[storey])}
        usual, plans = _inches_to_a_hex(list(boxes.values()), framing), []
        for storey, box in boxes.items():
            inches = usual
            # A storey that is nearly empty, with only a few bridges say, gets a small panel.
            if storey and len(members[storey]) < box.width * box.height / 30:
                inches = min(usual, max(0.1, 7 / max(box.width, box.height)))
            roofs = self._storeys.beneath(storey, plan_of(self.arena).roofs)
            roof = f" (roof at {roofs[:, 3].min()})" if len(roofs) else ""
            plans.append(
                StoreyPanel(
                    storey,
                    members[storey],
                    self.caption(storey) + roof,
                    box,
                    size=(box.width * inches, box.height * inches),
                    line_scale=min(1, 0.25 + 0.75 * inches / _LEGIBLE),
                    detailed=inches >= _LEGIBLE,
                )
            )
        return plans

    def draw_panel(self, panel: Panel, plan: StoreyPanel, painted: Painted | None) -> None:
        arena, storey, places = self.arena, plan.storey, self._places[plan.members]
        if storey:  # A faint trace of the ground shows where the storey is.
            panel.fill(shapes.cells(np.indices(arena.size).reshape(2, -1).T), looks.AIR)
            panel.stroke(shapes.borders(self._land.level), _CONTOUR)
        paint = np.zeros((len(places), 4)) if painted is None else painted.colours
        bare = paint[:, 3] == 0
        surfaces = draw_storey(panel, arena, self._storeys, storey, places, bare)
        if plan.detailed:
            backgrounds = np.where(bare[:, None], surfaces, paint[:, :3])
            numbers.number_panel(panel, arena, self._storeys, storey, places, backgrounds)
        else:
            numbers.add_rulers(panel, arena.size)

    def level_colours(self, plan: StoreyPanel) -> dict[int, str]:
        columns, rows = self._places[plan.members, :2].T
        return {} if plan.storey else earth_colours(self._land.level[columns, rows])

    # The page

    def sketch(self, storey: int) -> Sketch:
        sketch = Sketch(_PAGE_POINTS)
        places = self._places[self.inside & (self.storey_of == storey)]
        if storey:
            hexes = np.stack(np.meshgrid(self._columns, self._rows), axis=-1).reshape(-1, 2)
            sketch.fill(shapes.cells(hexes), looks.AIR)
        draw_storey(sketch, self.arena, self._storeys, storey, places, np.ones(len(places), bool))
        numbers.number_sketch(sketch, self.arena, self._storeys, storey, places)
        return sketch

    def ranges(self, query: Question[HexArena, Rules, Unit], indices: Indices) -> NDArray[Any]:
        blocks = np.array_split(indices, math.ceil(len(indices) / 64))  # to keep temporaries small
        return np.concatenate([self.arena.ranges(b, indices).astype(np.uint16) for b in blocks])

    def reasons(
        self, query: Question[HexArena, Rules, Unit], indices: Indices, cells: NDArray[Any]
    ) -> Iterator[Reasons]:
        from arenalos._hex.sight.reasons import reasons_between

        places, step = self._places[indices], _PAIRS_A_BLOCK // len(indices)
        for first in range(0, len(indices), step):
            rows = slice(first, first + step)
            yield reasons_between(query, places[rows], places, cells[rows])

    def outline_of(self, where: tuple[int, int]) -> Floats:
        return np.asarray(shapes.cells([where])[0])

    def option_to_shrink(self, count: int, most: int) -> str:
        """The `--area` of the largest square that starts at this area's north-west corner."""
        first, last = np.array([(self._columns[n], self._rows[n]) for n in (0, -1)])
        reaches = np.sort((self._places[self.inside, :2] - first).max(axis=1))
        corner = np.minimum(first + max(reaches[most] - 1, 0), last)
        ends = (grid.hex_label(self.arena.size, *each.tolist()) for each in (first, corner))
        return "--area " + "-".join(ends)


def _checked_area(arena: HexArena, area: object) -> tuple[range, range]:
    """The columns and rows of an area such as "0101-2020", or for None those of the whole map."""
    if area is None:
        return range(arena.size[0]), range(arena.size[1])
    blocks = labels.blocks(arena.size, area) if isinstance(area, str) else []
    if len(blocks) != 1:
        ends = (grid.hex_label(arena.size, *at) for at in ((0, 0), np.subtract(arena.size, 1)))
        raise ArenaError(f"an area is one block of hexes, such as {'-'.join(ends)!r}, not {area!r}")
    return blocks[0][:2]


def _outermost_hexes(columns: range, rows: range) -> list[tuple[int, int]]:
    """A few hexes with the bounds of a whole block. Its second column may reach higher or lower."""
    return [(column, row) for column in (*columns[:2], columns[-1]) for row in (rows[0], rows[-1])]


def _box_for_upper_storeys(spots: Floats, whole: Box) -> Box:
    """The box round the upper storeys' positions if that saves much room, and otherwise `whole`."""
    if not len(spots):
        return whole
    own = Box.around(spots, 1.6).within(whole)
    return own if own.width * own.height < 0.45 * whole.width * whole.height else whole


def _inches_to_a_hex(boxes: list[Box], framing: Framing) -> float:
    """The scale of a picture whose panels show `boxes`.

    Three panels fit in a row if hex numbers stay legible at that scale. The framing's limits on the
    size of one panel, and of all together, come before legible numbers.
    """
    side, longest = max(framing.box.width, framing.box.height), framing.panel_inches
    row = sum(box.width for box in boxes[:3]) or 1
    area = sum(box.width * box.height for box in boxes) or 1
    wanted = max(min(0.6, 9 / side, framing.row_inches / row), _LEGIBLE)
    return min(wanted, longest / side, 1.3 * longest / math.sqrt(area))
