"""What an arena holds, in labels and plain numbers."""

from typing import Any

from arenalos._hex.model import grid, terrain, writer
from arenalos._hex.model.layout import Layout
from arenalos._hex.model.plan import Plan

_COUNTED = sorted({*terrain.FLAGS, *terrain.GRADES, "jungle", "cliff", "vent", "industry"})


def summary(plan: Plan, layout: Layout) -> dict[str, Any]:
    """The body of `HexArena.describe`: counts, and each fixture as its arena file states it."""
    land, levels = layout.terrain, layout.positions[:, 3]
    counts = {
        "woods": (land.woods > 0).sum(),
        "water": (land.depth > 0).sum(),
        "buildings": (land.building > 0).sum(),
        "split_hexes": (layout.split > 0).sum(),
        "holes": len(plan.holes),
        "walls": len(plan.walls),
        "windows": len(plan.windows),
        "doors": len(plan.doors),
        "smoke": len(layout.smoke),
    }
    fixtures = writer.fixtures(plan)
    for tank in fixtures["tank"]:
        tank.pop("full", None)  # A secret of the game.
    listed = {
        "floor_levels": sorted(set(layout.floors[:, 3].tolist())),
        **{f"{kind}s": found for kind, found in fixtures.items()},
        "pipes": [grid.hex_label(plan.size, *spot) for spot in sorted(plan.pipes)],
        "starts": [grid.position_label(plan.size, *place) for place in plan.starts],
        "fires": [grid.position_label(plan.size, *fire[:4]) for fire in sorted(plan.fires)],
        "destroyed_walls": [
            writer.section_label(plan.size, *gone) for wall in plan.walls for gone in wall.destroyed
        ],
    }
    return {
        "positions": len(levels),
        "levels": sorted(set(levels.tolist())),
        "rules": plan.rules.name,
        **{key: int(count) for key, count in counts.items()},
        **listed,
        "wind": plan.wind,
        "terrain": {key: n for key in _COUNTED if (n := int((getattr(land, key) > 0).sum()))},
        "unpriced": sorted(plan.unpriced),
    }
