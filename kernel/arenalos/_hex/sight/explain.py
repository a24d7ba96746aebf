"""`line_of_sight` on hexes: one shot, with its reasons.

The tracer runs here as plain Python, so a first shot neither imports Numba nor waits for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from arenalos._core.arena import Question
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._core.matrix.sight import Sight
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, label_of
from arenalos._hex.model.plan import Place
from arenalos._hex.sight.explanation import Explanation, Obstacle, Step
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact.events import log_shape
from arenalos._hex.sight.kernel.exact.meetings import every_wall
from arenalos._hex.sight.kernel.exact.pair import Scratch, pair_of, scratch_of
from arenalos._hex.sight.kernel.exact.trace import trace
from arenalos._hex.sight.kernel.line import longest_line
from arenalos._hex.sight.kernel.rules import modifier_of, wades
from arenalos._hex.sight.mid_air import mid_air
from arenalos._hex.sight.numbers import body_of, settings_of
from arenalos._hex.sight.on_demand import voxels_between

__all__ = ["HexSight", "Obstacle", "Step", "Trace", "line_of_sight", "trace_of"]


@dataclass(frozen=True, kw_only=True)
class HexSight(Sight):
    """A sight with its line for pictures: the side played, from the lower eye to the higher."""

    _steps: tuple[Step, ...] = field(repr=False)
    _obstacle: Obstacle | None = field(repr=False)
    _eyes: tuple[int, int] = field(repr=False)  # the attacker's and the target's


class Trace(NamedTuple):
    """The line of a shot, for pictures: the side played, from the lower eye to the higher."""

    steps: tuple[Step, ...]
    obstacle: Obstacle | None
    eyes: tuple[int, int]  # the attacker's and the target's


def trace_of(sight: HexSight) -> Trace:
    return Trace(sight._steps, sight._obstacle, sight._eyes)


def line_of_sight(query: Question[HexArena, Rules, Unit], origin: Ints, to: Ints) -> HexSight:
    """The shot between two places, each given as an array of one row."""
    ends: tuple[Place, Place] = tuple(origin[0].tolist()), tuple(to[0].tolist())
    voxels, rules = voxels_between(query.arena, query.rules, *ends), settings_of(query.rules)
    units = _stand(voxels, rules, ends, (query.attacker, query.target))
    attacker, target = units.tolist()
    eyes = attacker[arrays.EYE], target[arrays.EYE]
    cell, log = _trace(voxels, rules, attacker, target)
    explanation = Explanation(voxels, query, log, cell, ends, eyes)

    reasons = [
        mid_air(query.arena, "the attacker", query.attacker, ends[0]),
        mid_air(query.arena, "the target", query.target, ends[1]),
        *explanation.causes(),
        *(_own_hex(voxels, rules, query.target.kind, target) if cell else ()),
        *explanation.route(),
        f"The attacker's eye is at level {eyes[0]} and the target's at {eyes[1]}.",
    ]
    return HexSight(
        attacker=label_of(query.arena, ends[0]),
        target=label_of(query.arena, ends[1]),
        rules=query.rules.name,
        visible=cell > 0,
        cover=bool(cell & COVER),
        hindrance=cell >> COUNT_SHIFT,
        modifier=modifier_of(rules, units, 1, cell),
        reasons=tuple(filter(None, reasons)),
        range=int(grid.distance(*ends[0][:2], *ends[1][:2])),
        _steps=explanation.steps,
        _obstacle=explanation.obstacle,
        _eyes=eyes,
    )


def _stand(
    voxels: Voxels, rules: Settings, ends: tuple[Place, Place], both: tuple[Unit, Unit]
) -> Any:
    """The attacker and the target, as a view of an array of units."""
    places: Any = np.array(ends).data
    units: Any = np.empty((2, arrays.UNIT_COLUMNS), np.int32).data
    for n, unit in enumerate(both):
        place_unit(voxels, rules, places, n, body_of(unit), units, n)
    return units


def _trace(voxels: Voxels, rules: Settings, attacker: Any, target: Any) -> tuple[int, Any]:
    """The cell of a shot between two rows of units, and the log of the events on its way."""
    downward = attacker[arrays.EYE] > target[arrays.EYE]
    pair = pair_of(voxels, target, attacker) if downward else pair_of(voxels, attacker, target)
    length = longest_line(
        *(abs(attacker[axis] - target[axis]) + 1 for axis in (arrays.COLUMN, arrays.ROW))
    )
    buffers = scratch_of.py_func(length, len(voxels.walls), pair.high - pair.low, 0)  # type: ignore[attr-defined]
    scratch = Scratch._make(array.data for array in buffers)
    log: Any = np.zeros(log_shape(length), np.int32).data
    return trace(voxels, rules, pair, scratch, every_wall, log)[downward], log


def _own_hex(voxels: Voxels, rules: Settings, kind: str, target: list[int]) -> Iterator[str]:
    """A sentence for each part of the modifier that the target adds by where it stands."""
    address, eye, terrain = target[arrays.ADDRESS], target[arrays.EYE], target[arrays.OWN_MODIFIER]
    industry = bool(terrain and eye < voxels.hexes[address, arrays.INDUSTRY])
    fields = bool(terrain and eye < voxels.hexes[address, arrays.FIELDS] and kind == "infantry")
    if points := terrain - industry - fields:
        yield f"Woods or smoke around the target: +{points}."
    if industry:
        yield "The target stands in heavy industry: +1."
    if fields:
        yield "The target is infantry in a planted field: +1."
    if rules.wading_modifier and wades(target[arrays.STATE]):
        yield f"The target is wading: +{rules.wading_modifier}, in place of any cover modifier."
