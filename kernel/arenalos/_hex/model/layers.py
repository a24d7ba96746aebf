"""An arena's terrain as arrays for users: taking them in, handing them out and changing them."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._base.checks import plain
from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._base.toml import located
from arenalos._hex.model import grid, terrain
from arenalos._hex.model.layout import Layout, Plane, Terrain
from arenalos._hex.model.plan import HEAVY, Cloud, Plan, Size
from arenalos._hex.model.reshape import reshaped
from arenalos._hex.model.resolve import places

LIMITS = {key: terrain.LIMITS[name] for key, name in terrain.KEYS.items()} | {"smoke": (0, HEAVY)}
"""Every layer, with the least and the most that it may hold."""


def checked_array(what: str, given: ArrayLike) -> NDArray[Any]:
    """`given` as a two-dimensional array of numbers, with none masked."""
    with located(what):
        array = plain(given, 0)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        found = f"{array.dtype.name} of shape {array.shape}" if array.ndim else repr(given)
        raise ArenaError(f"{what} must be a two-dimensional array of numbers, not {found}")
    if np.ma.is_masked(given):
        raise ArenaError(f"{what} must have a number for every hex, with none masked")
    return array


def checked_plane(what: str, given: ArrayLike, size: Size, least: int, most: int) -> Plane:
    """A copy of an array of whole numbers, one for each hex."""
    array = checked_array(what, given)
    if array.shape != size:
        raise ArenaError(f"{what} has the shape {array.shape}, but level has {size}")
    if array.dtype.kind == "f" or int(array.min()) < least or int(array.max()) > most:
        exact = array.astype(np.float64)
        good = (exact >= least) & (exact <= most) & (exact == exact.round())
        for column, row in np.argwhere(~good)[:1].tolist():
            raise ArenaError(
                f"{what}[{column}, {row}] must be a whole number from {least} to {most}, "
                f"not {array[column, row]}"
            )
    return array.astype(np.int16, order="C")


def checked_layers(
    given: Mapping[str, ArrayLike], size: Size, others: Iterable[str] = ()
) -> dict[str, Plane]:
    """A checked copy of each layer. `others` are the caller's other keywords, to suggest."""
    for key in given:
        if key not in LIMITS:
            raise unknown("feature", key, [*LIMITS, *others])
    return {key: checked_plane(key, array, size, *LIMITS[key]) for key, array in given.items()}


def layer(plan: Plan, layout: Layout, key: object) -> Plane:
    """A copy of one layer as it is now: fixtures, fires and their smoke included."""
    if not isinstance(key, str) or key not in LIMITS:
        raise unknown("layer", key, LIMITS)
    land = layout.terrain
    if key == "smoke":
        plane = np.zeros(plan.size, np.int16)
        np.maximum.at(plane, (layout.smoke[:, 0], layout.smoke[:, 1]), layout.smoke[:, 4])
        return plane
    if key == "jungle":
        return land.jungle * land.woods
    plane = land[terrain.INDEX[terrain.KEYS[key]]].copy()
    for fire in plan.fires if key == "fire" else ():
        plane[fire[:2]] = 1
    return plane


def laid_out(
    layout: Layout, storeys: NDArray[np.intp], values: ArrayLike, storey: object, fill: object
) -> NDArray[Any]:
    """Values by position, laid out by hex. `HexArena.to_map` describes the arguments."""
    with located("values"):
        array = plain(values, 0)
    if array.dtype.kind not in "biuf" or array.shape[-1:] != storeys.shape:
        raise ArenaError(
            f"values must be numbers, one for each of the {len(storeys):,} positions along the "
            f"last axis, not {array.dtype.name} of shape {array.shape}"
        )
    if not isinstance(fill, int | float | np.integer | np.floating | np.bool_) or (
        isinstance(fill, int) and abs(fill) >= 2**63
    ):
        raise ArenaError(f"fill must be a number, not {fill!r:.80}")
    with np.errstate(all="ignore"):
        fits = np.array(fill).astype(array.dtype).item() == fill or array.dtype.kind == "f"
    kind = array.dtype if fits else np.promote_types(array.dtype, np.array(fill).dtype)
    (columns, rows), count = layout.size, int(storeys.max()) + 1
    cells = layout.positions[:, 0].astype(np.intp) * rows + layout.positions[:, 1]
    shape: tuple[int, ...] = columns, rows
    if storey is None:
        cells, shape = cells + storeys * (columns * rows), (count, *shape)
    else:
        chosen = storeys == whole_number("storey", storey, 0, count - 1)
        cells, array = cells[chosen], array[..., chosen]
    found = np.full((*array.shape[:-1], math.prod(shape)), fill, kind)
    found[..., cells] = array
    if layout.split.any():
        np.maximum.at(found.T, cells, array.T)
    return found.reshape(*array.shape[:-1], *shape)


