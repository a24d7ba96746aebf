"""What a library must know of each game: what decides a matrix, and its pairs' ranges."""

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, cast

from arenalos._base.errors import ArenaError
from arenalos._bulk import ranges
from arenalos._core.arena import Arena
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.rules.either import AnyRules, AnyUnit
from arenalos._core.rules.hexes import KINDS, Unit
from arenalos._core.rules.tables import Model, TableRules
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.digests import unjoined

if TYPE_CHECKING:
    from arenalos._table.model.table import Table


def needs_arena(los: Matrix) -> bool:
    """Whether the ranges of a matrix's pairs depend on more than their labels and the units."""
    return isinstance(los.rules, TableRules) and los.rules.ruin_proxy


def measure_of(los: Matrix, arena: Any) -> ranges.Measure | None:
    """How to measure a matrix's pairs. `arena` is its own, or None."""
    if provenance_of(los).grid == "hex":
        return ranges.on_hexes(los, arena)
    if isinstance(arena, HexArena):
        raise ranges.another_arena(arena)
    return ranges.on_table(los, arena)


def beyond_fingerprint(arena: Arena) -> str:
    """A digest of whatever decides an arena's matrices and is not in its fingerprint, or ""."""
    if isinstance(arena, HexArena):
        return unjoined(plan_of(arena))
    # A fingerprint leaves out "dense", which makes a walkway's footprint block.
    pieces = enumerate(cast("Table", arena).pieces)
    return "".join(f" {n}" for n, one in pieces if (one.kind, one.category) == ("walkway", "dense"))


def plainest(arena: Arena | None, rules: AnyRules, unit: AnyUnit, *, is_target: bool) -> AnyUnit:
    """The unit that stands for all those whose matrices equal this one's, at one end of the shot.

    Two units are alike if the kernels would be given the same description of both. With no arena,
    they must be alike on every arena. Keys are made from the result, so its choice must not change.
    """
    if isinstance(unit, Model):
        assert isinstance(rules, TableRules)
        return _plainest_model(unit, rules)
    if unit.kind == KINDS[0]:
        return unit
    from arenalos._hex.sight.numbers import body_on

    layout = layout_of(arena) if isinstance(arena, HexArena) else None
    own, kinds = body_on(layout, unit, is_target), (Unit(unit.height, kind) for kind in KINDS)
    return next(other for other in kinds if body_on(layout, other, is_target) == own)


@functools.lru_cache(256)
def _plainest_model(model: Model, rules: TableRules) -> Model:
    """`model`, with each field that sight does not notice put back to its default."""
    usual = Model()
    if model == usual:
        return model
    from arenalos._table.sight.layout import is_alike

    trials: list[tuple[str, Any]] = [("wounds", rules.forest_wounds + 1), *vars(usual).items()]
    for field, value in trials:
        try:
            other = dataclasses.replace(model, **{field: value})
        except ArenaError:  # the other fields do not allow it
            continue
        if is_alike(model, other, rules):
            model = other
    return model
