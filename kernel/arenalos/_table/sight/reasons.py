"""The reasons for every shot of a matrix, found by tracing it again with one piece at a time."""

import threading

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.threads import run_blocks
from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._core.reasons import Reason, Reasons
from arenalos._table.model.table import areas_of, title_of
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.explain import only
from arenalos._table.sight.fill import setting_of
from arenalos._table.sight.kernel.records import HIDES, ON_WALKWAY, SHELTERS, Setting
from arenalos._table.sight.scene import blocking
from arenalos._table.sight.shots import Cells, shoot
from arenalos._table.sight.side import Side

# After the empty list come these, and then each of `_OF_A_PIECE` for every piece.
_TOGETHER, _OTHER_COVER = 1, 2
_GENERAL = (
    Reason("Every line is blocked, by several pieces together.", "block"),
    Reason("Cover from a forest on the way, or from several pieces together.", "hinder"),
)
_BLOCKS, _COVERS, _HIDES, _SHELTERS = range(4)
_OF_A_PIECE = (
    Reason("Every line is blocked by {}.", "block"),
    Reason("Cover: part of the target is hidden by {}.", "hinder"),
    Reason("The target is hidden in {}, and is seen only from nearer.", "block"),
    Reason("Cover: the target is in or on {}.", "hinder"),
)


def reasons_between(attackers: Side, targets: Side, cells: Cells, threads: int) -> Reasons:
    """Why each target is not seen, or has cover. Pass one Side as both if they are the same.

    Of the pieces that would be enough alone, the nearest to the attacker is named.
    """
    table, count = attackers.table, len(attackers.table.pieces)
    reasons = [*_GENERAL] + [
        reason._replace(words=reason.words.format(title_of(table, piece)), where=piece)
        for reason in _OF_A_PIECE
        for piece in range(count)
    ]
    numbers = np.zeros(cells.shape, np.min_scalar_type(len(reasons)))
    lists = [(), *((n,) for n in range(len(reasons)))]
    if not count:
        return Reasons(numbers, lists, reasons)
    firsts = 1 + len(_GENERAL) + count * np.arange(len(_OF_A_PIECE))

    def by_relation(kind: int, relation: int) -> NDArray[np.unsignedinteger]:
        """For each target, the number of a reason about a piece that it has a relation to."""
        related = targets.crowd.relations[0] & relation != 0
        return np.asarray(firsts[kind] + related.argmax(axis=1), numbers.dtype)

    unseen, covered = cells == 0, cells & COVER != 0
    numbers[unseen], numbers[covered] = _TOGETHER, _OTHER_COVER
    alone = _Alone(attackers, targets)
    pieces = alone.nearest_enough(unseen, threads).astype(numbers.dtype)
    named = np.where(unseen, *firsts[[_BLOCKS, _COVERS]].astype(numbers.dtype)) + pieces
    np.copyto(numbers, named, where=(unseen | covered) & (pieces < count))
    sheltered = covered & (alone.cells([]) & COVER != 0)
    np.copyto(numbers, by_relation(_SHELTERS, SHELTERS | ON_WALKWAY), where=sheltered)
    if targets.crowd.placed["hidden"].any():
        hidden = unseen & (alone.cells(list(range(count))) != 0)
        np.copyto(numbers, by_relation(_HIDES, HIDES), where=hidden)
    numbers[attackers.absent] = numbers[:, targets.absent] = 0
    return Reasons(numbers, lists, reasons)


class _Alone:
    """The shots between two sides with only some pieces in the way, and no rule of hiding."""

    def __init__(self, attackers: Side, targets: Side) -> None:
        self._attackers, self._ends = attackers, (attackers.figures, targets.figures)
        exempt = aircraft_exempt(attackers.model, targets.model, attackers.rules)
        self._solids, self._scene = blocking(attackers.table, attackers.rules, exempt=exempt)
        layout = setting_of(attackers, targets).layout
        rules = layout.terrain.rules._replace(
            hidden_in=False, hidden_range=np.inf, gone_to_ground_range=np.inf, forest_screens=False
        )
        self._layout = layout._replace(terrain=layout.terrain._replace(rules=rules))

    def cells(self, pieces: list[int]) -> Cells:
        """The cells with these pieces in the way."""
        scene = only(self._scene, self._solids, np.isin(self._solids.piece, pieces))
        cells: Cells = shoot(Setting(self._layout, (scene, scene, scene)), *self._ends)[0]
        return cells

    def nearest_enough(self, unseen: NDArray[np.bool_], threads: int) -> NDArray[np.uint16]:
        """For each shot, the nearest piece that alone hides an `unseen` target or covers another.

        Where none does, it is the count of the pieces.
        """
        shapes, spots = areas_of(self._attackers.table).shapes, self._attackers.spots
        order = shapely.distance(shapely.points(spots[:, None, :2]), shapes).argsort(axis=1)
        small = np.min_scalar_type(len(shapes))
        nearness = (len(shapes) - order.argsort(axis=1)).astype(small)  # [attacker, piece]
        wanted = np.where(unseen, np.uint8(0), np.uint8(VISIBLE | COVER))
        best, lock = np.zeros(unseen.shape, small), threading.Lock()

        def try_piece(piece: int) -> None:
            is_enough = self.cells([piece]) & (VISIBLE | COVER) == wanted
            found = is_enough * nearness[:, piece, None]
            with lock:
                np.maximum(best, found, out=best)

        run_blocks(try_piece, np.unique(self._solids.piece).tolist(), threads)
        by_nearness = np.c_[np.full(len(spots), len(shapes)), order[:, ::-1]].astype(np.uint16)
        return np.array([row[found] for row, found in zip(by_nearness, best, strict=True)])
