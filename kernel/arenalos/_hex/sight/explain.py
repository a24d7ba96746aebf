"""One pair, with the reasons."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arenalos._core.arena import Question
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._core.matrix.sight import Sight
from arenalos._hex.model import grid
from arenalos._hex.model.arena import locate_place
from arenalos._hex.sight.compiled import Compiled
from arenalos._hex.sight.explanation import Explanation, Obstacle, Step, TraceEvent
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.exact.resolve import resolve
from arenalos._hex.sight.mid_air import mid_air

__all__ = ["HexSight", "Obstacle", "Step", "Trace", "explain", "trace_of"]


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


def explain(
    compiled: Compiled,
    query: Question,
    labels: tuple[str, ...],
    attacker: Ints,
    target: Ints,
    own: int,
    for_cover: int,
) -> HexSight:
    """Trace one pair. `own` and `for_cover` are the target's modifiers."""
    eyes = int(attacker[0, a.EYE]), int(target[0, a.EYE])
    cells, room = (
        np.full((1, 1), a.UNRESOLVED, np.uint8),
        compiled.room(abs(eyes[0] - eyes[1]), True),
    )
    recorded = resolve(compiled.as_tuples, attacker, target, np.arange(1), False, room, cells)
    cell = int(cells[0, 0])
    events = [TraceEvent(*row) for row in recorded[1 : recorded[0, 0] + 1].tolist()]
    ends = locate_place(query.arena, labels[0]), locate_place(query.arena, labels[1])
    explanation = Explanation(compiled, query, events, cell, ends, eyes)

    reasons = [
        mid_air(query.arena, "the attacker", query.attacker, ends[0]),
        mid_air(query.arena, "the target", query.target, ends[1]),
        *explanation.causes(),
        *(_own_hex(compiled, query.target.kind, target[0], own) if cell else ()),
        *explanation.route(),
        f"The attacker's eye is at level {eyes[0]} and the target's at {eyes[1]}.",
    ]
    cover, hindrance = bool(cell & COVER), cell >> COUNT_SHIFT
    return HexSight(
        attacker=labels[0],
        target=labels[1],
        rules=query.rules.name,
        visible=cell > 0,
        cover=cover,
        hindrance=hindrance,
        modifier=hindrance + own + cover * for_cover if cell else 0,
        reasons=tuple(filter(None, reasons)),
        range=int(grid.distance(*ends[0][:2], *ends[1][:2])),
        _steps=explanation.steps,
        _obstacle=explanation.obstacle,
        _eyes=eyes,
    )


def _own_hex(compiled: Compiled, kind: str, target: Ints, own: int) -> Iterator[str]:
    """The parts of `own`, which the target adds by where it stands."""
    here, eye = compiled.voxels.hexes[target[a.ADDRESS]], target[a.EYE]
    terrain = int(target[a.OWN_MODIFIER])
    industry = bool(terrain and eye < here[a.INDUSTRY])
    fields = bool(terrain and eye < here[a.FIELDS] and kind == "infantry")
    if points := terrain - industry - fields:
        yield f"Woods or smoke around the target: +{points}."
    if industry:
        yield "The target stands in heavy industry: +1."
    if fields:
        yield "The target is infantry in a planted field: +1."
    if own > terrain:
        yield f"The target is wading: +{own - terrain}, in place of any cover modifier."
