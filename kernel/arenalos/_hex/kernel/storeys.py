"""The storey sweep: every storey of two columns, for 32 pairs of hexes with one offset at a time.

Water, building interiors, industry and fields are left in doubt.
"""

from __future__ import annotations

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import tiles as t
from arenalos._hex.kernel import words as b
from arenalos._hex.kernel.arrays import UNRESOLVED, Cells, Ints, Settings, Voxels, address_of
from arenalos._hex.kernel.barriers import Barriers, list_nearby, raise_barriers
from arenalos._hex.kernel.emit import emit_tile
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import STEP, is_divided
from arenalos._hex.kernel.planes import LOWEST
from arenalos._hex.kernel.routes import (
    GROUP,
    LAST,
    Routes,
    either_half,
    entry_for,
    points_to,
    walk_from,
)
from arenalos._hex.kernel.shadows import Shadows, list_between, unshaded
from arenalos._hex.kernel.tally import encode_lanes, pick_lanes
from arenalos._hex.kernel.tiles import Sheets, Strips, Tile, both_ends, has
from arenalos._hex.kernel.walls import SIGHT_Y, ray_between
from arenalos._hex.kernel.words import Storeys
from arenalos._jit.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    lane_mask,
    load,
    maximum,
    minimum,
    narrow,
    splat,
    where,
)


@inline
def _band(storeys: Storeys, strip: int, plane: int, row: int) -> Lanes:
    return load(storeys.eyes, (2 * strip + plane) * storeys.eyes.shape[2] + row)


@inline
def _top_eye(strips: Strips, group: int, row: int) -> Lanes:
    top, strip = t.one_end(strips, group, t.EYE, row), group + 1
    while strip < group + strips.info[group, t.LAYERS]:
        top, strip = maximum(top, t.one_end(strips, strip, t.EYE, row)), strip + 1
    return top


@inline
def _bands_between(storeys: Storeys, strips: Strips, tile: Tile, row: int, shift: int) -> Lanes:
    """The bands from the lowest eye in two hexes to the highest: no route leaves them."""
    near_layers = strips.info[tile.near, t.LAYERS]
    over_one = under_one = _band(storeys, tile.near, b.EYE_BAND, row) & 0
    for layer in range(near_layers + strips.info[tile.far, t.LAYERS]):
        if layer < near_layers:
            eye = _band(storeys, tile.near + layer, b.EYE_BAND, row)
        else:
            eye = _band(storeys, tile.far + layer - near_layers, b.EYE_BAND, row + shift)
        over_one |= ~(eye - 1)
        under_one |= (eye | (eye - 1)) & ~(eye == 0)
    return over_one & under_one


@inline
def _hazards(
    storeys: Storeys, barriers: Barriers, line: Ints, quarters: Ints, last: int, at: int
) -> tuple[Lanes, Lanes, Lanes]:
    """The bands that give the near and the far unit cover, and the top of industry and fields."""
    near, far = load(barriers.cover, 0), load(barriers.cover, WIDTH)
    if last > 1:
        words, final = storeys.words, last - 1
        near |= either_half(words, b.COVER, at + quarters[1, 0], at + quarters[1, 1])
        far |= either_half(words, b.COVER, at + quarters[final, 0], at + quarters[final, 1])
    counted = splat(LOWEST)
    for n in range(1, last if len(storeys.counted) else 0):
        counted = maximum(counted, load(storeys.counted, at + line[n, STEP]))
    return near, far, counted


@inline
def _cells(
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    routes: Routes,
    tile: Tile,
    layers: tuple[int, int],
    row: int,
    shift: int,
    hazards: tuple[Lanes, Lanes, Lanes],
    doubt: Lanes,
) -> tuple[Lanes, Lanes]:
    """The outward and return cells of one pair of layers, once both are walked."""
    near_layer, far_layer = layers
    near, far, far_row = tile.near + near_layer, tile.far + far_layer, row + shift
    near_state, far_state = both_ends(strips, near, far, t.STATE, row, shift)
    near_eye, far_eye = both_ends(strips, near, far, t.EYE, row, shift)
    falling, live = near_eye > far_eye, t.able(near_state, far_state)
    points = where(
        falling,
        points_to(routes, GROUP + far_layer, _band(storeys, near, b.EYE_BAND, row)),
        points_to(routes, near_layer, _band(storeys, far, b.EYE_BAND, far_row)),
    )
    visible = live & (splat(rules.blocking_points) > points)
    doubt = live & (doubt | has(near_state | far_state, a.SUBMERGED | a.INSIDE))
    doubt |= visible & (hazards[2] > minimum(near_eye, far_eye))
    near_bare = narrow((hazards[0] & _band(storeys, near, b.COVER_BAND, row)) == 0)
    far_bare = narrow((hazards[1] & _band(storeys, far, b.COVER_BAND, far_row)) == 0)
    out = encode_lanes(visible, points, ~(far_bare | falling), doubt)
    return out, encode_lanes(visible, points, ~(near_bare | (far_eye > near_eye)), doubt)


