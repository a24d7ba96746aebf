"""Charges on crowded tables, loading many windows, and the ranking of every importable layout."""

import time

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos._cli.main import main
from arenalos.tabletop import Floor, Piece, Wall, Window, charge
from bench.measure import THREADS, in_turn, median_time


def ruins():
    """500 ruins of two walls and a floor, about 4 inches apart."""
    pieces, shifts = [], np.random.default_rng(0).uniform(0, 2, (500, 2))
    for n, shift in enumerate(shifts):
        corner = 4 + 9 * np.array([n % 25, n // 25]) + shift
        outline = (corner + np.array([(0, 0), (5, 0), (5, 4), (0, 4)])).tolist()
        parts = {"walls": [Wall(path=[outline[3], *outline[:2]])]}
        parts["floors"] = [Floor(outline=outline, height=3)]
        pieces.append(Piece(kind="ruin", outline=outline, height=6, **parts))
    return arenalos.Table(size=(235, 190), pieces=pieces, grid_step=4)


def rock(teeth, walled=False):
    """A container or a walled ruin of 2,000 points: a circle, or wavy with teeth this deep."""
    turns = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radii = 5 + teeth * (np.arange(2000) % 2 + 2 * np.sin(9 * turns))
    outline = (30, 22) + radii[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    parts = {"kind": "ruin", "walls": [Wall(path=outline)]} if walled else {"kind": "container"}
    return arenalos.Table(size=(60, 44), pieces=[Piece(outline=outline, height=9, **parts)])


CHARGES = {
    "13 inches among 500 ruins": (ruins, (110.5, 92), (120.5, 101)),
    "50 inches among 500 ruins": (ruins, (110.5, 92), (147.5, 128)),
    "round a circle of 2,000 points": (lambda: rock(0), (23, 22), (37, 22)),
    "round a wall of 1,000 teeth": (lambda: rock(0.3, walled=True), (23, 22), (37, 22)),
    "round 1,000 teeth": (lambda: rock(0.3), (23, 22), (37, 22)),
}


@pytest.mark.parametrize("rules", ["house", "11th"])
@pytest.mark.parametrize("name", CHARGES)
def test_a_first_charge(scoreboard, name, rules):
    """On a new table each time, so that cutting it into prisms counts too."""
    table, origin, to = CHARGES[name]

    def work(fresh):
        return charge(fresh, origin, to, attacker=arenalos.Model(kind="vehicle"), rules=rules)

    note = f"{work(table()).distance:.2f} inches"
    seconds = median_time(work, setup=table, rounds=3)
    scoreboard.record(
        f"a vehicle's first charge, {name}, {rules}", seconds, "s", at_most=1, note=note
    )


def test_loading_follows_the_windows(scoreboard):
    """Building the table and laying out its grid, which cuts every window out of its wall."""

    def load(count):
        row = [Window(path=[(n + 2, 2), (n + 2.5, 2)], heights=(1, 2)) for n in range(count)]
        parts = {"walls": [Wall(path=[(1, 2), (count + 3, 2)])], "windows": row}
        outline = [(1, 1), (count + 3, 1), (count + 3, 3), (1, 3)]
        ruin = Piece(kind="ruin", outline=outline, height=4, **parts)
        return arenalos.Table(size=(count + 4, 4), pieces=[ruin]).coordinates

    many, few = in_turn(lambda: load(500), lambda: load(50), setup=None, rounds=7)
    ratio = many / few
    scoreboard.record("loading a wall with 500 windows, against 50", ratio, "x", at_most=15)


def test_all_layouts_are_ranked(scoreboard):
    arenalos.tabletop.layout_report(arenalos.load("tournament", grid_step=4), rules="11th")
    start = time.perf_counter()
    result = CliRunner().invoke(main, ["report", "--layouts", "--threads", str(THREADS)])
    seconds = time.perf_counter() - start
    assert result.exit_code == 0, result.output
    count = len(arenalos.tabletop.layout_names())
    scoreboard.record(f"{count} layouts imported and ranked, once", seconds, "s", at_most=60)
