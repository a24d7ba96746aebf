"""One shooter against one tile: the prisms that matter, and what they plainly do."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._jit.bits import trailing_zeros
from arenalos._jit.forward import inline, noinline
from arenalos._jit.vectors import with_rows
from arenalos._table.sight.kernel.arrays import (
    BASE,
    BOTTOM,
    FACING,
    NEAR_HALF,
    NEED,
    ON_DECK,
    TOP,
    WIDTH,
    groups_for,
    lane_for,
)
from arenalos._table.sight.kernel.convex import whole_body
from arenalos._table.sight.kernel.cull import (
    OF_SHOOTER,
    OF_TARGET,
    SEEING,
    classify,
    in_shadow,
    nearby,
    shades,
    towers,
)
from arenalos._table.sight.kernel.gaps import (
    BEYOND,
    CLOSED,
    COLUMNS,
    LANES,
    MAY,
    PAST,
    PRISM,
    SHUT,
    SOLID,
    prism_of,
    settle,
)
from arenalos._table.sight.kernel.shadows import SUNK, cast, field_of, lay_out
from arenalos._table.sight.kernel.targets import Tile, as_round, bounds_of, bounds_round, tile_at
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    NONE,
    ONE,
    all_if,
    cylinder_at,
    load,
)

_FEW_TARGETS = 256  # among more, nearly every group that counts is near the lines to some
_ANY, _BARE, _OVER, _UNDER, _BARED_BY, WORDS = range(6)
"""What some bodies make of a group of prisms. First come bits for the prisms that some body does
not ignore, and for those of them that lie under what the same body does ignore. Then come those
that are over all the bodies, and under them all. Last are the bodies that leave any prism bare."""


class Shade(NamedTuple):
    """The arrays that culling writes.

    Attributes:
        outlines, corners: The corners of the prisms, and for each group the count that `lay_out`
            gave, or -1 before that.
        shadows, cast_for: For each group, its shadows, and the shooter that they are from.
        counted: [tile, group, word]: the WORDS of the bodies of each tile.
        by_shooter: [group, word]: those of the shooter.
        fields: Those of one `Tile`.
        listed: The prisms near one tile, as `gaps` has them.
    """

    outlines: NDArray[np.float32]
    corners: NDArray[np.int64]
    shadows: NDArray[np.float32]
    cast_for: NDArray[np.int64]
    counted: NDArray[np.uint64]
    by_shooter: NDArray[np.uint64]
    fields: NDArray[np.float32]
    listed: NDArray[np.uint64]


@noinline
def _mark_counted(scene: Any, ignores: Any, lanes: Any, bounds: Any, words: Any) -> None:
    """Write the WORDS of some `lanes` of a tile, given what each `ignores`, and their `bounds`."""
    for group in range(len(words)):
        counted = bare = bodies = NONE
        for lane in range(min(WIDTH, len(scene.owner) - WIDTH * group)):
            prism = WIDTH * group + lane
            counting = lanes & ~np.uint64(ignores[scene.owner[prism]])
            counted |= np.uint64(counting != 0) << np.uint64(lane)
            baring = counting & ignores[scene.under[prism]]
            bare, bodies = bare | np.uint64(baring != 0) << np.uint64(lane), bodies | baring
        words[group, _ANY], words[group, _BARE], words[group, _BARED_BY] = counted, bare, bodies
        words[group, _OVER] = load(scene.cylinders, group, BOTTOM) > bounds[TOP]
        words[group, _UNDER] = load(scene.cylinders, group, TOP) < bounds[BOTTOM]


@inline
def start_game(scene: Any, columns: Any, shade: Shade) -> None:
    """Make `shade` ready for a game's scene and targets."""
    for group in range(len(shade.corners)):
        shade.corners[group] = shade.cast_for[group] = -1
    for tile in range(groups_for(len(columns.slots))):
        whole = bounds_of(columns, tile)
        _mark_counted(scene, columns.ignores[tile], ALL_LANES, whole, shade.counted[tile])


