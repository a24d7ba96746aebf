"""The range of every shot, pair by pair, to check the work that has a range limit against."""

import numpy as np

import arenalos


def shot_ranges(arena, rows=slice(None), columns=slice(None), **keywords):
    """[row, column]: on a table, what `sight_among` gives, under `los_matrix` keywords."""
    if arena.grid == "hex":
        return arena.ranges(rows, columns)
    here, there = arena.coordinates[rows], arena.coordinates[columns]
    models = [keywords.get("attacker") or arenalos.Model()] * len(here)
    models += [keywords.get("target") or arenalos.Model()] * len(there)
    points = np.concatenate([here, there])
    found = arenalos.sight_among(arena, points, models, rules=keywords.get("rules"), max_range=0)
    return found.range[: len(here), len(here) :]
