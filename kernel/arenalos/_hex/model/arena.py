"""The hex arena as a value, and the functions through which the rest of the package reads it.

An arena holds a `Plan`, which is what its file says, and the `Layout` that the plan resolves to.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arenalos._base.arrays import read_only
from arenalos._base.derived import derived, hand_on, lazy
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath
from arenalos._core.labels import Labels
from arenalos._core.notebook import Displayed
from arenalos._core.positions import HexSelection, Positions, checked_positions
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model import digests, grid, labels, layers, smoke, terrain, writer
from arenalos._hex.model.layout import Layout, levels_at, rows_of
from arenalos._hex.model.plan import Cloud, Place, Plan
from arenalos._hex.model.resolve import resolve, smoke_rows
from arenalos._hex.model.sharing import POSITIONS, STRUCTURE, unchanged_bases
from arenalos._hex.model.storey_index import StoreyIndex
from arenalos._hex.model.summary import summary

MAX_POSITIONS = 4_000_000  # inside buildings


@dataclass(frozen=True, eq=False, repr=False)
class HexArena(Displayed):
    """A hex map and all that stands on it. Get one from `load`, `from_arrays`, `join` or an event.

    Arenas never change, and are equal when their content is, whatever their names.

    >>> import arenalos
    >>> depot = arenalos.load("depot")
    >>> depot.labels[:2], depot.index("0102")
    (('0101@0', '0102@0'), 1)
    """

    name: str
    _plan: Plan
    grid: ClassVar[str] = "hex"
    _in_play = False

    def __post_init__(self) -> None:
        _check_count(self._plan)
        vars(self)["_layout"] = resolve(self._plan)  # at once, since it may refuse the walls

    @property
    def size(self) -> tuple[int, int]:
        """Columns, rows."""
        return self._plan.size

    @property
    def rules(self) -> Rules:
        """The rules that apply unless others are asked for."""
        return self._plan.rules

    @lazy
    def labels(self) -> tuple[str, ...]:
        """Every position, in matrix order: by column, row, half and level."""
        return _labels(self).strings

    @property
    def columns(self) -> NDArray[np.int32]:
        """Each position's column, from 0: with `rows`, its index into any of the `layers`."""
        return self._layout.positions[:, 0]

    @property
    def rows(self) -> NDArray[np.int32]:
        """Each position's row, from 0."""
        return self._layout.positions[:, 1]

    @property
    def storeys(self) -> NDArray[np.intp]:
        """Each position's storey, as pictures number them. The lowest of each hex is on 0."""
        return _storeys(self)

    def to_map(self, values: ArrayLike, *, storey: int | None = 0, fill: float = 0) -> NDArray[Any]:
        """Lay values out in the shape of the map: from [..., position] to [..., column, row].

        Args:
            values: Numbers or flags, with one for each position along the last axis.
            storey: The storey to take, or None for all, as [..., storey, column, row].
            fill: The value of a hex with no position there. One with two gets the greater.

        >>> import arenalos
        >>> factory = arenalos.load("factory")
        >>> factory.to_map(factory.coordinates[:, 2], storey=1, fill=-1)[4, 10:12].tolist()
        [4.0, 4.0]
        """
        return layers.laid_out(self._layout, self.storeys, values, storey, fill)

    def layers(self, *names: str) -> dict[str, NDArray[np.int16]]:
        """The terrain, as `from_arrays` takes it: the layers named, or else all.

        Each is indexed [column, row], and is the caller's own to change. `smoke` and `fire` tell of
        every storey of a hex at once.

        >>> import arenalos
        >>> arenalos.from_arrays([[0, 2]], woods=[[1, 0]]).layers("level", "woods")
        {'level': array([[0, 2]], dtype=int16), 'woods': array([[1, 0]], dtype=int16)}
        """
        found = [layers.layer(self._plan, self._layout, name) for name in names or layers.LIMITS]
        return dict(zip(names or layers.LIMITS, found, strict=True))

    def with_terrain(self, **changes: ArrayLike) -> HexArena:
        """A new arena with these `layers`, and this one's walls, floors and fixtures.

        Only the hexes in which a layer differs are touched. New woods get their usual height, and
        new roads, bridges and buildings join their neighbours, unless told otherwise.

        >>> import arenalos
        >>> factory = arenalos.load("factory")
        >>> woods = factory.layers()["woods"]
        >>> woods[0, :3] = 2
        >>> factory.with_terrain(woods=woods).describe()["woods"]
        3
        """
        return changed(self, layers.with_layers(self._plan, self._layout, changes))

    def index(self, label: str) -> int:
        """A position's place in `labels`. A hex alone means its lowest position.

        >>> import arenalos
        >>> factory = arenalos.load("factory")
        >>> factory.labels[factory.index("0512")]
        '0512@0'
        """
        place = locate_place(self, label)
        positions = self._layout.positions
        here = rows_of(positions, *place[:2])
        for found, listed in enumerate(positions[here].tolist(), here.start):
            if tuple(listed) == place:
                return found
        offer = (label_of(self, (*place[:3], z)) for z in levels_at(positions, *place[:3]))
        raise ArenaError(f"{label!r} is not a position of {self.name}. It has {', '.join(offer)}")

    @lazy
    def coordinates(self) -> NDArray[np.float64]:
        """Each position's sight point: east and south of 0101 in hex spacings, and its level."""
        return _coordinates(self)

    def ranges(self, rows: HexSelection, columns: HexSelection) -> NDArray[np.int32]:
        """The range in hexes from each position in `rows` to each in `columns`, as [row, column].

        >>> import arenalos
        >>> arenalos.load("depot").ranges([0], [0, 1, 2]).tolist()
        [[0, 1, 2]]
        """
        a, b = (
            positions_of(self, what, _flattened(given)).places
            for what, given in (("rows", rows), ("columns", columns))
        )
        return grid.distance(a[:, :1], a[:, 1:2], b[:, 0], b[:, 1])

    @lazy
    def fingerprint(self) -> str:
        """A digest of all that decides sight, and of more, but not of the arena's name.

        A matrix serves every arena with its fingerprint. Roads, mud and other terrain that only
        movement reads are left out, so use `==` to ask whether two arenas also move alike.
        """
        return digests.fingerprint(self._plan)

    def describe(self) -> dict[str, Any]:
        """What the arena holds, and the state of its fixtures, ready for JSON.

        >>> import arenalos
        >>> arenalos.load("factory").describe()["lifts"][0]["car"]
        0
        """
        head = {"name": self.name, "grid": self.grid, "size": list(self.size)}
        return head | summary(self._plan, self._layout) | {"fingerprint": self.fingerprint}

    def save(self, path: StrPath) -> None:
        """Write an arena file that reads back equal, whole or not at all.

        >>> import arenalos, tempfile
        >>> depot = arenalos.load("depot")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     depot.save(f"{folder}/copy.toml")
        ...     arenalos.load(f"{folder}/copy.toml") == depot
        True
        """
        writer.write(self._plan, self.name, path)

    @lazy
    def _identity(self) -> bytes:
        return digests.identity(self._plan, self.fingerprint)

    @lazy
    def _layout(self) -> Layout:
        """The layout of an unpickled arena, which waits until it is needed."""
        return resolve(self._plan)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HexArena) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        (columns, rows), count = self.size, len(self._layout.positions)
        return f"<HexArena {self.name!r}: {columns} x {rows} hexes, {count} positions>"

    def __getstate__(self) -> tuple[str, Plan]:
        return self.name, self._plan

    def __setstate__(self, state: tuple[str, Plan]) -> None:
        name, plan = state
        vars(self).update(name=name, _plan=plan._replace(terrain=terrain.frozen(plan.terrain)))


