"""The rolls that are made before a game."""

from collections.abc import Iterable

from arenalos._base.errors import ArenaError, whole_number
from arenalos._hex.model.arena import HexArena, label_of
from arenalos._hex.model.events.outcome import Outcome, checked_plan, outcome
from arenalos._hex.model.events.rolls import Dice, Generator
from arenalos._hex.model.plan import Tank

_FULL_ON = 4  # on 1d6


def roll_starts(
    arena: HexArena,
    players: int,
    *,
    rng: Generator | None = None,
    dice: Iterable[int] | None = None,
) -> Outcome:
    """Roll a start position for each player, in order of initiative: on a clash the later rerolls.

    The die has a face for each of the arena's starts. Pass a generator as `rng`, or the faces of
    real `dice`. The arena is not changed.

    >>> import arenalos
    >>> print(roll_starts(arenalos.load("factory"), 2, dice=[3, 3, 1]).report)
    Player 1 starts at 2016@0. Player 2 starts at 0801@0. Rolled: 3 3 1.
    """
    plan = checked_plan(arena)
    if not plan.starts:
        raise ArenaError(f"{arena.name} has no start positions: give its file the key starts")
    count = whole_number("the number of players", players, 1, len(plan.starts))
    source = Dice(rng, dice)
    rolls: list[int] = []
    faces: dict[int, str] = {}
    while len(faces) < count:
        rolls.append(source.roll(f"for the start of player {len(faces) + 1}", len(plan.starts)))
        faces.setdefault(rolls[-1], label_of(arena, plan.starts[rolls[-1] - 1]))
    source.finish()
    starts = tuple(faces.values())
    text = " ".join(f"Player {n} starts at {label}." for n, label in enumerate(starts, 1))
    text += f" Rolled: {' '.join(map(str, rolls))}."
    return outcome(arena, plan, text, starts=starts, rolls=tuple(rolls))


def fill_tanks(
    arena: HexArena, *, rng: Generator | None = None, dice: Iterable[int] | None = None
) -> Outcome:
    """Roll in secret for each solid tank that is not yet known to be full or empty.

    Neither the report nor `describe` tells the result; a saved arena file does. Without this
    event, a tank is rolled for when it is shot to pieces. Real `dice` go to the tanks in the order
    of the arena's file.

    >>> import arenalos, numpy
    >>> print(fill_tanks(arenalos.load("factory"), rng=numpy.random.default_rng(1)).report)
    Tanks rolled for in secret: east, south.
    """
    plan = checked_plan(arena)
    source = Dice(rng, dice)
    names = ", ".join(tank.name for tank in plan.tanks if tank.solid and tank.full is None)
    plan = plan._replace(tanks=tuple(rolled_for(tank, source) for tank in plan.tanks))
    source.finish()
    return outcome(arena, plan, f"Tanks rolled for in secret: {names or 'none'}.")


def rolled_for(tank: Tank, dice: Dice) -> Tank:
    """The tank, known to be full or empty if it is solid."""
    if not tank.solid or tank.full is not None:
        return tank
    purpose = f"1d6 for whether tank {tank.name} is full, which takes {_FULL_ON} or more"
    return tank._replace(full=dice.roll(purpose) >= _FULL_ON)
