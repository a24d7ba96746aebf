"""What a game says about moves, for `_moves` to score: where a unit can go, and what it sees there.

A *state* is one unit's turn: its start and its movement, and where every other unit is. A *place*
is somewhere that the unit can end in one state. A *move* is one way to end on a place, so a place
has a move for each facing and mode. A `Survey` holds these for some states, end to end:

    firsts[:, PLACES]   0           3       5        two states, with three places and two
    places              | 0   1   2 | 3   4 |
    moves[:, PLACE]     | 0 0 1 2 2 | 3 4 4 |
    firsts[:, MOVES]    0           5       8

`rank_moves` asks for the survey of one state, and `rank_batch` for those of many.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.arena import Question
from arenalos._core.function import FunctionSight
from arenalos._core.matrix.matrix import provenance_of
from arenalos._core.positions import Position
from arenalos._core.query import Query
from arenalos._core.rules.hexes import Unit
from arenalos._core.rules.tables import Model
from arenalos._core.weapons import GUNNERY, Weapons, checked_weapons

Array = NDArray[Any]

NONE = -1  # in place of an index
EVERY = 1 << 62  # as the number of moves to keep
MAX_UNITS = 1000  # enemies, or friends

# The columns of `Survey.firsts`.
PLACES, MOVES = range(2)
# The columns of `Survey.moves`. A HEADING is a facing from 1, or 0 on a table.
PLACE, HEADING, MODE, TRAITS = range(MOVE := 4)
# The values of a MODE.
STAND, WALK, RUN, JUMP = range(4)
# The bit fields of TRAITS, in the order of their features. Field n runs from TRAIT_BITS[n] up to
# TRAIT_BITS[n + 1].
MOVED, ATTACKER_MODIFIER, TARGET_MODIFIER, HAZARDOUS, PRONE, ALTITUDE = range(TRAIT_COUNT := 6)
TRAIT_BITS = 0, 14, 16, 19, 20, 21, 31
MOVED_BIT, ATTACKER_BIT, TARGET_BIT, HAZARDOUS_BIT, PRONE_BIT, ALTITUDE_BIT, _ = TRAIT_BITS
# The two ways of a shot: from the moving unit, and at it.
OUT, IN = range(2)
# An answer is a cell whose count is the whole modifier, up to MOST_MODIFIER. On hexes, the two bits
# from LEAN_SHIFT hold its lean, as a signed number: see `_hex/moves/kernel/leans.py`.
MOST_MODIFIER, LEAN_SHIFT = 255, 12
# The columns of `View.paths`: the PATH to the nearest enemy, and a bit for each facing that leads
# ONWARD. Where there is no way, they are the plain range and 0.
PATH, ONWARD = range(2)
ANY_FACING = 63
# The columns of a fighter. It is FACED from 0, or NONE if that is not known. ATTACKING is its
# gunnery plus its attacker's modifier, and DODGING its target's modifier. It may be LYING prone.
FACED, ATTACKING, DODGING, LYING = range(FIGHTER := 4)


def trait_of(traits: Any, field: int) -> Any:
    """One field of a move's TRAITS, or of each in an array."""
    first, last = TRAIT_BITS[field], TRAIT_BITS[field + 1]
    return traits >> first & (1 << last - first) - 1


@dataclass(frozen=True)
class Enemy:
    """An enemy of which more is known than its position.

    Attributes:
        at: Its position.
        unit: A `Unit`, or on a table a `Model`. By default a Mech, or a `Model()`.
        facing: Without it, all the enemy's weapons bear everywhere, it is hit from the front, and
            it may set out any way.
        walk, jump, tons, move: For `anticipate`. By default it moves and weighs the same as the
            unit whose moves are ranked. Its `tons` count in a lift too, as do a friend's.
        weapons: Each a `Weapon` or a name in `WEAPONS`. By default those of a typical medium Mech.
        gunnery: Its skill.
        attacker_modifier, target_modifier: What its move adds to its shots, and to those at it.
        prone: Whether it is a Mech that lies prone.
        moved: Whether it has made its move this turn, so that `anticipate` leaves it where it is.
            One that has a modifier, or is prone, is taken to have.

    >>> Enemy("0512@4", Unit(height=1), walk=6).unit.height
    1
    """

    at: Position
    unit: Unit | Model | None = None
    _: KW_ONLY
    facing: int | None = None
    walk: int | None = None
    jump: int | None = None
    tons: int | None = None
    move: float | None = None
    weapons: Weapons = None
    gunnery: int = GUNNERY
    attacker_modifier: int = 0
    target_modifier: int = 0
    prone: bool = False
    moved: bool = False

    def __post_init__(self) -> None:
        if self.weapons is not None:
            vars(self)["weapons"] = checked_weapons(self.weapons)


