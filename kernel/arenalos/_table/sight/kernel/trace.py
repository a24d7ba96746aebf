"""The tracer: sight and cover between bodies, by geometry alone. `arrays` has the terms.

For one shooter and one tile of eight targets, the work narrows in three steps:

1. `nearby` keeps the prisms near the line to the tile as a whole, testing eight prisms at a time.
   The runs of prisms that it tries are chosen once for eight shooters.
2. `classify` tests each of those against the eight targets at once. For each target the prism is
   plainly out of the way, plainly blocks every line, or is a close call.
3. A pair that has close calls, and is not blocked, gets a `glance` at just those prisms. What that
   leaves unsure is searched for: a free line, or a hidden part.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.vectors import lowest_bit, with_rows
from arenalos._table.sight.kernel.arrays import (
    BASE,
    FACING,
    FIRST,
    GROUP,
    INNER,
    MEMBERS,
    NEED,
    ON_DECK,
    RADIUS,
    UNDER,
    X,
    Y,
)
from arenalos._table.sight.kernel.bodies import bodies_of, write_blockers
from arenalos._table.sight.kernel.convex import body_at
from arenalos._table.sight.kernel.cull import (
    ALL_LANES,
    NONE,
    by_side,
    classify,
    classify_base,
    cone,
    corridor,
    cylinder_at,
    load_cylinders,
    nearby,
    on_both_sides,
    open_gap,
)
from arenalos._table.sight.kernel.fans import COVERS_A, COVERS_B, NO, UNSURE, YES, any_ray, glance
from arenalos._table.sight.kernel.hidden import is_hidden
from arenalos._table.sight.kernel.records import GROUND, PENDING, SCREEN, SHOOTING, SHOT_AT, SIGHT
from arenalos._table.sight.kernel.search import line_between, new_workspace

ONE = np.uint64(1)
# The rows of the scratch array `lists`: the prisms NEAR a tile, the LANES that each may block, the
# PRISMS that matter to one pair, whom each of those COVERS, and those COVERING one body.
NEAR, LANES, PRISMS, COVERS, COVERING = range(ROWS := 5)
_ROUNDING = 1e-5  # the ranges from the two ends of a shot differ by less than this


@inline
def _has(bits: Any, body: Any, owner: Any) -> Any:
    """One body's bit in an array of [tile, owner]."""
    return bits[body >> 3, owner] >> (body & 7) & 1


@noinline
def _mark_runs(scene: Any, rows: Any, own: int, columns: Any, tile: int, marks: Any) -> None:
    """Write a bit for each run that matters between the shooters' `own` tile and another."""
    here, there = cylinder_at(rows.tiles, own), cylinder_at(columns.tiles, tile)
    runs, ways = with_rows(scene.runs, (3,)), cone(here, there)
    for word in range(len(marks)):
        marks[word] = 0
    for run in range(len(runs)):
        if rows.ignores[own, runs[run, UNDER]] | columns.ignores[tile, runs[run, UNDER]]:
            near = nearby(scene, runs[run, GROUP], here, there, ways) & np.uint64(
                runs[run, MEMBERS]
            )
            marks[run >> 6] |= np.uint64(near != 0) << np.uint64(run & 63)


