"""Two naive bounds on the cost of a walk, from Shapely and SciPy alone.

`lattice_costs` takes only steps that are legal with room to spare, so no route may cost more.
`path_cost` prices a given path, so no route may cost less.
"""

import itertools
import math

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from arenalos import Model
from tests.reference.table import slabs

SPARE = 0.025  # routes draw a circle with 16 sides, and keep a little way from each edge
STEPS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1]


def rooms(table, model, *, forests_block, slack=0, others=()):
    """For each height, where the centre of the base can be, give or take `slack`.

    `others` are the spots of default models, which are in the way and bear nothing.
    """
    radius = model.base / 2 - 0.01
    solids = [
        (area, low, round(high, 7))
        for _, area, low, high in slabs(table)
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
    around, across = (
        _search(table, rooms(table, model, forests_block=blocks, others=others), start, step)
        for blocks in (True, False)
    )
    return np.minimum(around, across + table.rules.forest_slows)


def _search(table, room, start, step):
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
        for x, y in [(0, 0), *STEPS] if low < high else STEPS[:8]:
            to = (nodes + x * grid.shape[1] + y) % count
            legal = free[low][to]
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
