"""The parts of a report, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Lane:
    """A firing lane out of a zone.

    None starts or ends within 5 inches or hexes of a longer one's line. Only the lanes of a zone
    that is one position share their start.

    Attributes:
        origin, to: The labels of its ends.
        range: As the rules measure that shot, and as `line_of_sight` gives it.
        mutual: Whether an attacker at `to` would also see a target at `origin`.

    >>> Lane(origin="1,1@0", to="41,31@0", range=50, mutual=True).range
    50
    """

    origin: str
    to: str
    range: float
    mutual: bool


@dataclass(frozen=True, kw_only=True)
class StagingPlace:
    """A place one move out of a zone that no deployed enemy sees.

    Attributes:
        at: Its label.
        exposure: Of the places where an enemy can be after one move, the share that see it.
        objectives: Those outside the zone that one more move can take.

    >>> StagingPlace(at="14,9@0", exposure=0, objectives=("centre",)).at
    '14,9@0'
    """

    at: str
    exposure: float
    objectives: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ZoneReport:
    """What a deployment zone sees, and where it is safe.

    Shares run from 0 to 1, over the places where the target fits. The enemy is every other zone:
    if there is none, the fields from `safe` on are empty.

    Attributes:
        positions: How many positions the attacker can take, wholly within it.
        target_positions: The same for the target.
        sees: The share of the table that is seen from somewhere in it.
        sees_without_cover: The share that somewhere in it sees with no cover.
        typical: The share that one of its positions sees, on average.
        sees_zones: The share of each other zone that it sees.
        hidden: The labels of the positions that nowhere in it sees.
        sees_after_move: The share of the table that it sees from wherever one move can take it.
        lanes: Its longest firing lanes, longest first.
        safe: The labels of its positions that no deployed enemy sees.
        safe_after_move: Those that no enemy sees after one move either.
        threatened: The share of it that an enemy can shoot after one move.
        exposure: Of the places where an enemy can then be, the share that see one of its positions,
            on average.
        staging: Its best staging places, best first.
        holds_unseen: For each objective, how many positions hold it that no deployed enemy sees.
        holds_unseen_after_move: The same, after one enemy move.

    >>> import arenalos
    >>> west = arenalos.tabletop.layout_report(arenalos.load("tournament", grid_step=2)).zones[0]
    >>> west.typical < west.sees
    True
    """

    name: str
    positions: int
    target_positions: int
    sees: float
    sees_without_cover: float
    typical: float
    sees_zones: Mapping[str, float]
    hidden: tuple[str, ...] = field(repr=False)
    sees_after_move: float
    lanes: tuple[Lane, ...]
    safe: tuple[str, ...] = field(default=(), repr=False)
    safe_after_move: tuple[str, ...] = field(default=(), repr=False)
    threatened: float = 0.0
    exposure: float = 0.0
    staging: tuple[StagingPlace, ...] = ()
    holds_unseen: Mapping[str, int] = field(default_factory=dict)
    holds_unseen_after_move: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ObjectiveReport:
    """How exposed the models that hold an objective are.

    Attributes:
        positions: How many positions hold it: the base is within its radius or its area.
        exposure: The share of the table that sees one of them, on average.
        cover: The share of those lines of sight that give cover.
        exposure_from: The share of each zone that sees one of them, on average.
        hidden_from: The share of them that each zone does not see at all.

    >>> import arenalos
    >>> report = arenalos.tabletop.layout_report(arenalos.load("tournament", grid_step=2))
    >>> list(report.objectives[0].hidden_from)
    ['west', 'east']
    """

    name: str
    positions: int
    exposure: float
    cover: float
    exposure_from: Mapping[str, float]
    hidden_from: Mapping[str, float]