def plan_of(arena: HexArena) -> Plan:
    """The arena's content, as its file states it."""
    return arena._plan


def layout_of(arena: HexArena) -> Layout:
    """What stands in the arena now, as plain geometry."""
    return arena._layout


def in_play(arena: HexArena) -> bool:
    """Whether the arena came of an event or a change, and so may be gone by the next turn."""
    return arena._in_play


def with_interiors(arena: HexArena) -> HexArena:
    """The arena with a position at each level inside its solid buildings."""
    return HexArena(arena.name, arena._plan._replace(interiors=True))


def changed(
    arena: HexArena, plan: Plan, in_play: bool = True, clouds: NDArray[np.int32] | None = None
) -> HexArena:
    """An arena with another plan, which shares with `arena` all that still holds.

    Every event and change goes through here. `sharing.py` says what still holds. `clouds` is the
    new layout's smoke, if the caller knows it.
    """
    old, layout = arena._plan, arena._layout
    if plan is old:
        return arena
    kept = unchanged_bases(old, plan)
    if STRUCTURE in kept:
        land = layout.terrain
        if plan.terrain is not old.terrain:
            land = plan.terrain._replace(tank=land.tank)  # which includes the plan's tanks
        if clouds is None:
            same = (plan.smoke, plan.fires, plan.wind) == (old.smoke, old.fires, old.wind)
            clouds = layout.smoke if same else smoke_rows(plan, partial(_drift, arena))
        layout = Layout(land, layout.split, layout.floors, clouds, layout.walls, layout.positions)
    else:
        _check_count(plan)
        positions, layout = layout.positions, resolve(plan)
        if np.array_equal(layout.positions, positions):
            layout, kept = replace(layout, positions=positions), (POSITIONS,)
    after = object.__new__(HexArena)  # The constructor would resolve the plan again.
    vars(after).update(name=arena.name, _plan=plan, _layout=layout, _in_play=in_play)
    hand_on(arena, after, kept)
    return after


