"""Each correction to the answers of sight, with the stored matrices that it can change.

Answers have a version, which rises with each release that corrects any. A stored matrix is outdated
only if a correction of a later version than its own can change it. When in doubt, say that it can:
a wrong "yes" costs one trace, and a wrong "no" keeps wrong answers for ever.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from arenalos._bulk.games import beyond_fingerprint
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of

Labels = tuple[str, ...]


class Subject(NamedTuple):
    """What is known of a stored matrix without its arena."""

    grid: str
    rules: Any
    attacker: Any
    target: Any
    max_range: float | None


class Correction(NamedTuple):
    """A change to some answers. It reaches a matrix of its `grid` if both of its tests hold.

    Attributes:
        version: The first version of the answers that has it.
        setting: A test of the `Subject`. It must not tell apart units that sight cannot.
        terrain: A test of the arena and the subject.
        labels: What stands in for `terrain` with no arena at hand: a test of the labels of the
            stored matrix, which holds wherever `terrain` could.
    """

    version: int
    grid: str
    setting: Callable[[Subject], object] = lambda _: True
    terrain: Callable[[Any, Subject], object] = lambda *_: True
    labels: Callable[[Labels], object] = lambda _: True


def _sinking(subject: Subject) -> list[Any]:
    """The units that stand on the bed of water, and not on its surface."""
    return [u for u in (subject.attacker, subject.target) if u.kind not in ("hover", "vtol")]


def _can_submerge(arena: HexArena, subject: Subject) -> bool:
    """Whether the unit that sinks can be under water: by depth, or because ice keeps it down."""
    layout = layout_of(arena)
    depth = 1 if len(layout.floors) else _sinking(subject)[0].height
    return bool(layout.terrain.depth.max() >= depth)


def _counts_floors(subject: Subject) -> bool:
    return bool(subject.rules.floors != "ignored")


def _has_split_hex(labels: Labels) -> bool:
    return not all(label.partition("@")[0].isdigit() for label in labels)


def _has_storeys(labels: Labels) -> bool:
    """Whether any hex has two positions, as one does that has a roof over a unit inside."""
    return len({label.partition("@")[0] for label in labels}) < len(labels)


def _has_half_floor(arena: HexArena, _: Subject) -> bool:
    """Whether any split hex has a floor at a level at which its other half has none."""
    floors = layout_of(arena).floors
    halves = floors[floors[:, 2] != grid.WHOLE][:, [0, 1, 3]]
    return len(halves) != 2 * len({*map(tuple, halves.tolist())})


CORRECTIONS = [
    # The release 4f117d9 outdated every matrix.
    Correction(2, "hex"),
    Correction(2, "table"),
    # A unit that floats is not in the water, so it and a submerged unit cannot see each other.
    Correction(3, "hex", lambda subject: len(_sinking(subject)) == 1, _can_submerge),
    # A floor in one half of a split hex counts the same whichever half has it.
    Correction(3, "hex", _counts_floors, _has_half_floor, _has_split_hex),
    # The hexes of a building that state no exits are apart.
    Correction(3, "hex", terrain=lambda arena, _: beyond_fingerprint(arena), labels=_has_storeys),
    # Sight is exact and not sampled, which can change any matrix. Besides, a range limit is on the
    # rules' own range, and a matrix marks the positions at which a model has no room.
    Correction(3, "table"),
]


def results_version() -> int:
    """The version of the answers that this release gives."""
    return max(correction.version for correction in CORRECTIONS)


def oldest_right(subject: Subject, arena: object) -> int:
    """The oldest version whose answers for a matrix are known to be this release's too."""
    return max(each.version for each in _reaching(subject) if each.terrain(arena, subject))


def may_have_changed(subject: Subject, version: int, labels: Labels) -> bool:
    """Whether the answers of `version` may be outdated, judging without the arena."""
    return any(each.version > version and each.labels(labels) for each in _reaching(subject))


def _reaching(subject: Subject) -> list[Correction]:
    return [each for each in CORRECTIONS if each.grid == subject.grid and each.setting(subject)]
