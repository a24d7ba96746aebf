"""The note for a label that names a level with nothing to stand on."""

from arenalos._core.rules.hexes import Unit
from arenalos._hex.model.arena import HexArena, label_of, labels_of, layout_of, plan_of
from arenalos._hex.model.layout import levels_at, rows_of
from arenalos._hex.model.plan import Place


def mid_air(arena: HexArena, who: str, unit: Unit, place: Place) -> str:
    """A sentence if `unit` has nothing under it at `place`, and is not one that flies."""
    column, row, half, level = place
    layout = layout_of(arena)
    ground, roof = (
        int(plane[column, row]) for plane in (layout.terrain.level, layout.terrain.building)
    )
    afloat = unit.kind == "hover" and level <= ground
    if unit.kind == "vtol" or afloat or (roof and ground <= level <= ground + roof):
        return ""
    said = f"{who.capitalize()} has nothing to stand on at {label_of(arena, place)}"
    levels = levels_at(layout.positions, column, row, half)
    if level not in levels:
        here = labels_of(arena, layout.positions[rows_of(layout.positions, column, row)])
        hint = " (after @ comes a level, not a storey)" if 0 < level <= len(levels) > 1 else ""
        return f"{said}. That hex has {', '.join(here)}{hint}."
    for lift in plan_of(arena).lifts:
        if (column, row) in lift.hexes and level in lift.stops and ground < level != lift.car:
            return f"{said}: the car of lift {lift.name} is at level {lift.car}."
    return ""
