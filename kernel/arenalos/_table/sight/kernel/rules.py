"""The rules of a shot that need no rays: cover by position, penalties to hit, and hiding.

`shooter` and `target` are PLACED records. `mine` and `theirs` are their relations to the pieces.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._jit.forward import helper, inline, kernel, noinline
from arenalos._jit.lanes import prefetch_row
from arenalos._table.sight.kernel.ranges import gap
from arenalos._table.sight.kernel.records import IN_FOREST, ON_WALKWAY, PENDING


@inline
def forest_penalties(rules: Any, shooter: Any, mine: Any, target: Any, theirs: Any) -> Any:
    """The penalty to hit a target in a forest, and the one for a large model shooting out."""
    together = False
    for piece in range(len(mine) if shooter.in_forest and target.in_forest else 0):
        together |= mine[piece] & theirs[piece] & IN_FOREST != 0
    screened = target.in_forest and not target.large and (rules.same_forest_penalty or not together)
    leaving = shooter.in_forest and shooter.large and not together
    return rules.forest_penalty * screened, rules.shooting_out_penalty * leaving


@inline
def walkway_cover(rules: Any, mine: Any, target: Any, theirs: Any) -> bool:
    """Whether the target is on a walkway that gives it cover against the shooter."""
    if target.on_walkway and rules.walkway_cover and not target.exposed:
        for piece in range(len(mine)):
            shared = mine[piece] & ON_WALKWAY != 0
            if theirs[piece] & ON_WALKWAY and (rules.own_walkway_cover or not shared):
                return True
    return False


@inline
def _same_marks(shooters: Any, game: int, one: int, other: int) -> bool:
    """Whether two shooters are of one size, in the same forests and on the same walkways."""
    relations, differences = shooters.relations[game], 0
    for piece in range(relations.shape[1]):
        differences |= relations[one, piece] ^ relations[other, piece]
    same_size = shooters.placed[game, one].large == shooters.placed[game, other].large
    return bool(same_size and not differences & (IN_FOREST | ON_WALKWAY))


@helper
def _find_marks(rules: Any, shooter: Any, mine: Any, targets: Any, game: int, marks: Any) -> None:
    """Write the bits that the rules add to the shooter's cell for each target, if it is visible."""
    for unit in range(len(marks)):
        target, theirs = targets.placed[game, unit], targets.relations[game, unit]
        screened, leaving = forest_penalties(rules, shooter, mine, target, theirs)
        cover = target.sheltered or walkway_cover(rules, mine, target, theirs)
        marks[unit] = screened + leaving << COUNT_SHIFT | COVER * cover


@noinline
def _add_marks(line: Any, marks: Any, cover_penalty: int) -> None:
    """Add `marks` to the visible cells of a row, and the penalty to each that then has cover."""
    penalty = np.uint8(cover_penalty << COUNT_SHIFT)
    # Numba widens every result to 64 bits. Narrowing each again lets LLVM use vectors of bytes.
    for unit in range(len(line)):
        cell = np.uint8(line[unit] | marks[unit])
        cell = np.uint8(cell + penalty) if np.uint8(cell & COVER) else cell
        line[unit] = cell if np.uint8(line[unit] & VISIBLE) else np.uint8(0)


@inline
def _if_hidden(terrain: Any, ours: Any, shooter: Any, theirs: Any, target: Any, cell: Any) -> int:
    """The cell of a hidden target: 0 if it is too far off, and PENDING if it may go to ground.

    The range is between the models themselves, even in a ruin. Most pairs are settled by the
    distance between their centres.
    """
    far, near = terrain.rules.hidden_range, terrain.rules.gone_to_ground_range
    square = (shooter.x - target.x) ** 2 + (shooter.y - target.y) ** 2
    one, other = ours.models[shooter.model], theirs.models[target.model]
    least = np.sqrt(square) - one.reach - other.reach - 1e-5
    most = max(np.sqrt(square) - one.core - other.core, 0.0) + abs(shooter.z - target.z) + 1e-5
    if min(max(least - far, far - most), max(least - near, near - most)) > 0:  # neither is between
        return int(cell | PENDING * (least > near)) * (least <= far)
    inches = gap(terrain, ours, shooter, theirs, target, False)[0]
    return 0 if inches > far else int(cell | PENDING * (inches > near))


@helper
def _copy_row(source: Any, line: Any) -> None:
    """`line[:] = source`, which Numba is slow to compile."""
    for unit in range(len(line)):
        line[unit] = source[unit]


@helper
def _copy_columns(line: Any, copies: Any, twins: Any) -> None:
    """Give each of the targets in `copies` the cell of its twin, in one row."""
    for entry in range(len(copies)):
        line[copies[entry]] = line[twins[entry]]


@kernel
def apply_rules(
    terrain: Any, shooters: Any, targets: Any, first: int, stop: int, cells: Any
) -> None:
    """Complete the rows from `first` to `stop` of the [game, shooter, target] cells, once traced.

    A unit whose twin was traced for it gets that twin's cells as they were traced. A twin is an
    earlier unit, so rows are completed from the last to the first, and calls must go that way too.
    """
    rules, units = terrain.rules, cells.shape[2]
    # Shooters in no forest and on no walkway share one row of marks. The others take turns in a
    # second, which is kept from one to the next while it holds.
    marks, marked_for = np.empty((2, units), np.uint8), np.empty(2, np.int64)
    copies, twins = np.empty(units, np.uint32), np.empty(units, np.uint32)
    hidden, seen = np.empty(units, np.uint32), np.empty(units, np.uint32)
    for game in range(len(cells)):
        placed, copy_count, hidden_count = targets.placed[game], 0, 0
        for unit in range(units):
            copies[copy_count], twins[copy_count] = unit, placed[unit].twin
            hidden[hidden_count] = unit
            copy_count += placed[unit].twin != unit
            hidden_count += placed[unit].hidden
        marked_for[0] = marked_for[1] = -1
        for row in range(stop - 1, first - 1, -1):
            shooter, line = shooters.placed[game, row], cells[game, row]
            prefetch_row(cells[game], row - 1, 0)
            if not shooter.fits:
                continue
            if shooter.twin != row:
                _copy_row(cells[game, shooter.twin], line)
            _copy_columns(line, copies[:copy_count], twins)
            own = int(shooter.in_forest or shooter.on_walkway)
            last = marked_for[own]
            if last < 0 or (own and not _same_marks(shooters, game, row, last)):
                marked_for[own], mine = row, shooters.relations[game, row]
                _find_marks(rules, shooter, mine, targets, game, marks[own])
            _add_marks(line, marks[own], rules.cover_penalty)
            count = 0
            for entry in range(hidden_count):  # first with no branch to mispredict
                seen[count] = hidden[entry]
                count += line[hidden[entry]] != 0
            for unit in seen[:count]:
                cell = np.int64(line[unit])
                line[unit] = _if_hidden(terrain, shooters, shooter, targets, placed[unit], cell)
