"""One side of a question: a model at one spot or many, with its records and its ranges.

Numba is imported only once a side is asked something, so that bad input is refused quickly.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import derived, lazy
from arenalos._base.errors import ArenaError
from arenalos._core.positions import Positions
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import places
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table, areas_of, is_grid, misfit, solids_of
from arenalos._table.sight.kernel.records import OCCUPIES, Crowd, Figures, TableLayout
from arenalos._table.sight.layout import layout


class Volume(NamedTuple):
    """The space that a model takes: everything within `radius` of `shape`, between two heights."""

    shape: Any
    radius: float
    bottom: float
    top: float


class Side:
    """`model` at each of `spots`. It is `absent` where it would be inside a solid."""

    def __init__(
        self, table: Table, spots: Spots, model: Model, rules: TableRules, absent: NDArray[np.bool_]
    ) -> None:
        self.table, self.spots, self.model, self.rules = table, spots, model, rules
        self.absent = absent

    @lazy
    def layout(self) -> TableLayout:
        """The layout with this model alone."""
        return layout(self.table, self.rules, (self.model,))

    @lazy
    def crowd(self) -> Crowd:
        """The model, placed: one game, with a unit at each spot."""
        from arenalos._table.sight.kernel.steps import new_crowd

        points = np.array(self.spots[None], np.float64, order="C")
        kinds = np.zeros(points.shape[:2], np.int64)
        return new_crowd(self.layout, points, kinds, kinds, 0, self.absent[None].copy())

    @lazy
    def figures(self) -> Figures:
        """The model's bodies, for the tracer."""
        from arenalos._table.sight.shots import figures_of

        return figures_of(self.layout, self.crowd)

    @property
    def proxy(self) -> NDArray[np.int64]:
        """For each spot, the ruin that stands for the model in shots and charges, or -1."""
        return self.crowd.placed["proxy"][0]

    @lazy
    def placed(self) -> Any:
        """The PLACED record of the first spot."""
        return self.crowd.placed[0].view(np.recarray)[0]

    @property
    def relations(self) -> NDArray[np.uint16]:
        """How the model at the first spot stands to each piece, as in `Crowd.relations`."""
        return np.asarray(self.crowd.relations[0, 0])

    def related(self, relation: int) -> list[int]:
        """The pieces to which the model at the first spot has a relation, such as HIDES."""
        return np.flatnonzero(self.relations & relation).tolist()

    def pieces(self, kind: str) -> list[int]:
        """The pieces of one kind that the model at the first spot is in or on."""
        return [piece for piece in self.related(OCCUPIES) if self.table.pieces[piece].kind == kind]


def stand(table: Table, what: str, at: Positions, model: Model, rules: TableRules) -> Side:
    """`model` at each place. Inside a solid it is absent from a `listed` one, or else an error."""
    if is_grid(table, at.places):
        return _on_grid(table, model, rules)
    spots, default = at.places, Model()
    small = not model.hull and model.base <= default.base and model.height <= default.height
    if small and at.listed.all():  # a table's positions are where the default model fits
        return Side(table, spots, model, rules, np.zeros(len(spots), np.bool_))
    absent = places.collisions(solids_of(table), spots, model) >= 0
    for spot in spots[absent & ~at.listed][:1]:
        raise ArenaError(misfit(table, what, spot, model))
    return Side(table, spots, model, rules, absent)


@derived()
def _on_grid(table: Table, model: Model, rules: TableRules) -> Side:
    """`model` at all the table's positions: the columns for every row or block of rows."""
    return stand(table, "the model", Positions(table.coordinates[:]), model, rules)


def ranges(attackers: Side, targets: Side) -> NDArray[np.float64]:
    """[attacker, target]: the inches between their bases, or the ruins that stand for them."""
    from arenalos._table.sight.shots import ranges_between

    return np.asarray(ranges_between(attackers.layout, attackers.crowd, targets.crowd)[0])


def extent(side: Side, spot: int = 0) -> Volume:
    """The model's base, its hull if it has no base, or the ruin that stands for it."""
    ruin, z = side.proxy[spot], float(side.spots[spot, 2])
    if ruin >= 0:
        return Volume(areas_of(side.table).shapes[ruin], 0.0, 0.0, side.table.pieces[ruin].height)
    shapes, radius = places.footprints(side.spots[spot, None], side.model)
    return Volume(shapes[0], radius, z, z + side.model.height if side.model.hull else z)
