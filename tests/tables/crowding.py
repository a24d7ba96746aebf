"""A pathfinder with other models in the way, by the kernel that the ranking of moves uses."""

import copy

import numpy as np

from arenalos._table.moves.kernel.arrays import INNER, OUTER
from arenalos._table.moves.kernel.models import in_the_way


def among(ways, others):
    """A copy of `ways` that also goes round `others`: pairs of a spot and a model."""
    spots = np.array([spot for spot, _ in others], np.float64).reshape(-1, 3)
    placed = ways.bases([model for _, model in others]), spots, np.arange(len(others))
    prisms, spans, edges, through = in_the_way(ways._space, 0, *placed)
    around = in_the_way(ways._space, 1, *placed)[3] if ways._forest.any() else through
    crowded = copy.copy(ways)
    inner = np.column_stack([spans[:, INNER], spans[:, OUTER] - 1]) + len(ways._edges)
    crowded._prisms = np.concatenate([ways._prisms, prisms])
    crowded._spans = np.concatenate([ways._spans, inner])
    crowded._edges = np.concatenate([ways._edges, edges])
    crowded._join(np.full(len(others), -1))
    corners = zip(ways._corners, (around, through), strict=True)
    crowded._corners = [np.concatenate(both) for both in corners]
    return crowded