@inline
def start_row(scene: Any, rows: Any, a: int, shade: Shade) -> None:
    """Make `shade` ready for a shooter."""
    (tile, lane), here = lane_for(a), cylinder_at(rows.cylinders, a)
    _mark_counted(scene, rows.ignores[tile], ONE << np.uint64(lane), here, shade.by_shooter)


@noinline
def _cast_group(scene: Any, group: int, rows: Any, a: int, shade: Shade) -> None:
    """Cast the shadows of a group of prisms from body `a`."""
    if shade.corners[group] < 0:
        shade.corners[group] = lay_out(scene, group, shade.outlines)
    first = np.int64(scene.first[WIDTH * group])
    outline = shade.outlines[first : first + shade.corners[group]]
    cast(scene, group, rows.plans.corners, whole_body(rows, a), shade.shadows, outline)
    shade.cast_for[group] = a


@inline
def _list_prisms(
    scene: Any, rows: Any, a: int, columns: Any, tile: int, targets: Tile, asked: Any, shade: Shade
) -> Any:
    """List the prisms whose shadows may reach some lanes of a tile, with what `in_shadow` says.

    `asked` is the lanes, a cylinder round them, and whether a group may well need no casting.
    Returns how many were listed, and the lanes that no one prism plainly blocks.
    """
    (lanes, whole, is_sparse), (own, lane) = asked, lane_for(a)
    here = cylinder_at(rows.cylinders, a)
    listed, count = with_rows(shade.listed, (COLUMNS,)), 0
    for group in range(len(shade.cast_for)):
        mine, theirs = shade.by_shooter[group], shade.counted[tile, group]
        near = mine[_ANY] & theirs[_BARE] & all_if(lanes & theirs[_BARED_BY])
        near |= mine[_BARE] & theirs[_ANY]
        near &= ~(mine[_OVER] & theirs[_OVER] | mine[_UNDER] & theirs[_UNDER])
        if near and shade.cast_for[group] != a:
            if is_sparse and not near & nearby(scene, group, here, whole):
                continue
            _cast_group(scene, group, rows, a, shade)
        if near:
            near &= shades(shade.shadows, group, here, whole, targets.slack)
        while near:
            prism = group * WIDTH + trailing_zeros(np.int64(near))
            near &= near - ONE
            owner, under = scene.owner[prism], scene.under[prism]
            applies = all_if(rows.ignores[own, under] >> lane & 1) | columns.ignores[tile, under]
            applies &= lanes & ~np.uint64(columns.ignores[tile, owner])
            if not applies:
                continue
            reached, beyond, left, right = (
                in_shadow(shade.shadows, prism, as_round(targets), applies)
                if targets.is_round
                else in_shadow(shade.shadows, prism, targets, applies)
            )
            lanes &= ~(reached & beyond & left & right & all_if(towers(scene, prism, here, whole)))
            if not lanes:
                return 0, NONE
            listed[count, PRISM], listed[count, LANES] = prism, reached
            listed[count, BEYOND], listed[count, SHUT] = beyond, left
            listed[count, SHUT + 1] = right
            count += reached != 0
    return _keep(listed, count, lanes, LANES + 1), lanes


@inline
def _keep(listed: Any, count: int, lanes: Any, columns: int) -> Any:
    """Keep the first `columns` of the entries that still reach some `lanes`, and count them."""
    kept = 0
    for entry in range(count):
        for column in range(columns):
            listed[kept, column] = listed[entry, column]
        kept += listed[entry, LANES] & lanes != 0
    return kept


