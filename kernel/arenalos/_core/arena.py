"""What code above the two games may ask of an arena and of its game."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from arenalos._base.cache import Cache
    from arenalos._base.files import StrPath
    from arenalos._base.threads import Progress
    from arenalos._core.deployment import Deployment
    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights
    from arenalos._core.positions import Indices, Positions
    from arenalos._core.rules.either import AnyRules


class Arena(Protocol):
    """What `HexArena` and `Table` both offer. They document each member."""

    grid: ClassVar[str]

    @property
    def name(self) -> str: ...
    @property
    def size(self) -> tuple[float, float]: ...
    @property
    def rules(self) -> AnyRules: ...
    @property
    def labels(self) -> tuple[str, ...]: ...
    @property
    def coordinates(self) -> NDArray[np.float64]: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def _cache(self) -> Cache: ...  # for the package, and hidden from users
    def index(self, label: Any) -> int: ...
    def ranges(self, rows: Any, columns: Any) -> NDArray[Any]: ...
    def describe(self) -> dict[str, Any]: ...
    def save(self, path: StrPath) -> None: ...


class Question(Protocol):
    """A `Query`, as the game that answers it sees it: the arena, rules and units are its own."""

    @property
    def arena(self) -> Any: ...
    @property
    def rules(self) -> Any: ...
    @property
    def attacker(self) -> Any: ...
    @property
    def target(self) -> Any: ...
    @property
    def threads(self) -> int: ...
    @property
    def progress(self) -> Progress | None: ...


class Game(Protocol):
    """All that differs between hexes and tables. A method is only given its own game's arenas.

    It stands apart from the arenas, so that they stay plain values and their classes show users
    nothing but what is public.
    """

    grid: str  # its name in files
    where: str  # how a message begins: "on hexes"
    distance_unit: str
    long_range: int  # few weapons reach further
    loading_option: str  # the keyword of `load` that changes its positions
    rules_type: type[Any]
    unit_type: type[Any]
    default_unit: Any

    @property
    def variants(self) -> Mapping[str, AnyRules]: ...

    def count(self, arena: Any) -> int:
        """`len(arena.labels)`, without making them."""

    def positions(self, arena: Any, what: str, given: object) -> Positions:
        """The places that a `Selection` names, or all the arena's for None."""

    def labels(self, arena: Any, positions: Positions) -> tuple[str, ...]:
        """The label of each place."""

    def above_ground(self, arena: Any) -> NDArray[np.bool_]:
        """Whether each of the arena's positions is on an upper storey."""

    def in_range(
        self, arena: Any, rows: Indices, columns: Indices, limit: float
    ) -> NDArray[np.bool_]:
        """`arena.ranges(rows, columns) <= limit`, as fast as the game can tell."""

    def range_points(self, arena: Any) -> NDArray[np.int16] | NDArray[np.float64]:
        """The positions as [axis, position], in three axes, for a kernel to measure ranges.

        Between integers, the range is the longest offset. Between floats it is a straight line.
        """

    def can_stand(self, arena: Any, unit: Any, rules: Any) -> NDArray[np.bool_]:
        """Whether `unit` can stand at each of the arena's positions."""

    def range_search(self, limit: float) -> tuple[float, tuple[float, float]]:
        """How far apart in x and y a pair in range can be, and the best patch to trace at once.

        A small patch traces few pairs that are out of range, but each call has its cost.
        """

    def require_matrix(self, arena: Any, advice: str = "") -> None:
        """Refuse a whole matrix that memory cannot hold, before any slow work."""

    def matrix(self, query: Question, rows: Positions, columns: Positions) -> Matrix:
        """Who sees whom. `rows` is `columns` when they were given as one."""

    def modifiers(self, query: Question, columns: Positions) -> tuple[NDArray[np.uint8], ...]:
        """The `target_modifier` and `cover_modifier` of a matrix, without making its labels."""

    def sight(self, query: Question, origin: Positions, to: Positions) -> Sight:
        """One shot, with its reasons. Each end has one place."""

    def mid_air(self, arena: Any, who: str, unit: Any, place: NDArray[Any]) -> str:
        """A sentence if `unit` has nothing to stand on at one place, or else nothing."""

    def read_units(self, at: object) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The `at` of `sight_among` as an array, and whether each slot has a unit.

        The flags are [unit] or [game, unit], and the array begins with the same axes.
        """

    def sight_among(self, lineup: Lineup, models_block: bool) -> Sights:
        """Every shot in each game, as [game, attacker, target]."""

    def field_of_view(self, lineup: Lineup, target: Any) -> NDArray[np.bool_]:
        """[game, position]: whether any unit of the game sees `target` there."""

    def split_labels(self, text: str) -> list[str]:
        """The labels in one typed word."""

    def unit_keywords(self, word: object, fields: dict[str, Any]) -> dict[str, Any]:
        """The keywords of `unit_type`, from a typed name or number, if any, and typed fields."""

    @property
    def deployment(self) -> type[Deployment]:
        """What a report asks of it: where the sides start, and how far one move takes them."""

    @property
    def moves(self) -> Any:
        """Its `Ranker`, from the package above this one. The first use imports Numba."""