@inline
def _cull_tile(
    scene: Any, rows: Any, a: Any, columns: Any, tile: Any, lanes: Any, boxes: Any, scratch: Any
) -> Any:
    """List the prisms that may stand between body `a` and some `lanes` of a tile, with their lanes.

    Returns how many were listed; the lanes that are plainly blocked or were not asked for; and the
    prism that blocked the last lane, or -1 if any lane is left. Then, of the lanes that are left,
    come those in which sight is unsure, in which part of `a` may be hidden, and part of the target,
    and in which each of the two plainly is.
    """
    here, whole, there = (
        cylinder_at(rows.cylinders, a),
        cylinder_at(columns.tiles, tile),
        load_cylinders(columns.cylinders, tile),
    )
    (lists, _, (marks, marked_for)), runs = scratch, with_rows(scene.runs, (3,))
    if marked_for[tile] != a >> 3:
        marked_for[tile] = a >> 3
        _mark_runs(scene, rows, a >> 3, columns, tile, marks[tile])
    count, blocked, gap, ways = 0, lanes ^ ALL_LANES, open_gap(), cone(here, whole)
    stopped = spoilt_a = spoilt_b = hidden_a = hidden_b = close = NONE
    rounds = np.uint64(columns.round[tile] * (rows.round[a >> 3] >> (a & 7) & 1))
    rounds &= 0.99 * boxes[2] > there[RADIUS] + here[RADIUS]
    for word in range(marks.shape[1]):
        waiting = marks[tile, word]
        while waiting:
            run = word * 64 + lowest_bit(waiting)
            waiting &= waiting - ONE
            group, under = runs[run, GROUP], runs[run, UNDER]
            needed = np.uint64(columns.ignores[tile, under] | 0xFF * _has(rows.ignores, a, under))
            if not needed & ~blocked:
                continue
            near = nearby(scene, group, here, whole, ways)
            near &= np.uint64(runs[run, MEMBERS])
            while near:
                prism = group * 8 + lowest_bit(near)
                near &= near - ONE
                owner = scene.owner[prism]
                applies = needed & ~(np.uint64(columns.ignores[tile, owner]) | blocked)
                if not applies or _has(rows.ignores, a, owner):
                    continue
                if scene.axes[prism >> 3, INNER, prism & 7]:
                    found = classify_base(scene, prism, here, there, boxes, applies, gap)
                else:
                    found = classify(scene, prism, here, there, boxes, applies, rounds, gap)
                reached, closed, effects, gap = found
                if not reached | closed:
                    continue
                blocked |= closed
                if blocked == ALL_LANES:
                    return 0, ALL_LANES, np.int64(prism), (NONE, NONE, NONE, NONE, NONE)
                lists[NEAR, count], lists[LANES, count] = prism, reached
                count += 1
                stops, spoils_a, spoils_b, hides_a, hides_b = effects
                covers_a = reached & ~np.uint64(columns.no_cover[tile, owner])
                covers_b = NONE if _has(rows.no_cover, a, owner) else reached
                close, stopped = close | reached, stopped | stops
                spoilt_a |= spoils_a & by_side(covers_a, covers_a)
                spoilt_b |= spoils_b & by_side(covers_b, covers_b)
                hidden_a, hidden_b = hidden_a | hides_a & covers_a, hidden_b | hides_b & covers_b
    close, left = close & ~rounds, ~blocked
    unsure = (close | on_both_sides(stopped)) & left
    may_a, may_b = (
        (close | on_both_sides(spoilt_a)) & left,
        (close | on_both_sides(spoilt_b)) & left,
    )
    return count, blocked, -1, (unsure, may_a, may_b, hidden_a & left, hidden_b & left)


@inline
def _behind(scene: Any, prism: Any, here: Any, columns: Any, tile: Any, boxes: Any) -> Any:
    """The lanes of a tile that one prism plainly blocks, if it counts for the shooter."""
    lanes = ALL_LANES & ~np.uint64(columns.ignores[tile, scene.owner[prism]])
    there = load_cylinders(columns.cylinders, tile)
    return classify(scene, prism, here, there, boxes, lanes, NONE, open_gap())[1]


@inline
def _out_of_range(rows: Any, a: Any, columns: Any, tile: Any, limit: Any) -> Any:
    """The lanes of a tile that are hidden, and plainly more than `limit` from body `a`."""
    here, there = cylinder_at(rows.cylinders, a), load_cylinders(columns.cylinders, tile)
    east, north = there[X] - here[X], there[Y] - here[Y]
    reach = there[RADIUS] + (here[RADIUS] + limit + 0.05)
    return (east * east + north * north > reach * reach) & np.uint64(columns.hidden[tile])


@inline
def _of_one_pair(scene: Any, near: int, rows: Any, a: Any, columns: Any, b: Any, lists: Any) -> int:
    """Copy to PRISMS those NEAR that matter to body `b`, with whom each COVERS, and count them."""
    count = 0
    for entry in range(near):
        prism = lists[NEAR, entry]
        covers_a = 1 - _has(columns.no_cover, b, scene.owner[prism])
        covers_b = 1 - _has(rows.no_cover, a, scene.owner[prism])
        lists[PRISMS, count], lists[COVERS, count] = (
            prism,
            COVERS_A * covers_a | COVERS_B * covers_b,
        )
        count += lists[LANES, entry] >> (b & 7) & 1
    return count


