"""Two naive bounds on the cost of a walk, from Shapely and SciPy alone.

`lattice_costs` takes only steps that are legal with room to spare, so no route may cost more.
`path_cost` prices a given path, so no route may cost less.
"""

import dataclasses
import itertools
import math
from types import SimpleNamespace

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from arenalos import Model
from tests.reference.table import slabs

SPARE = 0.025  # routes draw a circle with 16 sides, and keep a little way from each edge
STEPS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1]


def parts(table, model):
    """Each solid as (area, bottom, top, whether the model passes it, whether it is a floor)."""
    rules, infantry = table.rules, model.kind == "infantry"
    for piece in table.pieces:
        no_walls = dataclasses.replace(piece, walls=(), windows=())
        for part, is_wall in (no_walls, False), (dataclasses.replace(piece, floors=()), True):
            if is_wall and not piece.walls:
                continue
            for _, area, low, high, category in slabs(SimpleNamespace(pieces=[part])):
                passes = low >= 0 and (
                    high <= rules.step_height
                    or (category != "dense" and not rules.light_stops_moves)
                    or (infantry and rules.infantry_passes == "all")
                    or (infantry and rules.infantry_passes == "ruins" and piece.kind == "ruin")
                )
                if not (passes and is_wall):
                    yield area, low, round(high, 7), passes, low > 0 and not is_wall


def may_end(table, model, spot):
    """Whether a round base may end a move at a spot, under the 10th or the 11th edition."""
    base = shapely.Point(spot[:2]).buffer(model.base / 2 - 0.008, quad_segs=64)
    z, tops = spot[2], []
    for index, area, low, high, _ in slabs(table):
        if low >= 0 and high > z + 0.01 and low < z + model.height - 0.01 and area.intersects(base):
            return False
        if abs(high - z) < 1e-5 and (
            model.kind == "infantry"
            or (table.rules.name == "11th" and model.kind == "monster")
            or (table.rules.name == "10th" and table.pieces[index].kind != "ruin")
        ):
            tops.append(area)
    return (shapely.union_all(tops) if z else shapely.box(0, 0, *table.size)).covers(base)


def rooms(table, model, *, forests_block, slack=0, others=()):
    """For each height, where the centre of the base can be, give or take `slack`.

    `others` are the spots of default models, which are in the way and bear nothing.
    """
    radius = model.base / 2 - 0.01
    solids = [
        (area, math.inf if passes else low, high)
        for area, low, high, passes, _ in parts(table, model)
        if low >= 0 or forests_block
    ]
    ground = shapely.box(0, 0, *table.size).buffer(slack - radius)
    found = {}
    for z in sorted({0, *(high for _, low, high in solids if low >= 0)}):
        tops = shapely.union_all([area for area, _, high in solids if high == z])
        under = tops.buffer(radius + slack) & ground if z else ground
        around = [area for area, low, high in solids if high > z and low < z + model.height - 0.01]
        around += [
            shapely.Point(x, y).buffer(Model.base / 2)
            for x, y, low in others
            if low + Model.height > z + 0.01 and low < z + model.height - 0.01
        ]
        found[z] = under - shapely.union_all(around).buffer(radius - slack)
    return {z: room for z, room in found.items() if not room.is_empty}


def lattice_costs(table, model, start, step, others=()):
    """The cost of each of the table's positions, along a lattice of 16 headings at every height."""
    ceilings = [
        (area.buffer(model.base / 2), high)
        for area, _, high, passes, floor in parts(table, model)
        if floor and not passes and table.rules.infantry_passes != "none"
    ]

    def search(blocks):
        room = rooms(table, model, forests_block=blocks, others=others)
        return _search(table, room, ceilings, start, step)

    across = search(False)
    around = search(True) if table.rules.forest_slows else across
    return np.minimum(around, across + table.rules.forest_slows)


def _search(table, room, ceilings, start, step):
    axes = (np.arange(0, side + step / 2, step) for side in table.size)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    xy, count = grid.reshape(-1, 2), grid[..., 0].size
    free = {z: shapely.contains_xy(area.buffer(-SPARE), xy) for z, area in room.items()}
    first = {z: n * count for n, z in enumerate(room)}
    edges = []
    for low, high in itertools.combinations_with_replacement(room, 2):
        both = (room[low].buffer(1e-3) | room[high].buffer(1e-3)).buffer(-SPARE)
        shapely.prepare(both)
        nodes = np.flatnonzero(free[high])
        deep = shapely.contains_xy(both.buffer(-2.3 * step), xy[nodes])
        # A climb starts clear of every floor that it passes, and ends clear of all but its own.
        above = shapely.union_all([area for area, z in ceilings if low < z <= high])
        between = shapely.union_all([area for area, z in ceilings if low < z < high])
        foot, head = (~shapely.intersects_xy(area, xy) for area in (above, between))
        for x, y in [(0, 0), *STEPS] if low < high else STEPS[:8]:
            to = (nodes + x * grid.shape[1] + y) % count
            legal = free[low][to] & foot[to] & head[nodes]
            check = legal & ~deep
            lines = shapely.linestrings(np.stack([xy[nodes[check]], xy[to[check]]], axis=1))
            legal[check] = shapely.contains_properly(both, lines)
            cost = np.hypot(*(xy[nodes] - xy[to])[legal].T) + high - low
            edges.append((cost, first[high] + nodes[legal], first[low] + to[legal]))

    def node(x, y, z):
        z = min(room, key=lambda height: abs(height - z))
        return first[z] + round(x / step) * grid.shape[1] + round(y / step)

    cost, here, there = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_array((cost, (here, there)), shape=(count * len(room),) * 2)
    costs = dijkstra(graph, directed=False, indices=node(*start))
    found = costs[[node(*spot) for spot in table.coordinates.tolist()]]
    heights = table.coordinates[:, 2]
    return np.where(np.abs(heights[:, None] - list(room)).min(axis=1) < 1e-5, found, np.inf)


def path_cost(room, path):
    """The length of `path` on the plan, plus the least climbing that keeps it within `room`."""
    legs = list(itertools.pairwise(path[:, :2]))
    xy = np.concatenate([np.linspace(a, b, 2 + int(math.dist(a, b) / 0.01)) for a, b in legs])
    heights = np.array(list(room))
    free = np.array([shapely.contains_xy(area, xy) for area in room.values()]).T
    climbed = np.abs(heights - path[0, 2])
    for standing, _ in itertools.groupby(map(tuple, free.tolist())):
        best = (climbed + np.abs(heights[:, None] - heights)).min(axis=1)
        climbed = np.where(standing, best, np.inf)
    return sum(math.dist(a, b) for a, b in legs) + (climbed + np.abs(heights - path[-1, 2])).min()
