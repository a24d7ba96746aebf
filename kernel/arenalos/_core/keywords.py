"""The keywords that several public functions share.

Each function has an overload for each game, which takes one of these with that game's types.
"""

from collections.abc import Iterable
from typing import Generic, TypedDict, TypeVar

from arenalos._base.threads import Progress
from arenalos._core.rules.custom import RuleFunction
from arenalos._core.rules.hexes import Unit
from arenalos._core.rules.tables import Model

R = TypeVar("R")  # the game's rules
U = TypeVar("U", bound=Unit | Model)  # its unit
S = TypeVar("S")  # its selection of positions, or its one position
A = TypeVar("A")  # its `area`: None for a game that has none


class UnitKeywords(TypedDict, Generic[U], total=False):
    attacker: U | None
    target: U | None


class WorkKeywords(TypedDict, total=False):
    threads: int | None
    progress: Progress | None


class SightKeywords(UnitKeywords[U], Generic[R, U], total=False):
    rules: str | R | RuleFunction | None


class MatrixKeywords(SightKeywords[R, U], WorkKeywords, Generic[R, U, S], total=False):
    rows: S | None
    columns: S | None


class SizeKeywords(TypedDict, total=False):
    visibility_only: bool
    max_range: float | None


class FormKeywords(UnitKeywords[U], SizeKeywords, Generic[R, U], total=False):
    rules: str | R | None


class WriteKeywords(MatrixKeywords[R, U, S], SizeKeywords, total=False):
    max_memory: int | str | None


class CompareKeywords(UnitKeywords[U], WorkKeywords, total=False):
    max_range: float | None
    standable_by: U | None
    shares: bool
    most_affected: int
    examples: int


class PanelKeywords(TypedDict, Generic[A], total=False):
    storeys: int | Iterable[int] | None
    area: A


class ViewKeywords(SightKeywords[R, U], PanelKeywords[A]): ...


class ExposureKeywords(ViewKeywords[R, U, A], WorkKeywords, Generic[R, U, S, A], total=False):
    origins: S | None


class DifferenceKeywords(
    UnitKeywords[U], PanelKeywords[A], WorkKeywords, Generic[U, S, A], total=False
):
    origin: S | None
