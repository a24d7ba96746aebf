"""Questions about an arena, with answers as plain lists that compare."""

import arenalos
from arenalos import ArenaError, Unit

UNITS = [Unit(kind=kind) for kind in ("mech", "wheeled", "hover", "infantry", "vtol")]


def sight(arena, origins):
    """Through each kernel: a whole matrix, a few rows, a few units, and one explained shot."""
    matrices = arenalos.los_matrix(arena), arenalos.los_matrix(arena, rows=origins)
    matrices += (arenalos.sight_among(arena, origins),)
    cells = [(found.visible.tobytes(), found.modifier.tobytes()) for found in matrices]
    return cells, str(arenalos.line_of_sight(arena, origins[0], origins[-1]))


def moves(arena, origins, unit):
    """The ranking of a unit at the first origin, with enemies at the others."""
    jump = 2 if unit.kind == "mech" else 0
    try:
        found = arenalos.rank_moves(arena, origins[0], jump=jump, enemies=origins[1:], unit=unit)
    except ArenaError as error:  # The unit cannot be there.
        return str(error)
    return found.positions.tolist(), found.features.tolist(), found[0].path, found[-1].path


def graph(arena, unit):
    steps = arenalos.moves.movement_graph(arena, unit=unit).tocoo()
    return steps.row.tolist(), steps.col.tolist(), steps.data.tolist()


def places(arena):
    return arena.labels, arena.storeys.tolist(), arena.coordinates.tolist()
