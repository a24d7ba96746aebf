"""What code above the two games may ask of an arena and of its game."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, final

from arenalos._core.generics import ArenaT, ArenaT_co, RulesT, RulesT_co, UnitT, UnitT_co

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from arenalos._base.files import StrPath
    from arenalos._base.threads import Progress
    from arenalos._core.function import FunctionSight
    from arenalos._core.lineup import Lineup
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.matrix.sights import Sights
    from arenalos._core.positions import Positions
    from arenalos._core.rules.either import AnyRules
    from arenalos._core.traits import Traits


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
    def index(self, label: Any) -> int: ...
    def ranges(self, rows: Any, columns: Any) -> NDArray[Any]: ...
    def describe(self) -> dict[str, Any]: ...
    def save(self, path: StrPath) -> None: ...


class Question(Protocol[ArenaT_co, RulesT_co, UnitT_co]):
    """A `Query`, as the game that answers it sees it: the arena, rules and units are its own."""

    @property
    def arena(self) -> ArenaT_co: ...
    @property
    def rules(self) -> RulesT_co: ...
    @property
    def attacker(self) -> UnitT_co: ...
    @property
    def target(self) -> UnitT_co: ...
    @property
    def threads(self) -> int: ...
    @property
    def progress(self) -> Progress | None: ...
    @property
    def function(self) -> FunctionSight | None: ...


class Game(ABC, Generic[ArenaT, RulesT, UnitT]):
    """How one game names its positions and judges sight between them.

    It stands apart from the arenas, so that they stay plain values and their classes show users
    nothing but what is public. A package that needs more of a game, such as drawing or moves, has
    a `games.py` of its own.
    """

    traits: Traits[RulesT, UnitT]

    @abstractmethod
    def positions(self, arena: ArenaT, what: str, given: object) -> Positions:
        """The places that a `Selection` names, or all for None. Errors call it `what`."""

    @abstractmethod
    def labels(self, arena: ArenaT, positions: Positions) -> Sequence[str]:
        """The label of each place."""

    @abstractmethod
    def require_matrix(self, arena: ArenaT, advice: str = "") -> None:
        """Refuse a whole matrix that memory cannot hold, before any slow work."""

    @abstractmethod
    def matrix(
        self, query: Question[ArenaT, RulesT, UnitT], rows: Positions, columns: Positions
    ) -> Matrix:
        """Who sees whom. `rows` is `columns` when they were given as one."""

    @abstractmethod
    def sight(
        self, query: Question[ArenaT, RulesT, UnitT], origin: Positions, to: Positions
    ) -> Sight:
        """One shot, with its reasons. Each end has one place."""

    @abstractmethod
    def read_units(self, at: object) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The `at` of `sight_among` as an array, and whether each slot has a unit.

        The flags are [unit] or [game, unit], and the array begins with the same axes.
        """

    @abstractmethod
    def sight_among(
        self, lineup: Lineup[ArenaT, RulesT, UnitT], models_block: bool | None
    ) -> Sights:
        """Every shot in each game, as [game, attacker, target]. None leaves it to the rules."""

    @abstractmethod
    def field_of_view(
        self, lineup: Lineup[ArenaT, RulesT, UnitT], target: UnitT
    ) -> NDArray[np.bool_]:
        """Whether any unit of a game sees `target` at a position, as [game, position]."""

    def absent(
        self, arena: ArenaT, unit: UnitT, positions: Positions | None = None
    ) -> NDArray[np.bool_] | None:
        """Whether `unit` has no room at each place, or None if it has room at all of them.

        The places are by default the arena's own. Only a table's models can lack room.
        """
        return None

    @final
    def count(self, arena: ArenaT) -> int:
        """The number of the arena's positions, without the cost of making their labels."""
        return len(self.positions(arena, "positions", None))