class Scope(NamedTuple):
    """How much a survey is to hold."""

    # To anticipate: given the survey of an enemy's states and a mask of the positions on which it
    # may not end, int64 [state, reply]: its good moves, or NONE. It fills in `View.exposure` too.
    anticipate: Callable[[Survey, Array], Array] | None = None
    go_prone: bool = False
    longer_paths: bool = False
    sees: bool = True  # or else the view is NO_VIEW
    top: int = EVERY  # the moves of each state that will be kept, which bounds the memory needed


class Turn(NamedTuple):
    """The state of `rank_moves`, for the game to check. `other_unit` reads an enemy or a friend."""

    arena: Any  # these four are checked, and are as in a `Query`
    rules: Any
    function: FunctionSight | None
    unit: Any
    at: Any
    enemies: Sequence[Any]
    friends: Sequence[Any]
    numbers: dict[str, Any]  # facing, walk, jump, tons, move and gunnery
    prone: bool
    weapons: Any


class Turns(NamedTuple):
    """The states of a batch, as plain arrays. The `numbers` are for the game to check.

    Positions are checked indices, or else the points that `Movement.read_points` gave.
    """

    at: Array  # int64 [state]
    enemies: Array  # int64 [state, unit], with NONE for no unit
    friends: Array
    enemy_units: Sequence[Any]  # one for each column of `enemies`
    friend_units: Sequence[Any]
    numbers: dict[str, Array | None]  # [state], under the names in `Turn.numbers`
    prone: Array  # bool [state]
    weapons: Any
    enemy_weapons: Sequence[Any]  # one for each column of `enemies`
    known: dict[str, Array]  # [state, enemy]: what was given of the enemies, by `Enemy`'s names


Run = tuple[Question, slice]
"""Consecutive states of a batch that have one arena. The query's attacker is the moving unit."""


class Route(NamedTuple):
    """How one move gets there. `Move` describes the fields."""

    path: tuple[str, ...]
    orders: tuple[str, ...] = ()
    lifts: tuple[tuple[str, int], ...] = ()


class Search(Protocol):
    """What a game keeps of the search for one state, to give labels and paths when asked."""

    @property
    def arena(self) -> Any: ...

    @property
    def start(self) -> str: ...

    @property
    def enemies(self) -> tuple[str, ...]: ...

    @property
    def friends(self) -> tuple[str, ...]: ...

    def label(self, place: int) -> str: ...

    def ranges(self, places: Array) -> Array:
        """[place, enemy]: in hexes or in inches."""

    def route(self, place: int, facing: int, mode: int) -> Route: ...


class View(NamedTuple):
    """Who sees whom, between each place and the enemies of its state.

    A point is (x, y, z) in inches. On hexes it is the column, the half hexes down, and the level.

    Each enemy as it stands has a *slot*. With `anticipate` on hexes, slots follow for its
    *replies*, the good moves that it could make: as many for each enemy, the first enemy's first.
    """

    points: Array  # float64 [place, 3]
    enemies: Array  # float64 [state, slot, 3], with NaN for no unit
    answers: Array  # uint16 [OUT or IN, slot, place]
    exposure: Array  # float64 [enemy, place]: the share of its destinations that see the place
    paths: Array  # float64 [place, PATH or ONWARD]
    standing: int  # how many slots are for enemies as they stand
    # These are empty on a table. `_hex/moves/kernel/fire.py` describes the last two.
    fighters: Array = np.empty((0, 0, FIGHTER), np.int64)  # [state, the mover or a slot, FACED...]
    arms: Array = np.empty((0, 3), np.int64)  # [the mover or a slot, FIRST_ROW...]
    damage: Array = np.empty(0, np.float32)


