"""An arena's `Voxels` for one shot in plain Python, with each hex worked out when it is first read.

The tracer only indexes its arrays, so anything that can be indexed will do. Nothing here is a NumPy
array, whose items overflow silently: a `memoryview` of one gives Python's own numbers.
"""

import collections
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from arenalos._base.derived import derived
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.meeting import sight_point
from arenalos._hex.model.plan import Place
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Voxels, address_of, hex_at
from arenalos._hex.sight.kernel.buildings import flood
from arenalos._hex.sight.kernel.compile import Land, Thickets, blank, fill_cloud, fill_hex
from arenalos._hex.sight.numbers import floors_and_smoke, land_of, thickets_of
from arenalos._hex.sight.walls import NO_WALLS, paths_near, walls_of


class _Rows(dict[tuple[int, int], int]):
    """Stands in for an array by [row, column]. `fill_row` is called when a row is first read."""

    def __init__(self, fill_row: Callable[[int], None], length: int = 0) -> None:
        self._fill_row, self._length = fill_row, length

    def __missing__(self, key: tuple[int, int]) -> int:
        self._fill_row(key[0])
        return self[key]

    def __len__(self) -> int:
        return self._length


def voxels_between(arena: HexArena, rules: Rules, one: Place, other: Place) -> Voxels:
    """The voxels for a shot between two places. They hold only the walls near its line."""
    layout, thickets = layout_of(arena), Thickets._make(thickets_of(rules))
    (columns, rows), land = layout.size, Land._make(map(_view, land_of(layout)))
    pitch, (floors, smoke) = arrays.pitch_for(rows), map(_view, floors_and_smoke(layout, rules))
    floor_addresses, smoke_addresses = _addresses(arena)
    # Only the building that the shot starts in has a number. No other can hold both units.
    building: Any = collections.defaultdict(int)
    if land.building[one[:2]] and land.building[other[:2]]:
        flood(_view(layout.terrain.exits), *one[:2], 1, building, building.copy())

    def fill_hexes(address: int) -> None:
        column, row = hex_at(address, pitch)
        if 0 <= column < columns and 0 <= row < rows:
            fill_hex(land, thickets, column, row, hexes, address)
        else:
            hexes.update({(address, each): blank(each) for each in range(arrays.HEX_COLUMNS)})
        if smoke:  # only its top would be missed by the short cuts that an explained shot takes
            hexes[address, arrays.TALLEST] = arrays.ENDLESS

    def fill_links(address: int) -> None:
        links[address, arrays.FIRST_FLOOR] = bisect_left(floor_addresses, address, 0, len(floors))
        links[address, arrays.FIRST_SMOKE] = bisect_left(smoke_addresses, address, 0, len(smoke))
        links[address, arrays.BUILDING] = building.get(hex_at(address, pitch), 0) if building else 0

    paths, flags, lowest, changes = NO_WALLS
    if layout.walls:
        paths, flags, lowest, changes = walls_of(arena)
        near = paths_near(paths, sight_point(*one[:3]), sight_point(*other[:3]))
        paths, flags, changes = paths[near], flags[near], changes[near]
    hexes: Any = _Rows(fill_hexes)
    links: Any = _Rows(fill_links) if floors or smoke or building else collections.defaultdict(int)
    clouds: Any = _Rows(lambda n: fill_cloud(voxels, thickets, smoke, n), len(smoke))
    walls = _view(paths), _view(flags), lowest, _view(changes)
    voxels = Voxels(pitch, hexes, links, floors, clouds, _NOT_LISTED, *walls)
    return voxels


_view: Callable[[Any], Any] = memoryview
_NOT_LISTED: Any = ()  # `every_wall` needs no list of the walls near each hex


@derived()
def _addresses(arena: HexArena) -> tuple[Any, Any]:
    """The address of each row of the layout's floors, and of its smoke."""
    layout = layout_of(arena)
    pitch = arrays.pitch_for(layout.size[1])
    both: tuple[Any, Any] = layout.floors, layout.smoke
    floors, smoke = (
        _view(address_of(each[:, 0], each[:, 1], pitch)) if len(each) else () for each in both
    )
    return floors, smoke
