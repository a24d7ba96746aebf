"""Woods that burn down, and buildings that collapse."""

import numpy as np

from arenalos._base.arrays import read_only
from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._core.positions import HexSelection
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.events.outcome import Outcome, checked_plan, outcome, places_of
from arenalos._hex.model.layout import Plane
from arenalos._hex.model.plan import Hex
from arenalos._hex.model.reshape import reshaped


def burn_woods(arena: HexArena, at: HexSelection) -> Outcome:
    """Burn down the woods or jungle in the hexes of one or more positions. They become rough.

    A fire there burns on until it is put out.

    >>> import arenalos
    >>> print(burn_woods(arenalos.from_arrays([[0, 0]], woods=[[0, 2]]), "0102").report)
    The woods at 0102 burn down, and leave rough ground.
    """
    plan = checked_plan(arena)
    land = plan.terrain
    hexes = _hexes_with(arena, at, land.woods, "woods")
    planes = {}
    for name, value in ("woods", 0), ("foliage", 0), ("jungle", 0), ("rough", 1):
        old = getattr(land, name)  # It is copied only if it changes, and ultra rough stays ultra.
        if wrong := [spot for spot in hexes if bool(old.item(spot)) != value]:
            planes[name] = new = old.copy()
            for spot in wrong:
                new[spot] = value
            read_only(new)
    names = tuple(grid.hex_label(plan.size, *spot) for spot in hexes)
    text = f"The woods at {' '.join(names)} burn down, and leave rough ground."
    return outcome(arena, plan._replace(terrain=land._replace(**planes)), text, destroyed=names)


def collapse_building(arena: HexArena, at: HexSelection, *, whole: bool = False) -> Outcome:
    """Bring down the building in the hexes of one or more positions. They become rubble.

    The roof's position is gone and one on the ground is added, so indices may change. With `whole`,
    every hex of those buildings falls.

    >>> import arenalos
    >>> report = collapse_building(arenalos.from_arrays([[0, 0]], building=[[0, 3]]), "0102").report
    >>> report.gone, report.added
    (('0102@3',), ('0102@0',))
    """
    plan = checked_plan(arena)
    land = plan.terrain
    hexes = _hexes_with(arena, at, land.building, "building")
    if flag("whole", whole):
        hexes = _joined(land.exits, hexes)
    index = tuple(np.transpose(hexes))
    building, rubble = land.building.copy(), land.rubble.copy()
    building[index] = 0
    rubble[index] = np.maximum(rubble[index], np.maximum(land.building_type[index], 1))
    after = terrain.revised(land, {"building": building, "rubble": rubble})
    names = tuple(grid.hex_label(plan.size, *spot) for spot in hexes)
    text = f"The building at {' '.join(names)} collapses, and leaves rubble."
    return outcome(arena, reshaped(plan, layout_of(arena), after), text, destroyed=names)


def _hexes_with(arena: HexArena, at: HexSelection, plane: Plane, what: str) -> list[Hex]:
    """The hexes of a selection, sorted. One that is 0 in `plane` is refused for lack of `what`."""
    hexes = sorted({place[:2] for place in places_of(arena, "at", at)})
    if not hexes:
        raise ArenaError("at needs at least one label, such as '0101'")
    for spot in hexes:
        if not plane[spot]:
            raise ArenaError(f"hex {grid.hex_label(arena.size, *spot)} has no {what}")
    return hexes


def _joined(exits: Plane, hexes: list[Hex]) -> list[Hex]:
    """Every hex of the buildings that `hexes` are part of."""
    found, waiting = set(hexes), list(hexes)
    while waiting:
        spot = waiting.pop()
        beside = {grid.neighbour(*spot, way + 1) for way in range(6) if exits[spot] >> way & 1}
        waiting += beside - found
        found |= beside
    return sorted(found)
