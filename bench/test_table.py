"""Tables: the matrix of `tournament` against Embree casting sample rays."""

import dataclasses
import time

import numpy as np
import pytest
import shapely

import arenalos
from arenalos._table.model.table import areas_of, solids_of
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.blockers import obscuring
from bench import embree
from bench.measure import checksum, median_time, timed
from bench.scoreboard import sampled

PAIRS = 400
ANGLES, HEIGHTS = np.radians([15, 50, 90, 150, -150, -90, -50, -15]), 5  # of Embree's sample points
KNIGHT = arenalos.Model(base="170x105mm", height=6, kind="vehicle", towering=True, wounds=22)


def fresh():
    return arenalos.load("tournament")


def mesh(table, footprints="none"):
    """The same solids as triangles. A forest or a footprint need only be taller than the rest."""
    solids, parts = solids_of(table), []
    for area in areas_of(table).shapes[obscuring(table, footprints)]:
        parts.append(embree.prism(area.exterior.coords[:-1], 0, 20))
    for shape, bottom, top in zip(solids.shapes, solids.bottom, solids.top, strict=True):
        outline = shape.exterior.coords[:-1]
        parts.append(embree.prism(outline, bottom, min(top, 20)))
        parts += [embree.plate(outline, bottom)] if bottom else []
    return embree.Scene(parts)


def sample_points(here, there):
    """[pair, point, xyz]: sample points on a default model, turned to face the other."""
    model = arenalos.Model()
    heading = np.angle((there - here)[:, :2] @ (1, 1j))
    posts = (model.base / 2 - SKIN) * np.exp(1j * (ANGLES + heading[:, None]))
    heights = np.linspace(SKIN, model.height - SKIN, HEIGHTS)[:, None, None]
    offsets = np.stack(np.broadcast_arrays(posts.real, posts.imag, heights), axis=-1)
    return here[:, None] + offsets.swapaxes(0, 1).reshape(len(here), -1, 3)


@pytest.mark.parametrize("rules", ["house", "true-sight"])
def test_tournament(benchmark, scoreboard, rules):
    """Embree casts model to model for every pair: a whole ruin would give it many more rays."""

    def matrix(table):
        los = arenalos.los_matrix(table, rules=rules, threads=1)
        return los, los.visible

    seconds, (los, visible) = timed(benchmark, matrix, setup=fresh)

    table = fresh()
    rows, columns = np.random.default_rng(0).integers(len(table.labels), size=(2, PAIRS))
    here, there = table.coordinates[rows], table.coordinates[columns]
    rays = embree.rays(sample_points(here, there)[:, :, None], sample_points(there, here)[:, None])
    scene = mesh(table)
    a_ray, count = scene.seconds_a_ray(*rays), len(rays[0]) // PAIRS

    # Away from the rules for ruins and forests, the two must be answering the same question.
    areas = [shapely.Polygon(p.outline) for p in table.pieces if p.kind in ("ruin", "forest")]
    plain = shapely.distance(shapely.union_all(areas), shapely.points(table.coordinates[:, :2])) > 1
    both = plain[rows] & plain[columns]
    theirs = ~scene.blocked(*rays).reshape(PAIRS, -1).all(axis=1)
    assert np.mean(theirs[both] == visible[rows, columns][both]) > 0.99

    what, ours = f"tournament, {rules}", seconds / visible.size
    scoreboard.record(
        f"{what}: against Embree",
        a_ray * count / ours,
        at_least=5,
        check=checksum(los.cells),
        note=f"{count:,} sample rays a pair, {a_ray * 1e9:.0f} ns each",
    )
    scoreboard.record(f"{what}: against Embree, one ray a pair", a_ray / ours)
    note = f"{visible.size:,} pairs, {ours * 1e9:.0f} ns each"
    scoreboard.record(f"{what}: the whole matrix", seconds, "s", at_most=2, note=note)


@sampled
def test_imported_layout(scoreboard):
    """Each matrix starts from a new table, so cutting its solids and footprints counts."""
    layout = arenalos.tabletop.import_layout("bm-take-vs-take-01")
    pairs = len(layout.coordinates) ** 2
    spots = layout.coordinates + np.array([0, 0, arenalos.Model.height / 2])
    rows = np.random.default_rng(0).integers(len(spots), size=40)
    scene, rays = mesh(layout, "areas"), embree.rays(spots[rows, None], spots)

    times = {name: [] for name in ("house", "10th", "11th", "Knight", "a ray")}
    for _ in range(6):
        table, start = dataclasses.replace(layout), time.perf_counter()
        arenalos.los_matrix(table, attacker=KNIGHT, rules="11th", threads=1)
        times["Knight"].append(time.perf_counter() - start)
        for rules in "house", "10th", "11th":
            table, start = dataclasses.replace(layout), time.perf_counter()
            los = arenalos.los_matrix(table, rules=rules, threads=1)
            times[rules].append(time.perf_counter() - start)
        times["a ray"].append(scene.seconds_a_ray(*rays))
    house, tenth, eleventh, knight, a_ray = (np.median(each[1:]) for each in times.values())

    what, note = "imported layout", f"{pairs:,} pairs, {eleventh / pairs * 1e9:.0f} ns each"
    scoreboard.record(
        f"{what}, 11th: one thread", eleventh, "s", check=checksum(los.cells), note=note
    )
    scoreboard.record(f"{what}, 11th: against house", house / eleventh, at_least=1)
    scoreboard.record(f"{what}, 10th: against house", house / tenth)
    scoreboard.record(
        f"{what}, 11th: against Embree, one ray a pair",
        a_ray * pairs / eleventh,
        at_least=6,
        note=f"{a_ray * 1e9:.0f} ns a ray, among the solids and footprints",
    )
    what += ", 11th, from a Knight: against Embree, one ray a pair"
    scoreboard.record(what, a_ray * pairs / knight, at_least=2)


def test_single_questions(benchmark, scoreboard):
    table = fresh()
    seconds, _ = timed(benchmark, lambda: arenalos.los_matrix(table, rows=[700]), rounds=20)
    scoreboard.record("tournament: one row", seconds * 1e3, "ms")
    for what, ask in ("a shot", arenalos.line_of_sight), ("a charge", arenalos.tabletop.charge):
        seconds = median_time(lambda ask=ask: ask(table, (13, 22), (19, 22)))
        scoreboard.record(f"tournament: {what}, with its reasons", seconds * 1e3, "ms")