@inline
def _judge_prisms(
    view: Any, rows: Any, a: int, columns: Any, tile: int, targets: Tile, lanes: Any, listed: Any
) -> Any:
    """Complete the `listed` prisms with what `classify` says, and drop those that do not matter.

    Returns how many are left, the `lanes` that no one prism blocks, and the lanes against which
    the shooter has cover by being sunk in a prism.
    """
    (scene, shadows, corners, shooter), (own, lane) = view, lane_for(a)
    listed, sunk = with_rows(listed, (COLUMNS,)), NONE
    for entry in range(len(listed)):
        prism, row = prism_of(listed, entry), listed[entry]
        placed = row[LANES] & lanes, row[BEYOND], row[SHUT], row[SHUT + 1]
        reached, (past, left, right), may, solid = classify(
            scene, shadows, prism, corners, shooter, targets, placed
        )
        lanes &= ~(reached & left & right & solid[SEEING])
        owner = scene.owner[prism]
        covers_a = reached & ~np.uint64(columns.no_cover[tile, owner])
        covers_b = reached & all_if(not rows.no_cover[own, owner] >> lane & 1)
        sunk |= covers_a & all_if(field_of(shadows, prism, SUNK))
        row[PAST], row[SHUT], row[SHUT + 1] = past, left, right
        for question, counts in enumerate((reached, covers_a, covers_b)):
            row[LANES + question] = counts
            row[MAY + question] = may[question] & counts
            row[SOLID + question] = solid[question] & counts
    return _keep(listed, len(listed), lanes, CLOSED), lanes, sunk


@inline
def _cover(view: Any, targets: Tile, listed: Any, asked: Any, as_for_sight: Any) -> Any:
    """The lanes in which part of one body is plainly hidden, and those in which that is unsure.

    `asked` is the question, its lanes, and whether gaps hide. Wherever each prism does to cover
    what it does to sight, the verdicts that were found with sight will do.
    """
    (question, lanes, by_gaps), (hidden, shown), unlike = asked, as_for_sight, NONE
    for entry in range(len(listed)):
        unlike |= listed[entry, MAY + question] ^ listed[entry, MAY + SEEING]
        unlike |= listed[entry, SOLID + question] ^ listed[entry, SOLID + SEEING]
    unlike = unlike & lanes
    if unlike:
        blocked, _, of_a, of_b = settle(view, targets, listed, question, unlike, by_gaps)
        own = of_a if question == OF_SHOOTER else of_b
        hidden, shown = hidden & ~unlike | blocked | own[0], shown & ~unlike | own[1]
    return lanes & hidden, lanes & ~(hidden | shown)


@inline
def cull_tile(
    scene: Any, rows: Any, a: int, view: Any, columns: Any, tile: int, asked: Any, shade: Shade
) -> Any:
    """What is plain between body `a` and a tile. It leaves the prisms that matter `listed`.

    Gives their count, the lanes that may be seen, and those of them in which that is unsure. Then,
    for the shooter and for the target, come the lanes in which it has cover, and may have.

    Args:
        view: As for `settle`.
        asked: The lanes; those of them in which the shooter's cover is wanted too; `by_gaps`; and
            whether the lanes are apt to be few, as in a second look.
    """
    lanes, mirrored, by_gaps, are_few = asked
    whole = bounds_round(columns.cylinders, tile, lanes) if are_few else bounds_of(columns, tile)
    is_sparse = are_few or len(columns.slots) <= _FEW_TARGETS
    targets = tile_at(rows, a, columns, tile, lanes, shade.fields)
    count, seen = _list_prisms(
        scene, rows, a, columns, tile, targets, (lanes, whole, is_sparse), shade
    )
    listed = shade.listed[:count]
    count, seen, sunk = _judge_prisms(view, rows, a, columns, tile, targets, seen, listed)
    if not count:
        return 0, seen, NONE, (NONE, NONE), (NONE, NONE)
    listed, decked = shade.listed[:count], np.uint64(columns.on_deck[tile])
    blocked, free, of_a, of_b = settle(view, targets, listed, SEEING, seen, by_gaps)
    seen, mine = seen & ~blocked, rows.forms[a, NEED]
    # A walkway gives its own cover, unless both bodies are on one.
    needs_a = mirrored & seen & all_if(mine & BASE) & (decked | all_if(not mine & ON_DECK))
    needs_b = np.uint64(columns.in_open[tile]) & seen & (~decked | all_if(mine & ON_DECK))
    sunk &= needs_a & all_if(not mine & (NEAR_HALF | FACING))
    hidden_a, may_a = _cover(view, targets, listed, (OF_SHOOTER, needs_a & ~sunk, by_gaps), of_a)
    of_b = _cover(view, targets, listed, (OF_TARGET, needs_b, by_gaps), of_b)
    return count, seen, seen & ~free, (hidden_a | sunk, may_a), of_b