@noinline
def _sees(scene: Any, prisms: Any, rows: Any, a: int, columns: Any, b: int, work: Any) -> Any:
    """Whether a line joins two bodies. Either way round it is one search, so sight is mutual."""
    if cylinder_at(rows.cylinders, a) < cylinder_at(columns.cylinders, b):
        return line_between(scene, prisms, rows, a, columns, b, work)[0]
    return line_between(scene, prisms, columns, b, rows, a, work)[0]


@noinline
def _has_cover(
    scene: Any, count: int, eyes: Any, viewer: int, target: Any, share: float, scratch: Any
) -> bool:
    """Whether `count` PRISMS hide enough of a `target`: a body, its NEED, and its bit in COVERS."""
    (body, need, bit), (lists, work, _), kept = target, scratch, 0
    for entry in range(count):
        lists[COVERING, kept] = lists[PRISMS, entry]
        kept += lists[COVERS, entry] & bit != 0
    prisms = lists[COVERING, :kept]
    return kept > 0 and is_hidden(scene, prisms, eyes, viewer, body, need, share, work)


@noinline
def _resolve(
    scene: Any, near: int, rows: Any, a: int, columns: Any, b: int, asked: Any, scratch: Any
) -> Any:
    """The cells from `a` to `b` and from `b` to `a`, given the `near` listed prisms.

    `asked` is whether sight is in doubt, the share that gives cover, and the NEED of each body.
    """
    (in_doubt, share, need_a, need_b), (lists, work, _) = asked, scratch
    count = _of_one_pair(scene, near, rows, a, columns, b, lists)
    prisms, corners = lists[PRISMS, :count], rows.plans.corners
    here = body_at(rows, a, np.int64(rows.forms[a, FIRST]))
    there = body_at(columns, b, np.int64(columns.forms[b, FIRST]))
    # Either way round it is the very same sums, so that sight is mutual to the last bit.
    turn = (here.x, here.y, here.bottom, here.top) > (there.x, there.y, there.bottom, there.top)
    for entry in range(count if turn else 0):
        lists[COVERS, entry] = lists[COVERS, entry] >> 1 | (lists[COVERS, entry] & 1) << 1
    one, other = (there, here) if turn else (here, there)
    needs = (need_b, need_a) if turn else (need_a, need_b)
    seen, first, second = glance(scene, prisms, lists[COVERS], corners, one, other, needs)
    cover_a, cover_b = (second, first) if turn else (first, second)
    if seen == NO:
        return 0, 0
    is_unsure = seen == UNSURE and in_doubt and not any_ray(scene, prisms, corners, one, other)
    if is_unsure and not _sees(scene, prisms, rows, a, columns, b, work):
        return 0, 0
    forth = back = VISIBLE
    if need_b and cover_b != NO:
        sure, target = cover_b == YES and not share, (there, need_b, COVERS_A if turn else COVERS_B)
        forth |= COVER * (sure or _has_cover(scene, count, rows, a, target, share, scratch))
    if need_a and cover_a != NO:
        sure, target = cover_a == YES and not share, (here, need_a, COVERS_B if turn else COVERS_A)
        back |= COVER * (sure or _has_cover(scene, count, columns, b, target, share, scratch))
    return forth, back


@inline
def _need(own: Any, others: Any) -> int:
    """A body's NEED against one with the NEED `others`, or 0 if geometry does not decide."""
    return int(own) if own & BASE and not own & ~others & ON_DECK else 0


@inline
def _first_lanes(count: int) -> Any:
    """Bits for the first `count` lanes of a tile, or for as many of those as there are."""
    return np.uint64((1 << min(max(count, 0), 8)) - 1)


@inline
def _all_mutual(bodies: Any, tile: int) -> Any:
    """Whether every body of a tile is mutual."""
    return np.uint64(bodies.mutual[tile]) == _first_lanes(len(bodies.slots) - tile * 8)


