"""The least exposed route between two positions, over as many turns as it takes."""

from __future__ import annotations

import numbers
import reprlib
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._base.checks import checked_index
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.moves import Array
from arenalos._core.positions import HexPosition
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, labels_of, layout_of
from arenalos._hex.moves.graph import movement_graph, require_hexes
from arenalos._hex.moves.surfaces import can_stand
from arenalos._hex.moves.units import USUAL_TONS, cannot_start, checked_number, number_of

_MOST_WEIGHT = 1e15
_SLACK = 1e-9  # sums of exposures this near, as a share, are equal


class SafeRoute(NamedTuple):
    """A route from `safest_route`.

    Attributes:
        positions: Indices into `arena.labels`, from the start to the goal.
        path: Their labels.
        cost: Its movement points, with those for turning.
        exposure: The sum of the exposures of the positions that it enters.
    """

    positions: NDArray[np.int64]
    path: tuple[str, ...]
    cost: int
    exposure: float


def safest_route(
    arena: HexArena,
    start: HexPosition,
    goal: HexPosition,
    exposure: ArrayLike,
    *,
    facing: int | None = None,
    cost_weight: float = 0,
    mode: Literal["walk", "run"] = "walk",
    tons: int = USUAL_TONS,
    unit: Unit | None = None,
    rules: str | Rules | None = None,
) -> SafeRoute | None:
    """The route on the ground with the least exposure, and of those the cheapest. None if no route.

    Args:
        exposure: For each position, what entering it adds: such as how many enemies see it. No
            route enters one where it is infinite.
        facing: That at the start. By default, whichever suits.
        cost_weight: The exposure that one movement point is worth. With 0, no detour is too long.
        mode, tons, unit, rules: As for `movement_graph`.

    >>> import arenalos
    >>> arena = arenalos.from_arrays([[0, 0, 0], [0, 0, 0]])
    >>> safest_route(arena, "0101", "0103", [0, 1, 0, 0, 0, 0]).path
    ('0101@0', '0201@0', '0202@0', '0103@0')
    """
    from scipy.sparse.csgraph import dijkstra

    require_hexes("a route", arena)
    mover, own = checked_unit(HEXES, "unit", unit), checked_rules(HEXES, arena, rules)
    if mover.kind == "vtol":
        raise ArenaError("a route is on the ground, so its unit cannot be a VTOL")
    first, last = (_index(arena, mover, *end) for end in (("start", start), ("goal", goal)))
    exposures = _checked_exposure(exposure, len(layout_of(arena).positions))
    if not isinstance(cost_weight, numbers.Real) or not 0 <= cost_weight <= _MOST_WEIGHT:
        raise ArenaError(
            f"cost_weight must be from 0 to {_MOST_WEIGHT:g}, not {reprlib.repr(cost_weight)}"
        )
    facings = np.arange(6) if facing is None else np.array([checked_number("facing", facing) - 1])
    graph = movement_graph(arena, mode=mode, tons=tons, unit=mover, rules=own)
    if not can_stand(arena, mover, own)[first]:
        raise cannot_start(arena, first, mover, own)

    # First find the least exposure to every node. Then seek the cheapest route by those steps alone
    # that keep to it.
    here, there = np.arange(graph.shape[0]).repeat(np.diff(graph.indptr)), graph.indices
    costs = graph.data
    graph.data = (
        np.where(here // 6 == there // 6, 0, exposures[there // 6]) + float(cost_weight) * costs
    )
    least = dijkstra(graph, indices=6 * first + facings, min_only=True)
    ends = 6 * last + np.arange(6)
    if not np.isfinite(best := least[ends].min()):
        return None
    graph.data = np.where(least[here] + graph.data <= least[there] * (1 + _SLACK), costs, np.inf)
    spent, before, _ = dijkstra(
        graph, indices=6 * first + facings, min_only=True, return_predecessors=True
    )
    nodes = [ends[np.where(least[ends] <= best * (1 + _SLACK), spent[ends], np.inf).argmin()]]
    while before[nodes[-1]] >= 0:
        nodes.append(before[nodes[-1]])
    passed = np.array(nodes[::-1], np.int64) // 6
    positions = passed[np.diff(passed, prepend=-1) != 0]
    path = tuple(labels_of(arena, layout_of(arena).positions[positions]))
    return SafeRoute(positions, path, int(spent[nodes[0]]), float(exposures[positions[1:]].sum()))


def _index(arena: HexArena, unit: Unit, what: str, given: object) -> int:
    if not isinstance(given, str):
        return checked_index(what, given, len(layout_of(arena).positions))
    with located(what):
        return number_of(arena, unit, given)


def _checked_exposure(given: ArrayLike, count: int) -> Array:
    try:
        found: Array = np.ma.asarray(given)
    except ValueError:
        found = np.ma.asarray([])
    if found.shape != (count,) or found.dtype.kind not in "biuf" or np.ma.is_masked(found):
        raise ArenaError(
            f"exposure must hold a number for each of the {count:,} positions, "
            f"not {reprlib.repr(given)}"
        )
    if not (found >= 0).all():
        raise ArenaError("exposure must be 0 or more at every position")
    return np.array(found, np.float64)
