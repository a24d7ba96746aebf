"""Ranked moves: arrays, with an object for each move that is asked for."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import lazy
from arenalos._base.errors import unknown
from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._core.moves import (
    ALTITUDE,
    ATTACKER_MODIFIER,
    EVERY,
    HAZARDOUS,
    HEADING,
    IN,
    MODE,
    MOVED,
    OUT,
    PLACE,
    PRONE,
    TARGET_MODIFIER,
    TRAITS,
    Array,
    Route,
    Search,
    trait_of,
)
from arenalos._moves.kernel.score import FIRST_TRAIT, modifier_in
from arenalos._moves.scoring import Scored
from arenalos._moves.shots import shots_of
from arenalos._moves.values import FEATURES, MODES


class _Sights(NamedTuple):
    visible: NDArray[np.bool_]
    cover: NDArray[np.bool_]
    modifier: NDArray[np.uint8]


class Shots(_Sights):
    """Arrays indexed [move, enemy], for the enemies as they stand. It unpacks as the first three.

    Attributes:
        visible, cover, modifier: Cover and the terrain's modifier are 0 where there is no sight.
        arc: The firing arc in which the attacker has the target, as an index into `SIDES`.
        side: The side of the target that is hit, likewise.
        to_hit: The gunnery plus the modifiers for the moves, the terrain and a prone target. Each
            weapon adds its own for range.
        damage: The expected damage of all the attacker's weapons.

    An enemy with no facing has everything in front. On a table the last four are 0.
    """

    arc: NDArray[np.int8]
    side: NDArray[np.int8]
    to_hit: NDArray[np.int64]
    damage: NDArray[np.float32]


@dataclass(frozen=True)
class Move:
    """One way to end the turn.

    Attributes:
        label: Where the unit ends.
        facing: Clockwise from 1 (north). On a table it is 0.
        mode: "stand", "walk", "run" or "jump".
        cost: Movement points, or inches.
        score: Its features times their weights.

    >>> import arenalos
    >>> moves = arenalos.rank_moves(arenalos.load("factory"), "0107", walk=2)
    >>> move = next(move for move in moves if (move.label, move.facing) == ("0106@0", 2))
    >>> move.mode, move.cost, move.path, move.orders
    ('walk', 2, ('0107@0', '0106@0'), ('forward', 'right'))
    """

    label: str
    facing: int
    mode: str
    cost: float
    score: float

    @lazy
    def _route(self) -> Route:
        search, place = vars(self)["_source"]
        return search.route(place, self.facing, MODES.index(self.mode))

    @property
    def path(self) -> tuple[str, ...]:
        """The labels from the start to the end. For a jump, of the surfaces under the unit."""
        return self._route.path

    @property
    def orders(self) -> tuple[str, ...]:
        """On hexes: "forward", "back", "left", "right", "up" and the others in docs/moves.md."""
        return self._route.orders

    @property
    def lifts(self) -> tuple[tuple[str, int], ...]:
        """Each lift that it rides and the level that the car ends at, for `events.move_lift`."""
        return self._route.lifts


class _Traits:
    """The fields of each move's TRAITS, as arrays. On a table all are 0."""

    __slots__ = ()

    def _trait(self, field: int) -> NDArray[np.int32]:
        raise NotImplementedError

    @property
    def hexes(self) -> NDArray[np.int32]:
        """The hexes moved, since the last change between forward and backward."""
        return self._trait(MOVED)

    @property
    def attacker_modifiers(self) -> NDArray[np.int32]:
        """What the move adds to the unit's own to-hit numbers."""
        return self._trait(ATTACKER_MODIFIER)

    @property
    def target_modifiers(self) -> NDArray[np.int32]:
        """What the move adds to the to-hit numbers of shots at the unit."""
        return self._trait(TARGET_MODIFIER)

    @property
    def hazards(self) -> NDArray[np.bool_]:
        """Whether the move enters a hazard, or ends in one."""
        return self._trait(HAZARDOUS) > 0

    @property
    def prone(self) -> NDArray[np.bool_]:
        """Whether the unit ends prone."""
        return self._trait(PRONE) > 0

    @property
    def altitudes(self) -> NDArray[np.int32]:
        """The levels that a VTOL ends above its position, or above the water there."""
        return self._trait(ALTITUDE)


