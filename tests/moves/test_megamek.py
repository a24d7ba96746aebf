"""MegaMek's cost for every step on real boards, and the worked cases."""

import csv
import warnings

import numpy as np
import pytest

import arenalos
from arenalos import ArenaWarning, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import layout_of
from arenalos.moves import movement_graph
from tests.arenas.making import board
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared
NOT_ALLOWED, NOT_COMPARED = 255, 254


def step_costs(arena, kind):
    """[forward or back, column, row, direction], from the graph."""
    land, (columns, rows) = layout_of(arena).terrain, arena.size
    levels = np.where(land.ice, land.level, land.level - land.depth)
    index = {tuple(place): n for n, place in enumerate(layout_of(arena).positions.tolist())}
    start = {hex: index.get((*hex, 0, levels[hex])) for hex in np.ndindex(columns, rows)}
    graph = movement_graph(arena, unit=Unit(kind=kind)).tocoo()
    edges = dict(
        zip(zip(graph.row.tolist(), graph.col.tolist(), strict=True), graph.data, strict=True)
    )
    found = np.full((2, columns, rows, 6), NOT_ALLOWED)
    for (hex, here), way in ((item, way) for item in start.items() for way in range(6)):
        there = start.get(grid.neighbour(*hex, way + 1))
        if here is not None and there is not None:
            for back, facing in enumerate([way, (way + 3) % 6]):
                found[back, *hex, way] = edges.get((6 * here + facing, 6 * there + facing), 255)
    return found


@pytest.mark.parametrize("path", sorted(SHARED.glob("steps/*.npz")), ids=lambda path: path.stem)
def test_every_step_costs_what_megamek_charges(path):
    (source,) = SHARED.glob(f"*/{path.stem}.board")
    with warnings.catch_warnings(action="ignore", category=ArenaWarning), np.load(path) as theirs:
        arena = arenalos.load(source)
        for kind in "mech", "tracked", "wheeled", "hover", "infantry":
            expected = np.stack([theirs[f"{kind}_forward"], theirs[f"{kind}_back"]])
            found, compared = step_costs(arena, kind), expected != NOT_COMPARED
            wrong = np.argwhere(compared & (found != expected)).tolist()
            assert compared.sum() > 500
            assert [(at, found[*at], expected[*at]) for at in wrong[:5]] == [], (kind, len(wrong))


def test_the_worked_cases_of_structures():
    with (SHARED / "cases" / "structures.csv").open(newline="") as file:
        cases = list(csv.DictReader(file))
    assert len(cases) >= 10
    for case in cases:
        strip = board(*(text.strip() for text in case["hexes"].split("|")), interiors=True)
        pace = {name: int(case[name]) for name in ("walk", "jump", "tons") if case[name]}
        moves = arenalos.rank_moves(strip, case["from"], 4, unit=Unit(kind=case["unit"]), **pace)
        assert (strip.index(case["to"]) in moves.positions) == int(case["reached"]), case["why"]


def test_the_worked_cases():
    with (SHARED / "cases" / "moves.csv").open(newline="") as file:
        cases = list(csv.DictReader(file))
    assert len(cases) >= 10
    for case in cases:
        hexes = [text.strip() for text in case["hexes"].split("|")]
        strip = board(*hexes, interiors="interiors" in case["why"])
        unit, pace = Unit(kind=case["unit"]), (int(case["facing"]), int(case["walk"]))
        moves = arenalos.rank_moves(strip, "0101", *pace, unit=unit, rules=case["rules"] or None)
        costs = moves.costs[moves.positions == strip.index(case["to"])]
        assert min(costs, default=None) == (int(case["mp"]) if case["mp"] else None), case["why"]