@inline
def _write_open(lanes: Any, mirrored: Any, row: Any, columns: Any, tile: int, cells: Any) -> None:
    """Write the cells of the `lanes` of a tile that have nothing near their lines."""
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - ONE
        column = columns.slots[tile * 8 + lane]
        cells[row, column] = VISIBLE
        if mirrored >> np.uint64(lane) & ONE:
            cells[column, row] = VISIBLE


@inline
def _awaiting(look: int, line: Any, columns: Any, tile: int) -> Any:
    """The lanes of a tile whose cells, in one row, a second look could change."""
    lanes = NONE
    mask, wanted = (PENDING, PENDING) if look == GROUND else (VISIBLE | COVER, VISIBLE)
    for lane in range(min(8, len(columns.slots) - tile * 8)):
        lanes |= np.uint64(line[columns.slots[tile * 8 + lane]] & mask == wanted) << np.uint64(lane)
    return lanes


@inline
def _within(limit: float, ranges: Any, columns: Any, tile: int) -> Any:
    """The lanes of a tile whose `ranges`, in one row, may be within the limit."""
    lanes = NONE
    for lane in range(min(8, len(columns.slots) - tile * 8)):
        near = ranges[columns.slots[tile * 8 + lane]] <= limit + _ROUNDING
        lanes |= np.uint64(near) << np.uint64(lane)
    return lanes


@inline
def _after_second_look(look: int, cell: Any, in_full_view: bool, cover_penalty: int) -> Any:
    """A cell, once it is known whether the look's scene hides any part of the target."""
    if in_full_view:
        return cell & ~PENDING if look == GROUND else cell
    return cell + COVER + (cover_penalty << COUNT_SHIFT) if look == SCREEN else 0


@inline
def _trace_row(
    scene: Any, shots: Any, rows: Any, a: int, columns: Any, cells: Any, scratch: Any
) -> None:
    """Take one look from body `a` at every body of `columns`.

    `shots` is the rules, the look, `mirror`, and the limit on range, as `trace` packs them.
    """
    rules, look, mirror, (ranges, game, limit) = shots
    row, count = rows.slots[a], len(columns.slots)
    line, share = cells[row], rules.cover_share if look == SIGHT else 0.0
    both_ways = mirror and look == SIGHT and rows.mutual[a >> 3] >> (a & 7) & 1 != 0
    is_hiding, last = rows.hidden[a >> 3] >> (a & 7) & 1 != 0, -1
    here = cylinder_at(rows.cylinders, a)
    tiles = (count + 7) >> 3
    # Later bodies trace their own pairs with this one, so whole tiles of them are left out.
    while both_ways and tiles - 1 > a >> 3 and _all_mutual(columns, tiles - 1):
        tiles -= 1
    for tile in range(tiles):
        lanes, mirrored = _first_lanes(count - tile * 8), NONE
        if both_ways:  # a pair of mutual bodies is traced once, from the later of the two
            mirrored = np.uint64(columns.mutual[tile]) & _first_lanes(a + 1 - tile * 8)
            lanes &= mirrored | ~np.uint64(columns.mutual[tile])
        if not lanes or (look == GROUND and not columns.hidden[tile]):
            continue
        if look != SIGHT:
            lanes = _awaiting(look, line, columns, tile)
        elif limit < np.inf:
            lanes &= _within(limit, ranges[game, row], columns, tile)
        # A ruin's body says nothing of how far off the hidden models in it are.
        if look == SIGHT and columns.hidden[tile] and not rules.ruin_proxy:
            far = _out_of_range(rows, a, columns, tile, rules.hidden_range)
            lanes &= ~far if is_hiding else ~far | mirrored
        if not lanes:
            continue
        boxes = corridor(here, load_cylinders(columns.cylinders, tile))
        if last >= 0 and look == SIGHT:  # what blocked one tile will likely block the next
            lanes &= ~_behind(scene, last, here, columns, tile, boxes)
        if not lanes:
            continue
        near, blocked, last, (unsure, may_a, may_b, hidden_a, hidden_b) = _cull_tile(
            scene, rows, a, columns, tile, lanes, boxes, scratch
        )
        if share:  # that some part is hidden settles nothing
            may_a, may_b, hidden_a, hidden_b = may_a | hidden_a, may_b | hidden_b, NONE, NONE
        if look == SIGHT:
            lanes &= ~blocked
            close = unsure | may_a | may_b | hidden_a | hidden_b
            _write_open(lanes & ~close, mirrored, row, columns, tile, cells)
            lanes &= close
        else:  # a second look asks only whether all of the target is in view
            unsure = NONE
        while lanes:
            lane = lowest_bit(lanes)
            bit, b = ONE << np.uint64(lane), tile * 8 + lane
            lanes ^= bit
            mine, theirs = np.int64(rows.forms[a, NEED]), np.int64(columns.forms[b, NEED])
            need_a = _need(mine, theirs) * (mirrored & bit != 0)
            need_b = _need(theirs, mine) | FACING * (look == GROUND)
            forth = (VISIBLE | COVER * ((hidden_b & bit != 0) & (need_b != 0))) * (
                blocked & bit == 0
            )
            back = VISIBLE | COVER * ((hidden_a & bit != 0) & (need_a != 0))
            need_a *= may_a & ~hidden_a & bit != 0
            need_b *= may_b & ~hidden_b & bit != 0
            if unsure & bit or need_a or need_b:
                asked = unsure & bit != 0, share, need_a, need_b
                one, other = _resolve(scene, near, rows, a, columns, b, asked, scratch)
                forth, back = (forth | one, back | other) if one else (0, 0)
            column = columns.slots[b]
            if look != SIGHT:
                cell = np.int64(line[column])
                forth = _after_second_look(look, cell, forth == VISIBLE, rules.cover_penalty)
            line[column] = forth
            if mirrored & bit:
                cells[column, row] = back