def with_layers(plan: Plan, layout: Layout, given: Mapping[str, ArrayLike]) -> Plan:
    """The plan, changed in just those hexes where a given layer differs from what it is now."""
    planes: dict[str, Plane] = {}
    changed: dict[str, NDArray[np.bool_]] = {}
    for key, plane in checked_layers(given, plan.size).items():
        if (differs := plane != layer(plan, layout, key)).any():
            name = terrain.KEYS.get(key, key)
            planes[name], changed[name] = plane, differs
    smoke = planes.pop("smoke", None)
    if "fire" in changed:
        plan = plan._replace(fires=_outside(plan.fires, changed["fire"]))
    for tank in plan.tanks if "tank" in changed else ():
        for spot in tank.hexes if tank.solid else ():
            if changed["tank"][spot]:
                raise ArenaError(
                    f"hex {grid.hex_label(plan.size, *spot)} holds the tank {tank.name}, which "
                    "only events.destroy can change"
                )
    if planes:
        plan = reshaped(plan, layout, _edited(plan.terrain, planes, changed))
    if smoke is not None:
        placed = [
            (*at, smoke.item(column, row))
            for column, row in np.argwhere(changed["smoke"] & (smoke > 0)).tolist()
            for at in places(layout.split, [(column, row)], plan.terrain.level.item(column, row))
        ]
        plan = plan._replace(smoke=_outside(plan.smoke, changed["smoke"]).union(placed))
    return plan


def _outside(clouds: Collection[Cloud], hexes: NDArray[np.bool_]) -> frozenset[Cloud]:
    """The clouds that lie in none of the hexes of a mask."""
    return frozenset(cloud for cloud in clouds if not hexes[cloud[:2]])


def _edited(
    old: Terrain, planes: Mapping[str, Plane], changed: Mapping[str, NDArray[np.bool_]]
) -> Terrain:
    """`old` with `planes` in the hexes that `changed`, and foliage and exits brought into line."""
    new = {name: np.where(changed[name], planes[name], getattr(old, name)) for name in planes}
    none = np.zeros(old.level.shape, np.bool_)

    def unstate(name: str, where: NDArray[np.bool_]) -> None:
        """Have a plane worked out afresh in some hexes, unless the caller set it there."""
        kept = changed.get(name, none) | ~where
        new[name] = np.where(kept, new.get(name, getattr(old, name)), np.int16(terrain.UNSTATED))

    if "jungle" in changed:  # A jungle's density is kept in the plane of woods.
        woods = new.get("woods", old.woods)
        cleared = changed.get("woods", none) * woods
        new["woods"] = np.where(changed["jungle"], np.maximum(new["jungle"], cleared), woods)
    if "woods" in new:
        unstate(
            "foliage", (new["woods"] != old.woods) & (old.foliage == terrain.FOLIAGE[old.woods])
        )
    for owner, exits in terrain.EXITS_OF.items():
        if owner in new:
            was, now = getattr(old, owner) > 0, new[owner] > 0
            unstate(exits, now & ~was)
            if owner != "building":  # Either hex's exit is enough to join two of a building.
                kept = was & now & ~changed.get(exits, none)
                terrain.reroute(new[exits], kept, new[exits] == terrain.UNSTATED, was & ~now)
    return terrain.revised(old, new)
