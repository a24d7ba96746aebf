"""A model at many spots, and what the rules make of where it stands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import derived, lazy
from arenalos._base.errors import ArenaError
from arenalos._core.positions import Positions
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import places
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table, areas_of, is_grid, misfit, solids_of


class Side:
    """One side of a question: `model` at each of `spots`. Each array has an entry for each spot.

    Attributes:
        absent: Where the model would be inside a solid, and so takes no part.
        inside: [spot, piece]: whether it is inside that footprint, at whatever height.
        occupies: [spot, piece]: whether it is in or on that piece.
        proxy: The ruin that stands for it in shots and charges, or -1.
        exposed: Where the rules deny it cover.
        traced: The kernel's arrays for it, by purpose, once sight has needed them.
    """

    def __init__(
        self, table: Table, spots: Spots, model: Model, rules: TableRules, absent: NDArray[np.bool_]
    ) -> None:
        self.table, self.spots, self.model, self.rules = table, spots, model, rules
        self.absent = absent
        self.traced: dict[str, Any] = {}
        self.inside = places.in_areas(areas_of(table), spots, model, rules.inside)
        self.occupies = places.occupied(areas_of(table), spots, self.inside)
        spot, ruin = np.nonzero(self.among("ruin"))
        self.proxy = np.full(len(spots), -1)
        self.proxy[spot] = ruin if rules.ruin_proxy else -1
        self.exposed = self.in_any("container") & (not rules.container_top_cover)

    @lazy
    def touching(self) -> NDArray[np.bool_]:
        """[spot, piece]: whether any of its base is in that footprint."""
        if self.rules.inside == "touching":
            return self.inside
        return places.in_areas(areas_of(self.table), self.spots, self.model, "touching")

    @property
    def sees_out(self) -> NDArray[np.bool_]:
        """[spot, piece]: whether it sees out of that footprint."""
        return (
            self.touching if self.model.towering and self.rules.towering_sees_out else self.inside
        )

    @lazy
    def shelters(self) -> NDArray[np.bool_]:
        """[spot, piece]: whether being in that piece gives it cover from everywhere."""
        within = self.occupies if self.rules.area_cover == "none" else self.inside
        pieces = sheltering(self.table, self.rules, infantry=self.model.kind == "infantry")
        return np.asarray(within & pieces & ~self.exposed[:, None])

    @lazy
    def sheltered(self) -> NDArray[np.bool_]:
        """Where it has cover from everywhere."""
        return np.asarray(self.shelters.any(axis=1))

    @lazy
    def hidden_by(self) -> NDArray[np.bool_]:
        """[spot, piece]: whether that piece hides it from all but the nearest enemies."""
        return np.asarray(self.inside & (hiding(self.table, self.rules) & can_hide(self.model)))

    def among(self, kind: str) -> NDArray[np.bool_]:
        """`occupies`, for the pieces of one kind only."""
        return self.occupies & (areas_of(self.table).kinds == kind)

    def in_any(self, kind: str) -> NDArray[np.bool_]:
        """Where the model is in or on any piece of one kind."""
        return np.asarray(self.occupies[:, areas_of(self.table).kinds == kind].any(axis=1))

    def pieces(self, kind: str, spot: int = 0) -> list[int]:
        """The pieces of one kind that the model is in or on at one spot."""
        return np.flatnonzero(self.occupies[spot] & (areas_of(self.table).kinds == kind)).tolist()


def sheltering(table: Table, rules: TableRules, *, infantry: bool) -> NDArray[np.bool_]:
    """The pieces that give cover from everywhere to a model in them."""
    areas = areas_of(table)
    by_kind = (areas.kinds == "ruin") & rules.ruin_cover
    by_kind |= (areas.kinds == "forest") & rules.forest_screens
    if rules.area_cover == "none":
        return np.asarray(by_kind)
    is_exposed = areas.categories == "exposed"
    by_area = (is_exposed | (rules.area_cover == "all")) & infantry
    return np.asarray(by_area | (by_kind & ~is_exposed))


def hiding(table: Table, rules: TableRules) -> NDArray[np.bool_]:
    """The pieces inside which a model that `can_hide` is hidden."""
    categories = areas_of(table).categories
    hides = categories == "dense" if rules.hidden_in == "dense" else categories != "exposed"
    return np.asarray(hides & (rules.hidden_in != "none"))


def can_hide(model: Model) -> bool:
    """Whether the Hidden rule applies to it."""
    return model.kind == "infantry" and not model.has_shot


def stand(table: Table, what: str, at: Positions, model: Model, rules: TableRules) -> Side:
    """`model` at each place. Inside a solid it is absent from a `listed` one, or else an error."""
    if is_grid(table, at.places):  # the same for every block of rows
        return _on_grid(table, model, rules)
    spots, listed = at.places, at.listed
    default = Model()
    if (
        listed.all()
        and not model.hull
        and model.base <= default.base
        and model.height <= default.height
    ):
        return Side(table, spots, model, rules, np.zeros(len(spots), np.bool_))
    absent = places.collisions(solids_of(table), spots, model) >= 0
    for spot in spots[absent & ~listed][:1]:
        raise ArenaError(misfit(table, what, spot, model))
    return Side(table, spots, model, rules, absent)


@derived()
def _on_grid(table: Table, model: Model, rules: TableRules) -> Side:
    return stand(table, "the model", Positions(table.coordinates[:]), model, rules)