@inline
def _trace_game(
    scene: Any,
    shots: Any,
    shooters: Any,
    targets: Any,
    game: int,
    first: int,
    stop: int,
    cells: Any,
    scratch: Any,
) -> None:
    """Take one look from some of the shooters' bodies, for one game's [row, column] cells."""
    look = shots[1]
    rows, columns = (
        bodies_of(shooters, game, look, SHOOTING),
        bodies_of(targets, game, look, SHOT_AT),
    )
    for tile in range((len(columns.slots) + 7) >> 3):
        scratch[2][1][tile] = -1
    for a in range(first, min(stop, len(rows.slots))):
        _trace_row(scene, shots, rows, a, columns, cells, scratch)


@kernel
def trace(
    scene: Any,
    rules: Any,
    look: int,
    shooters: Any,
    targets: Any,
    blockers: Any,
    first: int,
    stop: int,
    mirror: bool,
    ranges: Any,
    limit: float,
    cells: Any,
) -> None:
    """Take one look, in every game, from the shooters' bodies from `first` to `stop`.

    The SIGHT look writes VISIBLE and COVER to cells that must be 0. It leaves at 0 the pairs that
    are plainly beyond a hidden target's range. The second looks change finished cells.

    Args:
        scene: The look's own. It must end with room for a prism for each of the blockers.
        shooters, targets: `Figures`.
        blockers: The `Crowd` of the models that block. It is read only if it has groups.
        mirror: The two are one, so that most pairs need be traced only once, for both directions.
        ranges: [game, shooter, target]. It is read only if `limit` is finite, and pairs that are
            plainly beyond that are not traced.
        cells: [game, shooter, target].
    """
    prisms = len(scene.owner) + 1
    work = new_workspace(prisms)
    # For each tile of targets: its `_mark_runs`, and the tile of shooters that those are for.
    tiles = targets.flags.shape[2]
    marks = np.empty((tiles, (len(scene.runs) + 63) >> 6), np.uint64), np.empty(tiles, np.int64)
    scratch = np.empty((ROWS, prisms), np.uint32), work, marks
    for game in range(len(cells)):
        if look == SIGHT and blockers.groups:
            write_blockers(blockers, game, shooters.owners.shape[3] - blockers.groups, scene)
        shots = rules, look, mirror, (ranges, game, limit)
        _trace_game(scene, shots, shooters, targets, game, first, stop, cells[game], scratch)