def locate_place(arena: HexArena, label: str) -> Place:
    """The place that a label names, at any level that is not under the ground or bed."""
    size, layout = arena.size, arena._layout
    column, row, half, _, level = labels.parse(size, label, allow="w@")
    end = "" if level is None else f"@{level}"
    labels.check_half(size, int(layout.split[column, row]), column, row, half, end)
    if level is None:
        level = levels_at(layout.positions, column, row, half)[0]
    elif level < (bed := terrain.bed(layout.terrain, column, row)):
        raise ArenaError(f"{label!r} is under the ground, which is at level {bed} there")
    return column, row, half, level


def locate_dry(arena: HexArena, label: str) -> Place:
    """The place that a label names for a fire or for smoke: on water, and never under it."""
    return terrain.above_water(arena._plan.terrain, locate_place(arena, label))


def positions_of(arena: HexArena, what: str, given: object) -> Positions:
    """The places of a user's selection: indices, labels or a mask. Errors call it `what`.

    A label may name a level at which there is no position, so labels do not count as `listed`.
    """
    if given is None:
        return Positions(arena._layout.positions)

    def locate(label: object) -> tuple[NDArray[np.int32], bool]:
        if not isinstance(label, str):
            raise ArenaError(f"{what}: {label!r:.80} is neither a label nor an index")
        return np.array(locate_place(arena, label), np.int32), False

    return checked_positions(what, given, lambda: arena._layout.positions, locate)


def label_of(arena: HexArena, place: Place) -> str:
    """The label of a place, which need not be a position."""
    return grid.position_label(arena.size, *place)


def labels_of(arena: HexArena, places: NDArray[np.int32]) -> Sequence[str]:
    """The label of each row of `places`."""
    if len(places) > 1 and np.array_equal(places, arena._layout.positions):
        return _labels(arena)
    return tuple(label_of(arena, place) for place in places.tolist())


@derived(POSITIONS)
def _labels(arena: HexArena) -> Labels:
    """The label of every position. Each part is spelled only once, and NumPy joins them."""
    digits, (column, row, half, level) = grid.label_digits(arena.size), arena._layout.positions.T
    numbers = np.array([f"{n:0{digits}}" for n in range(1, max(arena.size) + 1)])
    lowest, letters = int(level.min()), grid.HALF_LETTERS
    kind = (level - lowest) * len(letters) + half
    ends = np.array([
        f"{letters[n % len(letters)]}@{lowest + n // len(letters)}" if count else ""
        for n, count in enumerate(np.bincount(kind).tolist())
    ])  # fmt: skip
    parts = np.rec.fromarrays([numbers.take(column), numbers.take(row), ends.take(kind)])
    return Labels(np.asarray(parts).view((np.str_, parts.itemsize // 4)))


@derived(POSITIONS)
def _coordinates(arena: HexArena) -> NDArray[np.float64]:
    column, row, half, level = arena._layout.positions.T
    points = np.column_stack([column * math.sqrt(0.75), row + column % 2 / 2, level])
    points[:, :2] += grid.OFF_CENTRE[half]
    return read_only(points)


@derived(STRUCTURE)
def _storeys(arena: HexArena) -> NDArray[np.intp]:
    return read_only(StoreyIndex(arena._layout).of)


@derived(STRUCTURE, most=4096)
def _drift(arena: HexArena, fire: Place, wind: int) -> tuple[Place, ...]:
    """The places that a fire fills with smoke, which every later change of smoke asks again."""
    return tuple(smoke.drift(arena._layout, fire, wind))


@derived(STRUCTURE)
def smoke_of_fires(arena: HexArena, fires: frozenset[Cloud], wind: int) -> dict[Place, int]:
    """The density of the smoke that some fires make, at each place that they fill."""
    lightest_first = sorted(fires, key=lambda fire: fire[4])
    return {at: fire[4] for fire in lightest_first for at in _drift(arena, fire[:4], wind)}


def _check_count(plan: Plan) -> None:
    if plan.interiors and (count := int(plan.terrain.building.sum())) > MAX_POSITIONS:
        raise ArenaError(
            f"the buildings hold {count:,} positions, over the limit of {MAX_POSITIONS:,}"
        )


def _flattened(given: Any) -> Any:
    """A selection for `ranges` in one dimension: it may come in rows, as from `np.argwhere`."""
    if isinstance(given, list | tuple) and all(isinstance(row, list | tuple) for row in given):
        return [index for row in given for index in _flattened(row)]
    return np.ravel(given) if getattr(given, "ndim", 0) > 1 else given
