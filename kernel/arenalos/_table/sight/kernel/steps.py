"""The kernels in their order, with the arrays that each fills in.

Called from Python these functions are plain Python, so there is nothing more to compile. They are
compiled only as part of `tabletop_shot`, for a user's own jitted code.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.decorators import inline, kernel
from arenalos._table.sight.kernel.arrays import WIDTH, groups_for
from arenalos._table.sight.kernel.bodies import embody
from arenalos._table.sight.kernel.placing import stand
from arenalos._table.sight.kernel.ranges import measure
from arenalos._table.sight.kernel.records import (
    FLAGS,
    GROUND,
    PLACED,
    PLANES,
    SCREEN,
    SIGHT,
    Crowd,
    Figures,
    Setting,
    TableLayout,
    TableTerrain,
)
from arenalos._table.sight.kernel.rules import apply_rules
from arenalos._table.sight.kernel.trace import trace

Function = TypeVar("Function", bound=Callable[..., Any])


def step(function: Function) -> Function:
    """Mark a function that kernels may call and that may allocate, but leave it plain Python."""
    kernel(function)
    return function


@step
def new_crowd(
    layout: TableLayout, points: Any, kinds: Any, groups: Any, count: int, absent: Any
) -> Crowd:
    """Some of a layout's models, placed, with room for `count` groups. `stand` has the rest."""
    games, units = kinds.shape
    relations = np.zeros((games, units, len(layout.terrain.pieces)), np.uint16)
    placed = np.zeros((games, units), PLACED)
    crowd = Crowd(layout.models, layout.outlines, placed, relations, count)
    stand(layout.terrain, points, kinds, groups, absent, crowd, np.empty(units, np.int64))
    return crowd


@step
def new_figures(layout: TableLayout, crowd: Crowd, slots: NDArray[np.uint32]) -> Figures:
    """The bodies of a crowd. `slots` has the units of each game, sorted by their `order`."""
    games, units = slots.shape
    tiles, owners = groups_for(units), 3 * len(layout.terrain.pieces) + 1 + crowd.groups
    figures = Figures(
        crowd,
        layout.plans,
        np.zeros((games, 2), np.int64),
        np.zeros((games, 2, tiles, 5, WIDTH), np.float32),
        np.zeros((games, 2, tiles, 4, WIDTH), np.float32),
        np.zeros((games, 2, tiles, 5), np.float32),
        np.zeros((games, 2, units, 3), np.uint32),
        np.zeros((games, PLANES, tiles, owners), np.uint32),
        np.zeros((games, 2, FLAGS, tiles), np.uint32),
        slots,
    )
    embody(layout.terrain, figures)
    return figures


@step
def new_ranges(terrain: TableTerrain, shooters: Crowd, targets: Crowd, mirror: bool) -> Any:
    """The [game, shooter, target] ranges that `measure` writes."""
    ranges = np.empty((len(shooters.placed), shooters.placed.shape[1], targets.placed.shape[1]))
    measure(terrain, shooters, targets, mirror, ranges)
    return ranges


@inline
def is_needed(setting: Setting, look: int) -> bool:
    """Whether a look can change any cell, on this table under these rules."""
    rules = setting.layout.terrain.rules
    if look == SCREEN:
        return rules.forest_screens and len(setting.scenes[look].owner) > 0
    return look == SIGHT or rules.hidden_in


@step
def new_cells(
    setting: Setting,
    shooters: Figures,
    targets: Figures,
    blockers: Crowd,
    mirror: bool,
    ranges: Any,
    limit: float,
) -> NDArray[np.uint8]:
    """The finished [game, shooter, target] cells, on one thread. `trace` has the arguments."""
    terrain, (games, rows) = setting.layout.terrain, shooters.slots.shape
    cells = np.zeros((games, rows, targets.slots.shape[1]), np.uint8)
    for look in range(GROUND + 1):
        if is_needed(setting, look):
            scene, rules = setting.scenes[look], terrain.rules
            trace(
                scene,
                rules,
                look,
                shooters,
                targets,
                blockers,
                0,
                rows,
                mirror,
                ranges,
                limit,
                cells,
            )
        if look == SIGHT:
            apply_rules(terrain, shooters.crowd, targets.crowd, 0, rows, cells)
    return cells
