"""Turning a hex arena half round, as players turn a board before they lay it."""

from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._hex.model import grid, terrain, walls
from arenalos._hex.model.arena import HexArena, plan_of
from arenalos._hex.model.plan import Site

_OTHER_HALF = grid.WHOLE, grid.EAST, grid.WEST, grid.SOUTH, grid.NORTH


def half_turned(arena: HexArena) -> HexArena:
    """The arena with north for south and east for west. Its wind turns too, if it has a fire."""
    plan, (columns, rows) = plan_of(arena), arena.size
    if columns % 2:
        raise ArenaError(
            f"{arena.name} has an odd number of columns ({columns}), so its hexes would not fit "
            "the grid after a half turn"
        )
    far_x, far_y = grid.centre(columns - 1, rows - 1)

    def spot(at: tuple[int, ...]) -> Any:
        return columns - 1 - at[0], rows - 1 - at[1]

    def place(at: tuple[int, ...]) -> Any:
        return *spot(at), _OTHER_HALF[at[2]], *at[3:]

    def site(at: Site) -> Any:
        return *spot(at), at[2] and (at[2] + 5) % 12 + 1

    def along(part: Any) -> Any:
        return part._replace(path=tuple((far_x - x, far_y - y) for x, y in part.path))

    def sections(found: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(sorted((walls.canonical(arena.size, site(at)), *rest) for at, *rest in found))

    def each(turn: Any, found: Any) -> tuple[Any, ...]:
        return tuple(sorted(map(turn, found)))

    def fixture(old: Any, **changes: Any) -> Any:
        """A fixture, turned. One that is named after its first hex takes its new first hex."""
        key = "hexes" if hasattr(old, "hexes") else "path"
        new = old._replace(**{"hexes": each(spot, old.hexes)} if key == "hexes" else {}, **changes)
        was, now = (grid.hex_label(arena.size, *getattr(one, key)[0][:2]) for one in (old, new))
        return new._replace(name=now) if old.name == was else new

    planes = np.array(plan.terrain)[:, ::-1, ::-1]
    for name in terrain.DIRECTIONS:
        ways = planes[terrain.INDEX[name]]
        ways[:] = (ways >> 3 | ways << 3) & 63
    sets: dict[str, Any] = {
        key: frozenset(map(place, getattr(plan, key)))
        for key in ("floors", "roofs", "holes", "smoke", "rubble", "fires")
    }
    turned = plan._replace(
        terrain=terrain.frozen(planes),
        **sets,
        pipes=frozenset(map(spot, plan.pipes)),
        starts=tuple(map(place, plan.starts)),
        wind=(plan.wind + 2) % 6 + 1 if plan.fires else plan.wind,
        walls=tuple(
            along(wall)._replace(damage=sections(wall.damage), destroyed=sections(wall.destroyed))
            for wall in plan.walls
        ),
        windows=tuple(map(along, plan.windows)),
        doors=tuple(map(along, plan.doors)),
        lifts=tuple(fixture(lift, doors=each(site, lift.doors)) for lift in plan.lifts),
        ramps=tuple(fixture(ramp, path=tuple(map(place, ramp.path))) for ramp in plan.ramps),
        bridges=tuple(
            fixture(
                span,
                destroyed=each(spot, span.destroyed),
                damage=tuple(sorted((spot(at), points) for at, points in span.damage)),
            )
            for span in plan.bridges
        ),
        tanks=tuple(map(fixture, plan.tanks)),
    )
    return HexArena(arena.name, turned)
