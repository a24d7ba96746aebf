"""Finding the wall section, bridge hex or tank that a label or a name means."""

from typing import NamedTuple

from arenalos._base.errors import ArenaError, unknown
from arenalos._hex.model import grid, labels, walls
from arenalos._hex.model.plan import Bridge, Hex, Plan, Site, Tank, Wall
from arenalos._hex.model.writer import section_label


class WallSection(NamedTuple):
    """A wall section. Walls typed as several entries may meet in it."""

    site: Site  # from the hex that was named
    level: int
    parts: tuple[Wall, ...]


class BridgeHexes(NamedTuple):
    """The hexes of a bridge that a target names: one, or all."""

    bridge: Bridge
    hexes: tuple[Hex, ...]


_KINDS = {"wall": WallSection, "bridge": BridgeHexes, "tank": Tank}


def find(plan: Plan, target: object) -> WallSection | BridgeHexes | Tank:
    """What `target` names: see `events.destroy`."""
    if not isinstance(target, str):
        raise ArenaError(f"a target is a label or a name, such as '0613@0', not {target!r}")
    text = target.strip().lower()
    kind, _, rest = text.partition(" ")
    kind, rest = (kind, rest.strip()) if kind in _KINDS and rest else ("", text)
    named: list[tuple[str, BridgeHexes | Tank]] = [(tank.name, tank) for tank in plan.tanks]
    named += [(span.name, BridgeHexes(span, span.hexes)) for span in plan.bridges]
    if not labels.is_label(rest):
        for name, thing in named:
            if name.lower() == text or (name.lower() == rest and type(thing) is _KINDS.get(kind)):
                return thing
        if any(lift.name.lower() == text for lift in plan.lifts):
            raise ArenaError(f"lift {target} is indestructible")
        if not rest[:1].isdigit():
            raise unknown("tank or bridge", target, [name for name, _ in named])
    column, row, _, hour, level = labels.parse(plan.size, rest, allow="w:@")
    if hour and hour % 2:
        raise ArenaError(f"{target!r} is a corner: the sides of a hex have even hours")
    found: list[WallSection | BridgeHexes | Tank] = [
        *_sections(plan, (column, row), [hour or 0], level)
    ]
    found += [] if hour else _fixtures(plan, (column, row), level)
    found = [thing for thing in found if not kind or type(thing) is _KINDS[kind]]
    if not found and not hour and kind in ("", "wall"):
        found += _sections(plan, (column, row), list(range(2, 13, 2)), level)
    if len(found) > 1:
        offer = " or ".join(repr(_label(plan, thing, (column, row))) for thing in found)
        raise ArenaError(f"{target!r} could mean more than one thing: write {offer}")
    if not found:
        raise _nothing(plan, kind, rest, (column, row, hour or 0))
    return found[0]


def _fixtures(plan: Plan, spot: Hex, level: int | None) -> list[BridgeHexes | Tank]:
    """The bridge decks and tanks in a hex: at `level`, or at any if that is None."""
    ground = int(plan.terrain.level[spot])
    decks = [
        BridgeHexes(b, (spot,))
        for b in plan.bridges
        if spot in b.hexes and level in (None, b.level)
    ]
    tanks = [tank for tank in plan.tanks if spot in tank.hexes]
    return [*decks, *(t for t in tanks if level is None or ground <= level <= ground + t.height)]


def _sections(plan: Plan, spot: Hex, hours: list[int], level: int | None) -> list[WallSection]:
    """The wall sections at some hours of a hex (0 is its inside): at `level`, or the lowest."""
    found = []
    for site in ((*spot, hour) for hour in hours):
        here = [wall for wall in plan.walls if any(walls.segments(wall.path, site))]
        voxel = min((wall.bottom for wall in here), default=0) if level is None else level
        parts = [w for w in here if w.bottom <= voxel < w.top and not _open(plan, w, site, voxel)]
        if parts:
            found.append(WallSection(site, voxel, tuple(parts)))
    return found


def _open(plan: Plan, wall: Wall, site: Site, level: int) -> bool:
    """Whether a door or a window takes up the whole section."""
    bottom, top = wall.storey_at(level)
    tall = [gap for gap in plan.doors + plan.windows if gap.bottom <= bottom and top <= gap.top]
    gaps = [leg for gap in tall for leg in walls.legs(gap.path)]
    return all(
        any(on == line and first <= start and end <= last for on, first, last in gaps)
        for line, start, end in walls.segments(wall.path, site)
    )


def _label(plan: Plan, thing: WallSection | BridgeHexes | Tank, spot: Hex) -> str:
    """A target that names this thing and nothing else."""
    if isinstance(thing, WallSection):
        return ("" if thing.site[2] else "wall ") + section_label(plan.size, *thing[:2])
    label = grid.hex_label(plan.size, *spot)
    return (
        f"bridge {label}@{thing.bridge.level}"
        if isinstance(thing, BridgeHexes)
        else f"tank {label}"
    )


def _nothing(plan: Plan, kind: str, label: str, site: Site) -> ArenaError:
    """The error for a target that names nothing, with what its hex does hold."""
    spot = site[:2]
    for lift in plan.lifts:
        if spot in lift.hexes or (site[2] and walls.beyond(site) in lift.hexes):
            return ArenaError(f"{label} is part of lift {lift.name}, which is indestructible")
    things = [*_fixtures(plan, spot, None), *_sections(plan, spot, list(range(0, 13, 2)), None)]
    offer = ", ".join(repr(_label(plan, thing, spot)) for thing in things)
    hint = f". That hex has {offer}" if offer else ""
    return ArenaError(f"there is no {kind or 'wall, bridge or tank'} at {label}{hint}")
