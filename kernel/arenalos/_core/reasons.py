"""Why each shot of a whole matrix is as it is, in a form that is small enough to store."""

from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray


class Reason(NamedTuple):
    """One sentence about a shot.

    Attributes:
        role: Whether its subject blocks the line, hinders it or gives cover, or is where it is cut.
        where: Its subject, as a hex's column and row or the index of a table's piece, if any.
    """

    words: str
    role: Literal["block", "hinder", "cut"]
    where: Any = None


class Reasons(NamedTuple):
    """The reasons for every shot of a matrix, or of some of its rows.

    Attributes:
        numbers: [attacker, target]: an index in `lists`.
        lists: The different lists of reasons, as indices in `reasons`. The first is empty.
    """

    numbers: NDArray[Any]
    lists: list[tuple[int, ...]]
    reasons: list[Reason]