class Moves(_Traits, Sequence[Move]):
    """The moves open to a unit, best first. Each array has an entry for each move.

    A slice, a mask or an array of indices gives a `Moves` again.

    >>> import arenalos
    >>> moves = arenalos.rank_moves(arenalos.load("factory"), "0107", enemies=["0801"])
    >>> hidden = moves[moves.feature("seen_by") == 0]
    >>> 0 < len(hidden) < len(moves), bool(hidden.incoming.visible.any())
    (True, False)
    """

    def __init__(self, scored: Scored, order: Array | None = None) -> None:
        self._scored, self._survey, self._chosen = scored, scored.survey, order

    @lazy
    def _order(self) -> Array:
        """The index of each move in the survey. Many callers want only the best, so it is lazy."""
        return self._scored.order(EVERY) if self._chosen is None else self._chosen

    @lazy
    def scores(self) -> NDArray[np.float32]:
        """Each move's features times their weights."""
        return self._scored.scores.take(self._order)

    @lazy
    def features(self) -> NDArray[np.float32]:
        """[move, feature], in the order of `FEATURES`."""
        return self._scored.features(self._order)

    @property
    def positions(self) -> NDArray[np.int64]:
        """Indices into `arena.labels`; -1 for standing at a point off a table's grid."""
        return self._survey.positions[self._column(PLACE)]

    @property
    def facings(self) -> NDArray[np.int32]:
        """From 1 to 6, or 0 on a table."""
        return self._column(HEADING)

    @property
    def modes(self) -> NDArray[np.int32]:
        """Indices into `MODES`."""
        return self._column(MODE)

    @property
    def costs(self) -> NDArray[np.float64]:
        """Movement points, or inches."""
        return self._survey.costs[self._order]

    @property
    def ranges(self) -> NDArray[np.int32] | NDArray[np.float64]:
        """[move, enemy]: in hexes, or in inches between the centres of the bases."""
        return self._survey.search.ranges(self._column(PLACE))

    @property
    def outgoing(self) -> Shots:
        """The unit's shots at each enemy."""
        return self._shots(OUT)

    @property
    def incoming(self) -> Shots:
        """Each enemy's shots at the unit."""
        return self._shots(IN)

    def feature(self, name: str) -> NDArray[np.float32]:
        """One column of `features`. The class has an example."""
        if not isinstance(name, str) or name not in FEATURES:
            raise unknown("feature", name, FEATURES)
        return self.features[:, FEATURES.index(name)]

    def __len__(self) -> int:
        return len(self._scored.keys if self._chosen is None else self._chosen)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Move: ...

    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[np.bool_]) -> Moves: ...

    def __getitem__(self, index: Any) -> Move | Moves:
        if isinstance(index, slice | list) or getattr(index, "ndim", 0) == 1:
            if isinstance(index, np.ma.MaskedArray):  # what is masked out selects nothing
                index = index.filled(False) if index.dtype == np.bool_ else index.compressed()
            return Moves(self._scored, self._order[index])
        rank = operator.index(index)
        if not -len(self) <= rank < len(self):
            raise IndexError(f"there is no move {rank} among {len(self)}")
        survey, scored, is_best = self._survey, self._scored, rank == 0 and self._chosen is None
        move = int(scored.keys.argmin()) if is_best else self._order.item(rank)
        return self._move(
            survey.moves[move].tolist(), survey.costs.item(move), scored.scores.item(move)
        )

    def __iter__(self) -> Iterator[Move]:
        moves = self._survey.moves[self._order].tolist()
        return map(self._move, moves, self.costs.tolist(), self.scores.tolist())

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Moves | list) else NotImplemented

    def __repr__(self) -> str:
        first = f", first {self[0]}" if self else ""
        return f"<{len(self)} move{'s' * (len(self) != 1)} from {self._survey.search.start}{first}>"

    def _move(self, row: list[int], cost: float, score: float) -> Move:
        (place, facing, mode, _), search = row, self._survey.search
        move = object.__new__(Move)
        vars(move).update(
            label=search.label(place),
            facing=facing,
            mode=MODES[mode],
            cost=int(cost) if facing else cost,
            score=score,
            _source=(search, place),
        )
        return move

    def _column(self, column: int) -> Array:
        return self._survey.moves[self._order, column]

    def _trait(self, field: int) -> NDArray[np.int32]:
        return np.asarray(trait_of(self._column(TRAITS), field), np.int32)

    def _shots(self, way: int) -> Shots:
        view, moves = self._survey.view, self._survey.moves[self._order]
        answers = view.answers[way, : view.standing][:, moves[:, PLACE]].T
        shots = Shots(answers & VISIBLE > 0, answers & COVER > 0, modifier_in(answers).astype("u1"))
        shots.arc, shots.side, shots.to_hit, shots.damage = shots_of(view, moves, answers, way)
        return shots


class _Arrays(NamedTuple):
    first: NDArray[np.int64]
    positions: NDArray[np.int64]
    facings: NDArray[np.int32]
    modes: NDArray[np.int32]
    costs: NDArray[np.float64]
    scores: NDArray[np.float32]
    features: NDArray[np.float32]


class Batch(_Traits, _Arrays):
    """The moves of many states, end to end, each state's best first. The arrays are as in `Moves`.

    Those of state `n` are `first[n]:first[n + 1]`. A unit can always stand, so with `top=1` entry
    `n` of each array is state `n`'s.
    """

    __slots__ = ()

    def _trait(self, field: int) -> NDArray[np.int32]:
        return self.features[:, FIRST_TRAIT + field].astype(np.int32)


def search_of(moves: Moves) -> Search:
    """The search behind some moves, which knows their arena and where every unit started."""
    return moves._survey.search


def count_in_words(moves: Moves) -> str:
    """How many moves there are, and to how many positions, in words."""
    counts = {"move": len(moves), "position": len(np.unique(moves.positions))}
    return " to ".join(f"{count:,} {word}{'s' * (count != 1)}" for word, count in counts.items())
