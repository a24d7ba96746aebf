"""Sight under a user's function, which gives whole matrices. Every other answer is read from those.

The function is asked afresh in each public call, and nothing of it is kept on the arena: it may
read a variable that its author has changed since.
"""

from __future__ import annotations

import dataclasses
import threading
import traceback
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.layers import LAYERS, unpack
from arenalos._core.matrix.matrix import Matrix, provenance_of, store_of
from arenalos._core.matrix.provenance import absent_at
from arenalos._core.matrix.sight import Sight
from arenalos._core.rules.custom import CustomRules, RuleFunction, function_name

if TYPE_CHECKING:
    from arenalos._core.positions import Indices

_MOST_PAIRS = 256 << 20  # kept at once, beside the newest matrix


class FunctionSight:
    """A user's function, and the matrices that it has returned during one public call.

    Attributes:
        rules: What stands for it in results.
    """

    def __init__(self, function: RuleFunction) -> None:
        self._function, self.rules = function, CustomRules(function_name(function))
        self._lock = threading.Lock()  # the function need not be safe for threads
        # Each matrix is kept with its arena, so that no other arena can have the same id.
        self._kept: dict[tuple[int, Any, Any], tuple[Matrix, Any]] = {}

    def whole(self, arena: Any, attacker: Any, target: Any) -> Matrix:
        """The function's matrix of all the arena's positions, checked and marked as its own."""
        key = id(arena), attacker, target
        with self._lock:
            if key not in self._kept:
                while sum(each.cells.size for each, _ in self._kept.values()) > _MOST_PAIRS:
                    del self._kept[next(iter(self._kept))]
                self._kept[key] = self._call(arena, attacker, target), arena
            return self._kept[key][0]

    def part(
        self, arena: Any, attacker: Any, target: Any, rows: Sequence[str], columns: Sequence[str]
    ) -> Matrix:
        """The function's matrix between some labels."""
        whole = self.whole(arena, attacker, target)
        if tuple(rows) == whole.rows and tuple(columns) == whole.columns:
            return whole
        down, across = self.indices(arena, rows), self.indices(arena, columns)
        memory.require(len(down) * len(across), "this part of a matrix", "Ask for less")
        source, chosen = provenance_of(whole), np.ix_(down, across)
        source = dataclasses.replace(
            source,
            rows=tuple(rows),
            columns=tuple(columns),
            target_modifier=source.target_modifier[across],
            cover_modifier=source.cover_modifier[across],
            absent_rows=absent_at(source.absent_rows, down),
            absent_columns=absent_at(source.absent_columns, across),
            hindrance=None if source.hindrance is None else source.hindrance[chosen],
        )
        return Matrix(whole.cells[chosen], source)

    def both_ways(
        self, arena: Any, unit: Any, enemy: Any, here: Indices, there: Indices
    ) -> NDArray[np.uint16]:
        """[way, ...]: the shots from `unit` at `enemy` and back, as `View.answers` holds them.

        `here` and `there` are their positions, and broadcast together. Below 0 there is no enemy.
        """
        ways = (unit, enemy, here, there), (enemy, unit, there, here)
        answers = []
        for attacker, target, rows, columns in ways:
            whole = self.whole(arena, attacker, target)
            cells = whole.cells[rows, columns] * (there >= 0)
            modifiers = unpack("modifier", cells, provenance_of(whole), rows, columns).astype(
                np.uint16
            )
            answers.append(modifiers << COUNT_SHIFT | cells & (VISIBLE | COVER))
        return np.array(answers, np.uint16)

    def sight(self, arena: Any, attacker: Any, target: Any, usual: Sight) -> Sight:
        """The function's answer for the shot that `usual` explains under the arena's own rules."""
        pair = self.part(arena, attacker, target, [usual.attacker], [usual.target]).pair(0, 0)
        answer, name = {layer: getattr(pair, layer) for layer in LAYERS}, self.rules.name
        if all(getattr(usual, key) == value for key, value in answer.items()):
            reasons = f"The function {name} agrees with {usual.rules} here.", *usual.reasons
            return dataclasses.replace(usual, rules=name, reasons=reasons)
        # What else a game tells of a shot, such as its blockers, a matrix does not hold.
        shared = {field.name for field in dataclasses.fields(Sight)}
        for field in dataclasses.fields(usual):
            if field.name not in shared and not field.name.startswith("_"):
                answer[field.name] = type(getattr(usual, field.name))()
        verdict = str(usual).splitlines()[0].partition("): ")[2].rpartition(", at ")[0]
        reason = f"The function {name} decides this. Under {usual.rules}: {verdict}."
        return dataclasses.replace(usual, **answer, rules=name, reasons=(reason,))

    def indices(self, arena: Any, labels: Sequence[str]) -> Indices:
        """The rows of a matrix that have these labels. Any other place is refused."""
        try:
            return np.array([arena.index(label) for label in labels], np.intp)
        except ArenaError as error:
            raise self.refusal(f"gives sight only between the arena's positions: {error}") from None

    def refusal(self, why: str) -> ArenaError:
        """An error that names the function, and goes on with `why`."""
        return ArenaError(f"the function {self.rules.name} {why}")

    def _call(self, arena: Any, attacker: Any, target: Any) -> Matrix:
        try:
            found = self._function(arena, attacker, target)
        except Exception as error:
            raise self.refusal(told(error)) from error
        if not isinstance(found, Matrix):
            raise self.refusal(
                f"must return a Matrix, and returned {type(found).__name__}. Make one with "
                "los_matrix(arena, attacker=attacker, target=target).replace(visible=...)"
            )
        count = len(arena.labels)
        if found.shape != (count, count):
            raise self.refusal(
                f"returned a matrix of the shape {found.shape}, and {arena.name} needs "
                f"{count, count}: a row and a column for each position"
            )
        if found.rows != arena.labels or found.columns != arena.labels:
            raise self.refusal(f"returned a matrix whose labels are not {arena.name}'s, in order")
        if store_of(found).form.visibility_only:
            raise self.refusal("returned a matrix of visibility alone, with no cover or modifiers")
        source = dataclasses.replace(
            provenance_of(found),
            arena=arena.name,
            fingerprint=arena.fingerprint,
            rules=self.rules,
            attacker=attacker,
            target=target,
        )
        return Matrix(found.cells, source)


def told(error: Exception) -> str:
    """What a user's code raised, and the last of its lines that the error passed through."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] != "arenalos"
    ]
    said = f"{type(error).__name__}: {error!s:.400}".removesuffix(": ")
    if not frames:
        return f"could not be called with (arena, attacker, target): {said}"
    file = frames[0][0]
    return f"raised {said} ({file}, line {[line for name, line in frames if name == file][-1]})"
