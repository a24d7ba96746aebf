"""Seeded random tables, as crowded as a tournament's, with every kind of part."""

import math
from dataclasses import replace

import numpy as np
import shapely
from shapely import affinity

from arenalos import Table
from arenalos.tabletop import Floor, Piece, Wall, Window

KINDS = ("ruin", "container", "ruin", "forest", "container", "ruin", "walkway")


def random_table(seed, size=(60, 44), pieces=14, grid_step=1.0):
    rng = np.random.default_rng(seed)
    made = [_piece(rng, KINDS[n % len(KINDS)], size) for n in range(pieces)]
    return Table(size=size, pieces=made, grid_step=grid_step, name=f"random {seed}")


def categorised(table, seed):
    """The same table with pieces and walls of every category."""
    rng = np.random.default_rng(seed)
    pieces = []
    for piece in table.pieces:
        walls = [
            replace(wall, category=rng.choice([None, None, "light", "dense"]))
            for wall in piece.walls
        ]
        category = str(rng.choice(["dense", "dense", "light", "exposed"]))
        pieces.append(replace(piece, walls=walls, category=category))
    return replace(table, pieces=pieces)


def _piece(rng, kind, size):
    centre = rng.uniform(6.5, np.array(size) - 6.5)
    angle = rng.choice([0, 90, rng.uniform(0, 360), rng.uniform(0, 360)])

    def placed(*points):
        line = affinity.rotate(shapely.LineString(points), angle, origin=(0, 0))
        return (np.array(line.coords) + centre).tolist()

    def box(x, y):
        return placed((-x, -y), (x, -y), (x, y), (-x, y))

    if kind == "container":
        return Piece(kind=kind, outline=box(2.5, 1.25), height=rng.choice([1, 2.5, 2.5, 5]))
    if kind == "walkway":
        return Piece(kind=kind, outline=box(6, 1.5), height=rng.uniform(2.5, 5), thickness=0.25)
    if kind == "forest":
        turns = np.arange(8) * math.tau / 8
        star = rng.uniform(2, 4.5, (8, 1)) * np.column_stack([np.cos(turns), np.sin(turns)])
        return Piece(kind=kind, outline=placed(*star))
    x, y, sill = rng.uniform(2.5, 5), rng.uniform(2, 3.5), rng.choice([0, 0.8, 1.2])
    notched = placed((-x, -y), (x, -y), (x, 0), (0, 0), (0, y), (-x, y))
    return Piece(
        kind=kind,
        outline=notched if rng.random() < 0.3 else box(x, y),
        height=rng.uniform(4, 8),
        walls=[Wall(path=placed((x, -y), (-x, -y), (-x, y)), thickness=rng.choice([0.1, 0.5]))],
        windows=[Window(path=placed((-1, -y), (rng.uniform(0, 1), -y)), heights=(sill, 2.4))],
        floors=[Floor(outline=placed((-x, -y), (0, -y), (0, y), (-x, y)), height=3)],
    )
