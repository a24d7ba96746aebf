"""The MP from each of a unit's places to its nearest enemy, by forward steps and with turns free.

Each enemy has a *row*, with an entry for each node: 0 while it is not known, and otherwise

    bits 6 and up          bits 5 to 0
    the MP to the enemy    each facing whose step sets out on a shortest way

A search from the enemy fills in its row, cheapest first, and stops once it has served the places.
Where rows are kept, a later ranking against an enemy in the same position only reads. Threads share
them without a lock: each entry is written whole, and always with the same value. Where they
are not kept, one search starts from all the enemies together, and its row lasts for as long as the
states that follow have the same enemies, as the units of a side do.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._core.moves import ANY_FACING, NONE, ONWARD, PATH, PLACES, Array
from arenalos._hex.model.grid import hex_range
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel import stepping
from arenalos._hex.moves.kernel.arrays import NODE, STEP, MoveTable
from arenalos._jit.fetch import read_ahead
from arenalos._jit.forward import inline, kernel
from arenalos._jit.pointers import flat

LONGEST = 1000  # MP: a longer way counts as none
_MP_SHIFT, _NO_WAY = 6, 0xFFFF

# The columns of `Ways.nodes`: where its edges begin, and a number that it shares with all the nodes
# to which any step joins it.
FIRST_EDGE, REGION = range(2)
# The columns of an edge, which leads backwards: the node that the step leaves, and its MP and
# facings as in an entry.
FROM, ENTRY = range(2)
# The scratch rows for the places: the node of each, its least entry yet, and the nodes sought.
_AT, _BEST, _WANTED = range(3)


class Ways(NamedTuple):
    """The steps that a unit of one kind and weight can take, by the node that they enter.

    Kernels take it as a plain tuple.
    """

    nodes: Array  # int32 [node + 1, FIRST_EDGE or REGION]
    edges: Array  # int32 [edge, FROM or ENTRY]
    node_of: Array  # int32 [position]: 1 more than its node, or 0 for none
    rows: Array  # uint16 [node, node], or with no rows if none are kept


@inline
def horizon(positions: int, nearest: int) -> int:
    """The longest way that is sought on a map, given the range from the start to the nearest enemy.

    On a large map it keeps the search within a block.
    """
    return LONGEST if positions <= net.MOST_NODES else min(2 * nearest + 24, 100)


@inline
def _root(regions: Any, node: int) -> int:
    while regions[2 * node + REGION] != node:
        above = regions[2 * node + REGION]
        regions[2 * node + REGION], node = regions[2 * above + REGION], above + 0
    return node


@kernel
def reverse_steps(network: Any, tons: int, node_of: Any) -> tuple[Any, Any]:
    """The nodes and edges of the `Ways` on a network. Fills in `node_of`, which starts as zeros."""
    table = MoveTable(*network)
    count, on_foot = len(table.nodes), table.about[net.UNIT_KIND] == net.INFANTRY
    nodes, edges = np.empty((count + 1, 2), np.int32), np.empty((len(table.steps), 2), np.int32)
    own, steps, first_step = flat(table.nodes), flat(table.steps), flat(table.first_step)
    paths, joined = (own, steps, first_step, flat(table.tolls)), flat(nodes)
    for node in range(count + 1):
        nodes[node, FIRST_EDGE], nodes[node, REGION] = 0, node
    for filling in range(2):  # count the edges into each node, and then write them from its end
        for state in range(6 * count):
            node = state // 6
            leaving = stepping.toll_to_leave(paths, node)
            for step in range(STEP * first_step[state], STEP * first_step[state + 1], STEP):
                to, kind = steps[step + net.TO] + 0, steps[step + net.KIND]
                cost, load = stepping.cost_of(paths, leaving, step), own[NODE * to + net.LOAD]
                heavy = tons + load * (kind & net.RIDE != 0) > steps[step + net.LIMIT]
                if heavy | (kind & net.BACKWARD != 0) | (cost > LONGEST):
                    continue
                nodes[to, FIRST_EDGE] += 1 - 2 * filling
                if filling:
                    edge, facings = nodes[to, FIRST_EDGE], ANY_FACING if on_foot else 1 << state % 6
                    edges[edge, FROM], edges[edge, ENTRY] = node, cost << _MP_SHIFT | facings
                elif nodes[to, REGION] != nodes[node, REGION]:
                    one, other = _root(joined, node), _root(joined, to)
                    nodes[max(one, other), REGION] = min(one, other)
        for node in range(count * (1 - filling)):
            nodes[node + 1, FIRST_EDGE] += nodes[node, FIRST_EDGE]
    for node in range(count):
        nodes[node, REGION] = _root(joined, node)
        if own[NODE * node + net.POSITION] != NONE:
            node_of[own[NODE * node + net.POSITION]] = node + 1
    return nodes, edges[: nodes[count, FIRST_EDGE]]


@kernel
def _search(
    ways: Any, goals: Any, row: Any, wanted: Any, count: int, most: int, again: bool
) -> None:
    """Fill in the `row` of some goals until `count` nodes `wanted` are known, or to `most` MP.

    This is Dijkstra's search, with a bucket for each cost. A row that is likely to be needed
    `again` is filled half as far again.
    """
    nodes, edges, size = flat(ways[0]), flat(ways[1]), len(ways[0]) - 1
    best, heads = np.empty(size, np.uint16), np.empty(LONGEST + 1, np.int32)
    links = np.empty(2 * (len(ways[1]) + len(goals)), np.int32)
    for node in range(size):
        best[node] = _NO_WAY
    for spent in range(LONGEST + 1):
        heads[spent] = NONE
    used, taken, spent, last = 0, 0, 0, LONGEST if again else most
    for goal in goals:
        best[goal], links[used], links[used + 1], heads[0] = ANY_FACING, goal, heads[0], used
        used += 2
    while spent <= last and taken < used:
        link = heads[spent] + 0
        while link != NONE:
            node, link, taken = links[link] + 0, links[link + 1] + 0, taken + 2
            if best[node] >> _MP_SHIFT != spent:
                continue
            row[node] = best[node]
            for edge in range(nodes[2 * node + FIRST_EDGE], nodes[2 * node + 2 + FIRST_EDGE]):
                before, entry = edges[2 * edge + FROM], edges[2 * edge + ENTRY]
                cost, old = spent + (entry >> _MP_SHIFT), best[before] + 0
                if cost == old >> _MP_SHIFT:
                    best[before] = old | entry & ANY_FACING
                elif cost < old >> _MP_SHIFT and cost <= LONGEST:
                    best[before] = entry + (spent << _MP_SHIFT)
                    links[used], links[used + 1], heads[cost] = before, heads[cost], used
                    used += 2
                    read_ahead(edges, 2 * nodes[2 * before + FIRST_EDGE])
        while count and row[wanted[count - 1]]:
            count -= 1
            last = last if count else min(last, spent + (spent // 2 + 4) * again)
        spent += 1
    for node in range(size if taken == used else 0):
        if best[node] == _NO_WAY:
            row[node] = _NO_WAY


@inline
def _range(point: Any, enemy: Any) -> int:
    return hex_range(int(enemy[0] - point[0]), int(enemy[1] - point[1]))


@inline
def _list_wanted(
    nodes: Any, goals: Any, slots: Any, row: Any, view: Any, found: Any, places: Any
) -> tuple[int, int]:
    """List the nodes that the row of some goals lacks, and to which they may be the nearest.

    Returns their count, and the MP beyond which they are the nearest to none.
    """
    at, best, wanted, count, most = flat(found[_AT]), flat(found[_BEST]), flat(found[_WANTED]), 0, 0
    for place in range(places[0], places[1]):
        node, so_far, needed = at[place], best[place] >> _MP_SHIFT, False
        for n in range(len(goals) if node != NONE and not row[node] else 0):
            near = _range(flat(view[0][place]), flat(view[1][slots[n]])) <= so_far
            needed |= near and nodes[node, REGION] == nodes[goals[n], REGION]
        if needed:
            wanted[count], count, most = node, count + 1, max(most, so_far)
    return count, most


@inline
def _lower(row: Any, found: Any, places: Any) -> None:
    """Lower each place's best entry to that in an enemy's row. Equals pool their facings."""
    at, best = flat(found[_AT]), flat(found[_BEST])
    for place in range(places[0], places[1]):
        entry, old = row[at[place]] + 0 if at[place] != NONE else 0, best[place] + 0
        lower = old | entry if entry >> _MP_SHIFT == old >> _MP_SHIFT else min(old, entry)
        best[place] = lower if entry else old


@inline
def _nearest(point: Any, mover: Any, theirs: Any, enemies: int) -> tuple[int, int]:
    """The slot of the enemy that is nearest to a point, and the range. With none, NONE and 0."""
    nearest, least = NONE, 0
    for slot in range(enemies):
        if mover[net.OTHERS + slot] != NONE:
            hexes = hex_range(
                int(theirs[3 * slot] - point[0]), int(theirs[3 * slot + 1] - point[1])
            )
            if nearest == NONE or hexes < least:
                nearest, least = slot, hexes
    return nearest, least


@inline
def _same_enemies(movers: Any, n: int, enemies: int) -> bool:
    """Whether there is a mover `n`, with its enemies where those of the one before it are."""
    same = 0 < n < len(movers)
    for column in range(net.OTHERS, net.OTHERS + enemies * same):
        same &= movers[n, column] == movers[n - 1, column]
    return same


@kernel
def find_paths(ways: Any, starts: Any, firsts: Any, movers: Any, view: Any, enemies: int) -> Any:
    """`View.paths` for each mover's places, against the first `enemies` of its OTHERS.

    Args:
        starts: The point at which each mover starts.
        view: The position and the point of each place, and the points of each mover's enemies.
    """
    (nodes, _, node_of, rows), (ends, points, theirs) = ways, view
    found, paths = np.empty((3, len(ends)), np.int32), np.empty((len(ends), 2))
    spare = np.empty(0 if len(rows) else len(nodes), np.uint16)
    goals, slots = np.empty(enemies, np.int64), np.empty(enemies, np.int64)
    for n in range(len(movers)):
        mover, places = flat(movers[n]), (firsts[n, PLACES], firsts[n + 1, PLACES])
        nearest, hexes = _nearest(flat(starts[n]), mover, flat(theirs[n]), enemies)
        no_way = horizon(len(node_of), hexes) << _MP_SHIFT  # as it has no facing
        for place in range(places[0], places[1]):
            found[_AT, place] = node_of[ends[place]] - 1 if len(node_of) else NONE
            found[_BEST, place] = no_way
        present = 0
        for turn in range(enemies if len(node_of) and nearest != NONE else 0):
            slots[present] = (nearest + turn) % enemies  # the nearest may spare the rest a search
            enemy = mover[net.OTHERS + slots[present]]
            goals[present] = NONE if enemy == NONE else node_of[enemy % len(node_of)] - 1
            present += goals[present] != NONE
        together = 1 if len(rows) else max(present, 1)
        is_new, shared = (
            not _same_enemies(movers, n, enemies),
            _same_enemies(movers, n + 1, enemies),
        )
        for first in range(0, present, together):
            some, row = goals[first : first + together], rows[goals[first]] if len(rows) else spare
            for node in range(len(spare) * is_new):
                spare[node] = 0
            ends_of = points, theirs[n]
            count, most = _list_wanted(
                nodes, some, slots[first:], flat(row), ends_of, found, places
            )
            if count:
                again = shared or row[some[0]] != 0  # the latter, if it was searched before
                _search(ways, some, row, found[_WANTED], count, most, again)
            _lower(flat(row), found, places)
        for place in range(places[0], places[1]):
            cost, onward = found[_BEST, place] >> _MP_SHIFT, found[_BEST, place] & ANY_FACING
            if not onward:
                cost = _nearest(flat(points[place]), mover, flat(theirs[n]), enemies)[1]
            paths[place, PATH], paths[place, ONWARD] = cost, onward
    return paths