NO_EXPOSURE = np.empty((0, 0))
"""`View.exposure`, without `anticipate`."""
NO_VIEW = View(*(np.empty(0),) * 5, 0)


class Survey(NamedTuple):
    """Every move of some states. Each has one at least, as a unit can always stand."""

    firsts: Array  # int64 [state + 1, PLACES or MOVES]: where each state's begin, then the end
    positions: Array  # int64 [place]: an index into the arena's labels, or NONE off a table's grid
    moves: Array  # int32 [move, PLACE...]
    costs: Array  # float64 [move]
    view: View
    search: Search  # of use only if there is one state


class Movement(NamedTuple):
    """A game's side of moves.

    Attributes:
        on_hexes: Whether units have six facings and can lie prone, and range is in hexes.
        survey: Checks one state, and surveys it.
        plan_surveys: Checks a batch, and cuts it into jobs of a few milliseconds, in order. Any
            thread may run each.
        points: The point of each of an arena's positions, as in a `View`.
        numbering: For a unit, the function from a label to its index, and the count of indices.
        read_points: Given an argument's name, its value and its axes of units: float [..., 3] if
            it holds points, or else None.
    """

    on_hexes: bool
    survey: Callable[[Turn, Scope], Survey]
    plan_surveys: Callable[[Sequence[Run], Turns, Scope], Sequence[Callable[[], Survey]]]
    points: Callable[[Any], Array]
    numbering: Callable[[Any, Any], tuple[Callable[[str], int], int]]
    read_points: Callable[[str, Any, int], Array | None]


class WholeMatrix(NamedTuple):
    """The matrix of all an arena's positions, as kernels read it."""

    cells: Array  # uint8 [attacker, target]
    modifiers: Array  # uint8 [target, 2]: what its place adds to the modifier, and what cover would


def whole_matrix(query: Query) -> WholeMatrix:
    """Trace the query's whole matrix."""
    matrix = query.matrix()
    source = provenance_of(matrix)
    modifiers = np.column_stack([source.target_modifier, source.cover_modifier])
    return WholeMatrix(np.ascontiguousarray(matrix.cells), modifiers)


def other_unit(given: Any) -> tuple[Any, Any, Enemy | None]:
    """The position and the unit of an enemy or a friend, and the `Enemy` if it was given as one."""
    if isinstance(given, Enemy):
        return given.at, given.unit, given
    if isinstance(given, (tuple, list)) and len(given) == 2 and isinstance(given[1], Unit | Model):
        return given[0], given[1], None
    return given, None, None


def whole_numbers(what: str, given: Array, least: int, most: int) -> NDArray[np.int64]:
    """A plain array of [state, ...] as a fresh int64 one, if all of it is whole and in range."""
    suspect = np.ones(given.shape, np.bool_)
    if given.dtype.kind in "iu":
        suspect = (given < least) | (given > most)
    for index in np.argwhere(suspect).tolist():
        whole_number(f"state {index[0]}: {what}", given.item(*index), least, most)
    return np.array(given, np.int64, order="C")


def role(number: int, enemies: int) -> str:
    """What messages call a unit, by its number among the mover, the enemies and the friends."""
    if number <= enemies:
        return f"enemy {number}" if number else "the moving unit"
    return f"friend {number - enemies}"


def illegal_state(message: str, first: int | None, state: int) -> ArenaError:
    """The error for a state of a job that starts at the batch's `first`, or of no batch (None)."""
    return ArenaError(message if first is None else f"state {first + state}: {message}")


def cuts(work: Array, each: int) -> list[int]:
    """The states at which to start jobs of about `each` work apiece, given the work of each."""
    return np.flatnonzero(np.diff(work.cumsum() // each, prepend=-1)).tolist()
