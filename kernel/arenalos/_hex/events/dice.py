"""The rolls that are made before a game."""

from arenalos._base.errors import ArenaError, whole_number
from arenalos._hex.events.outcome import Dice, Outcome, checked_dice, outcome, plan_of, roll
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.plan import Tank

_FULL_ON = 4  # on 1d6


def roll_starts(arena: HexArena, players: int, *, rng: Dice) -> Outcome:
    """Roll a start position for each player, in order of initiative: on a clash the later rerolls.

    The die has a face for each of the arena's starts. The arena is not changed.

    >>> import arenalos, numpy
    >>> report = roll_starts(arenalos.load("factory"), 6, rng=numpy.random.default_rng(1)).report
    >>> len(set(report.starts))
    6
    """
    plan = plan_of(arena)
    if not plan.starts:
        raise ArenaError(f"{arena.name} has no start positions: give its file the key starts")
    count = whole_number("the number of players", players, 1, len(plan.starts))
    checked_dice(rng)
    rolls: list[int] = []
    faces: dict[int, str] = {}
    while len(faces) < count:
        rolls.append(roll(rng, len(plan.starts)))
        faces.setdefault(rolls[-1], arena._label(plan.starts[rolls[-1] - 1]))
    starts = tuple(faces.values())
    text = " ".join(f"Player {n} starts at {label}." for n, label in enumerate(starts, 1))
    return outcome(arena, plan, text, starts=starts, rolls=tuple(rolls))


def fill_tanks(arena: HexArena, *, rng: Dice) -> Outcome:
    """Roll in secret for each solid tank that is not yet known to be full or empty.

    Neither the report nor `describe` tells the result; a saved arena file does. Without this
    event, a tank is rolled for when it is shot to pieces.

    >>> import arenalos, numpy
    >>> print(fill_tanks(arenalos.load("factory"), rng=numpy.random.default_rng(1)).report)
    Tanks rolled for in secret: east, south.
    """
    plan = plan_of(arena)
    checked_dice(rng)
    names = ", ".join(tank.name for tank in plan.tanks if tank.solid and tank.full is None)
    plan = plan._replace(tanks=tuple(rolled_for(tank, rng) for tank in plan.tanks))
    return outcome(arena, plan, f"Tanks rolled for in secret: {names or 'none'}.")


def rolled_for(tank: Tank, rng: Dice) -> Tank:
    """The tank, known to be full or empty if it is solid."""
    unknown = tank.solid and tank.full is None
    return tank._replace(full=roll(rng) >= _FULL_ON) if unknown else tank
