"""What a game must do to have its moves ranked, and what it is asked."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self

from arenalos._base.toml import located
from arenalos._core.arena import Game, Question
from arenalos._core.matrix.matrix import Matrix
from arenalos._core.positions import Positions
from arenalos._core.query import Query
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.kernel.lookups import SightTable
from arenalos._moves.results import Moves


class GameQuery(Question, Protocol):
    """A `Query` inside its game, where the arena, rules and units are known to be the game's."""

    @property
    def game(self) -> Game: ...
    def position(self, what: str, given: object) -> Positions: ...
    def matrix(self, rows: object = None, columns: object = None) -> Matrix: ...
    def _replace(self, *, arena: Any = ..., attacker: Any = ..., target: Any = ...) -> Self: ...


class Turn(NamedTuple):
    """The arguments of `rank_moves`. The positions and the numbers are for the game to check."""

    at: Any
    enemies: Sequence[Any]
    friends: Sequence[Any]
    unit: Any
    rules: Any
    weights: Array
    anticipate: bool
    facing: Any
    walk: Any
    jump: Any
    tons: Any
    move: Any
    prone: bool = False
    go_prone: bool = False
    longer_paths: bool = False

    def query(self, game: Game, arena: Any) -> GameQuery:
        """The query for the unit's shots. The usual ranking on hexes is too quick to make one."""
        return Query.checked(game, arena, attacker=self.unit, rules=self.rules)


class Turns(NamedTuple):
    """The arguments of `rank_batch`, as plain arrays. The `numbers` are for the game to check."""

    at: Array  # int64 [state]. Each of these three may instead be what `read_points` gave
    enemies: Array  # int64 [state, unit], with NONE for no unit
    friends: Array
    enemy_units: Sequence[Any]
    weights: Array
    anticipate: bool
    top: int
    numbers: dict[str, Array | None]  # [state], for each of `Turn`'s from `facing` to `move`
    friend_units: Sequence[Any]
    prone: Array  # bool [state]
    go_prone: bool
    longer_paths: bool
    scored: bool = True  # or else only the counts, positions and facings of the moves are read

    def of(self, states: slice) -> "Turns":
        """Those of some states alone."""
        arrays = {
            name: getattr(self, name)[states] for name in ("at", "enemies", "friends", "prone")
        }
        numbers = {name: n if n is None else n[states] for name, n in self.numbers.items()}
        return self._replace(**arrays, numbers=numbers)


Run = tuple[GameQuery, slice]
"""Consecutive states of a batch that have one arena, and their query."""
Blocks = Sequence[tuple[Array, ...]]


def run_by_run(
    rank: Callable[[GameQuery, Turns], Blocks],
) -> Callable[[Sequence[Run], Turns], Blocks]:
    """A function for all the runs of a batch, from one for a single arena."""

    def rank_all(runs: Sequence[Run], turns: Turns) -> Blocks:
        if len(runs) == 1:
            return rank(runs[0][0], turns)
        blocks: list[tuple[Array, ...]] = []
        for query, states in runs:
            with located(f"counting states from {states.start}"):
                blocks += rank(query, turns.of(states))
        return blocks

    return rank_all


def _own_positions(query: GameQuery, unit: Any) -> tuple[Callable[[str], int], int]:
    return query.arena.index, query.game.count(query.arena)


class Ranker(NamedTuple):
    """A game's functions for moves, which `Game.moves` gives.

    When moves are ranked, the query's attacker is the unit that moves. `rank_batch` returns, for
    each block of states, the count of each one's moves and then the other fields of a `Batch`.
    `run_by_run` makes one for a game that ranks only one arena at a time.
    `numbering` gives the function from a unit's label to its number, and the count of such numbers.
    `read_points` gives places with so many axes as float [..., 3], if they were given as points.
    """

    rank: Callable[[Any, Turn], Moves]
    rank_batch: Callable[[Sequence[Run], Turns], Blocks]
    sight_table: Callable[[GameQuery], SightTable]
    numbering: Callable[[GameQuery, Any], tuple[Callable[[str], int], int]] = _own_positions
    knows_prone: bool = False  # and longer paths
    facings: int = 1
    read_points: Callable[[str, Any, int], Array | None] = lambda what, given, axes: None
