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
    FACING,
    NEAR_HALF,
    NEED,
    ON_DECK,
    WIDTH,
    groups_for,
    lane_for,
)
from arenalos._table.sight.kernel.convex import Body, whole_body
from arenalos._table.sight.kernel.cull import (
    OF_SHOOTER,
    OF_TARGET,
    SEEING,
    classify,
    nearby,
    shades,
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
    settle,
)
from arenalos._table.sight.kernel.shadows import SUNK, cast, field_of, lay_out
from arenalos._table.sight.kernel.targets import Tile, bounds_of, tile_at
from arenalos._table.sight.kernel.wide import (
    ALL_LANES,
    NONE,
    ONE,
    all_if,
    cylinder_at,
)

_ANY, _BARE = range(2)


class Shade(NamedTuple):
    """The arrays that culling writes.

    Attributes:
        outlines, corners: The corners of the prisms, and for each group the count that `lay_out`
            gave, or -1 before that.
        shadows, cast_for: For each group, its shadows, and the shooter that they are from.
        counted: [tile, group, _ANY or _BARE]: bits for the prisms that some body of a tile does not
            ignore, and for those of them that lie under what the same body does ignore.
        by_shooter: [group, _ANY or _BARE]: the same for the shooter.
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
def _mark_counted(scene: Any, ignores: Any, lanes: Any, words: Any) -> None:
    """Write a row of `Shade.counted`, for some `lanes` of a tile and what each `ignores`."""
    for group in range(len(words)):
        counted = bare = NONE
        for lane in range(min(WIDTH, len(scene.owner) - WIDTH * group)):
            prism = WIDTH * group + lane
            counting = lanes & ~np.uint64(ignores[scene.owner[prism]])
            counted |= np.uint64(counting != 0) << np.uint64(lane)
            bare |= np.uint64(counting & ignores[scene.under[prism]] != 0) << np.uint64(lane)
        words[group, _ANY], words[group, _BARE] = counted, bare


@inline
def start_game(scene: Any, columns: Any, shade: Shade) -> None:
    """Make `shade` ready for a game's scene and targets."""
    for group in range(len(shade.corners)):
        shade.corners[group] = shade.cast_for[group] = -1
    for tile in range(groups_for(len(columns.slots))):
        _mark_counted(scene, columns.ignores[tile], ALL_LANES, shade.counted[tile])


@inline
def start_row(scene: Any, rows: Any, a: int, shade: Shade) -> None:
    """Make `shade` ready for a shooter."""
    tile, lane = lane_for(a)
    _mark_counted(scene, rows.ignores[tile], ONE << np.uint64(lane), shade.by_shooter)


@noinline
def _cast_if_near(
    scene: Any, group: int, near: Any, rows: Any, a: int, whole: Any, shade: Shade
) -> Any:
    """Cast a group's shadows, if any of the `near` prisms are near the lines to a `whole` tile."""
    here, shooter = cylinder_at(rows.cylinders, a), whole_body(rows, a)
    if not near & nearby(scene, group, here, whole):
        return NONE
    if shade.corners[group] < 0:
        shade.corners[group] = lay_out(scene, group, shade.outlines)
    first = np.int64(scene.first[WIDTH * group])
    outline = shade.outlines[first : first + shade.corners[group]]
    cast(scene, group, rows.plans.corners, shooter, shade.shadows, outline)
    shade.cast_for[group] = a
    return near


@inline
def _list_prisms(
    scene: Any,
    rows: Any,
    a: int,
    shooter: Body,
    columns: Any,
    tile: int,
    targets: Tile,
    lanes: Any,
    shade: Shade,
) -> Any:
    """List the prisms that may stand between a shooter and some `lanes` of a tile.

    Returns how many were listed, the lanes that no one prism blocks, and the lanes against which
    the shooter has cover by being sunk in a prism.
    """
    here, whole, (own, lane) = cylinder_at(rows.cylinders, a), bounds_of(columns, tile), lane_for(a)
    listed, count, sunk = with_rows(shade.listed, (COLUMNS,)), 0, NONE
    for group in range(len(shade.cast_for)):
        mine, theirs = shade.by_shooter[group], shade.counted[tile, group]
        near = mine[_ANY] & theirs[_BARE] | mine[_BARE] & theirs[_ANY]
        if near and shade.cast_for[group] != a:
            near = _cast_if_near(scene, group, near, rows, a, whole, shade)
        if near:
            near &= shades(scene, shade.shadows, group, here, whole, targets.slack)
        while near:
            prism = group * WIDTH + trailing_zeros(np.int64(near))
            near &= near - ONE
            owner, under = scene.owner[prism], scene.under[prism]
            applies = all_if(rows.ignores[own, under] >> lane & 1) | columns.ignores[tile, under]
            applies &= lanes & ~np.uint64(columns.ignores[tile, owner])
            if not applies:
                continue
            reached, (beyond, past, left, right), may, solid = classify(
                scene, shade.shadows, prism, rows.plans.corners, shooter, targets, applies
            )
            if not reached:
                continue
            lanes &= ~(reached & left & right & solid[SEEING])
            if not lanes:
                return 0, NONE, NONE
            covers_a = reached & ~np.uint64(columns.no_cover[tile, owner])
            covers_b = reached & all_if(not rows.no_cover[own, owner] >> lane & 1)
            sunk |= covers_a & all_if(field_of(shade.shadows, prism, SUNK))
            listed[count, PRISM] = prism
            listed[count, BEYOND], listed[count, PAST] = beyond, past
            listed[count, SHUT], listed[count, SHUT + 1] = left, right
            for question, counts in enumerate((reached, covers_a, covers_b)):
                listed[count, LANES + question] = counts
                listed[count, MAY + question] = may[question] & counts
                listed[count, SOLID + question] = solid[question] & counts
            count += 1
    kept = 0
    for entry in range(count):  # many reach only lanes that another has blocked since
        for column in range(CLOSED):
            listed[kept, column] = listed[entry, column]
        kept += listed[entry, LANES] & lanes != 0
    return kept, lanes, sunk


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
        asked: The lanes, those of them in which the shooter's cover is wanted too, and `by_gaps`.
    """
    lanes, mirrored, by_gaps = asked
    targets = tile_at(rows, a, columns, tile, lanes, shade.fields)
    count, seen, sunk = _list_prisms(scene, rows, a, view[3], columns, tile, targets, lanes, shade)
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
