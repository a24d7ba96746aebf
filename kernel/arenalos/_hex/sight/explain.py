"""One pair, with the reasons."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.kernel.trace import resolve
from arenalos._hex.model import grid
from arenalos._hex.sight.compiled import Compiled
from arenalos._hex.sight.story import Note, Obstacle, Step, Story
from arenalos._matrix.cell import COUNT_SHIFT, COVER
from arenalos._matrix.sight import Sight
from arenalos._rules.hexes import Rules

__all__ = ["HexSight", "Obstacle", "Step", "explain"]


@dataclass(frozen=True, kw_only=True)
class HexSight(Sight):
    """A sight with its course for pictures: the side played, from the lower eye to the higher."""

    _steps: tuple[Step, ...] = field(repr=False)
    _obstacle: Obstacle | None = field(repr=False)
    _eyes: tuple[int, int] = field(repr=False)  # the attacker's and the target's


def explain(
    compiled: Compiled, rules: Rules, attacker: Ints, target: Ints, own: int, for_cover: int
) -> HexSight:
    """Trace one pair. `own` and `for_cover` are the target's modifiers."""
    eyes = int(attacker[0, a.EYE]), int(target[0, a.EYE])
    scratch = p.new_scratch(compiled.size, len(compiled.voxels.walls), abs(eyes[0] - eyes[1]), True)
    cells, patch = np.full((1, 1), a.UNRESOLVED, np.uint8), np.array([[0, 1, 0, 1]], np.int32)
    resolve(compiled.voxels, compiled.settings, attacker, target, patch, False, scratch, cells)
    cell = int(cells[0, 0])
    notes = [Note(*row) for row in scratch.notes[1 : scratch.notes[0, 0] + 1].tolist()]
    story = Story(compiled, rules, notes, cell, target_is_higher=eyes[1] >= eyes[0])

    reasons = [
        f"The attacker's eye is at level {eyes[0]} and the target's at {eyes[1]}.",
        *story.reasons(),
    ]
    cover, hindrance = bool(cell & COVER), cell >> COUNT_SHIFT
    if cell:
        if points := int(target[0, a.OWN_POINTS]):
            reasons.append(f"Woods or smoke around the target: +{points}.")
        if own > points:
            reasons.append(
                f"The target is wading: +{own - points}, in place of any cover modifier."
            )
    origin = grid.position_label(compiled.size, *attacker[0, :4].tolist())
    to = grid.position_label(compiled.size, *target[0, :4].tolist())
    return HexSight(
        attacker=origin,
        target=to,
        rules=rules.name,
        visible=cell > 0,
        cover=cover,
        hindrance=hindrance,
        modifier=hindrance + own + cover * for_cover if cell else 0,
        reasons=tuple(reasons),
        _steps=story.steps,
        _obstacle=story.obstacle,
        _eyes=eyes,
    )