@inline
def _sweep_vector(
    voxels: Voxels,
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    row: int,
    shift: int,
    live: int,
    routes: Routes,
    barriers: Barriers,
    sheets: Sheets,
) -> int:
    """All layers of the `live` pairs of hexes from near row `row` on. Nonzero for a doubt."""
    info, x, y = strips.info, 6 * tile.across, 4 * shift + 2 * tile.sag
    near_layers, far_layers = info[tile.near, t.LAYERS], info[tile.far, t.LAYERS]
    halves = info[tile.near, t.HALF] + 0, info[tile.far, t.HALF] + 0
    entry = entry_for(storeys, voxels.pitch, x, y, halves, routes)
    ray, at = ray_between(x, y, halves[0], halves[1]), address_of(tile.column, row, voxels.pitch)
    start = 6 * tile.column, 4 * row + 2 * (tile.column & 1), at
    near_top, far_top = _top_eye(strips, tile.near, row), _top_eye(strips, tile.far, row + shift)
    doubts = 0
    for side in range(1 + is_divided(x, y)):
        line, quarters = routes.lines[entry, side], routes.quarters[entry, side]
        last = routes.heads[entry, LAST + side]
        raise_barriers(voxels, storeys, barriers, line, last, ray, start, live)
        # Only the lower unit of a pair walks: the near one, if their eyes are level.
        for layer in range(near_layers):
            lower = lane_mask(live) & ~(t.one_end(strips, tile.near + layer, t.EYE, row) > far_top)
            eye = where(lower, _band(storeys, tile.near + layer, b.EYE_BAND, row), 0)
            walk_from(storeys, barriers, quarters, last, at, layer, eye, routes)
        for layer in range(far_layers):
            lower = lane_mask(live) & (
                near_top > t.one_end(strips, tile.far + layer, t.EYE, row + shift)
            )
            eye = where(lower, _band(storeys, tile.far + layer, b.EYE_BAND, row + shift), 0)
            walk_from(storeys, barriers, quarters, last, at, GROUP + layer, eye, routes)

        hazards, doubt = (
            _hazards(storeys, barriers, line, quarters, last, at),
            load(barriers.doubt, 0),
        )
        layers = 0, 0
        for sheet in range(0, 2 * near_layers * far_layers, 2):
            out, back = _cells(
                storeys, rules, strips, routes, tile, layers, row, shift, hazards, doubt
            )
            if side:
                left_out, left_back = t.get(sheets, sheet, tile, row, shift)
                out, back = pick_lanes(rules, left_out, out), pick_lanes(rules, left_back, back)
            doubts |= lane_bits(out == UNRESOLVED)
            t.put(sheets, sheet, tile, row, shift, out, back)
            layers = (
                (layers[0], layers[1] + 1) if layers[1] + 1 < far_layers else (layers[0] + 1, 0)
            )
    return doubts


@noinline
def _sweep_tile(
    voxels: Voxels,
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    routes: Routes,
    barriers: Barriers,
    shadows: Shadows,
    sheets: Sheets,
) -> int:
    """Fill two sheets for each pair of layers. Returns nonzero if a pair may be in doubt."""
    info, doubts = strips.info, 0
    half, far_half = info[tile.near, t.HALF], info[tile.far, t.HALF]
    pairs = info[tile.near, t.LAYERS] * info[tile.far, t.LAYERS]
    list_nearby(storeys.runs, tile.column, tile.column + tile.across, barriers)
    panels = list_between(shadows, tile.column, tile.across, half, far_half)
    sag = (2 * tile.sag + SIGHT_Y[far_half] - SIGHT_Y[half]) / 4
    for shift in range(tile.far_first - tile.near_end + 1, tile.far_end - tile.near_first):
        first, end = t.rows_paired(tile, shift)
        for row in range(first, end, WIDTH):
            near, far = both_ends(strips, tile.near, tile.far, t.STATE, row, shift)
            live, cell = lane_bits(near & far), 0
            if tile.across == 0 and shift == 0:
                live, cell, doubts = 0, UNRESOLVED, 1
            elif live:
                bands = _bands_between(storeys, strips, tile, row, shift)
                live = unshaded(shadows, panels, row, shift + sag, bands, live)
            if live:
                doubts |= _sweep_vector(
                    voxels, storeys, rules, strips, tile, row, shift, live, routes, barriers, sheets
                )
            else:
                for pair in range(pairs):
                    t.put(sheets, 2 * pair, tile, row, shift, splat(cell), splat(cell))
    return doubts


@kernel
def sweep_storeys(
    voxels: Voxels,
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    first: int,
    end: int,
    routes: Routes,
    barriers: Barriers,
    shadows: Shadows,
    sheets: Sheets,
    doubted: Cells,
    cells: Cells,
) -> None:
    """Fill the cells of the pairs from `first` up to `end` columns apart."""
    for across in range(first, end):
        for n in range(t.list_tiles(strips, across, sheets.tiles)):
            tile = t.tile_at(strips, sheets.tiles, n)
            if _sweep_tile(voxels, storeys, rules, strips, tile, routes, barriers, shadows, sheets):
                t.mark(doubted, tile)
            emit_tile(strips, tile, sheets, cells)
