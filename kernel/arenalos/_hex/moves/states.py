"""From the arguments of `rank_moves` or `rank_batch` to checked states on hexes, to be surveyed."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arenalos._base import memory
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.arena import Question
from arenalos._core.moves import (
    NONE,
    Array,
    Enemy,
    Movement,
    Run,
    Scope,
    Survey,
    Turn,
    Turns,
    cuts,
    other_unit,
    role,
    whole_numbers,
)
from arenalos._core.query import checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.flight import CEILING
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.matrices import Pairing, own_account
from arenalos._hex.moves.network import in_blocks, network, network_for
from arenalos._hex.moves.survey import HexStates, alike, survey
from arenalos._hex.moves.units import (
    LIMITS,
    check_stacking,
    checked_number,
    checked_own,
    count_numbers,
    described,
    number_of,
    numbers_of,
)

_Question = Question[HexArena, Rules, Unit]

_PLACES_A_JOB = 20_000  # a few milliseconds
_MANY_STATES, _PLACES_A_STATE = 32, 100
_NODES_A_STATE = 1000  # about so many are built for a unit alone on a large map
_BYTES_A_MOVE = 260  # its entries, in a job's result and in the whole batch


def _survey_one(query: _Question, turn: Turn, scope: Scope) -> Survey:
    """`Movement.survey`."""
    (arena, rules, unit), count, given = _setting(query), len(turn.enemies), turn.numbers
    facing, walk, jump, tons = [checked_own(name, given[name], unit) for name in LIMITS]
    _refuse_inches(given["move"])
    _check_abilities(unit, jump, turn.prone or scope.go_prone)
    at, units, weights, paces = [turn.at], [], [], {}
    for number, other in enumerate((*turn.enemies, *turn.friends), 1):
        position, kind, known = other_unit(other)
        at.append(position)
        what = "" if kind is None else f"{role(number, count)}'s unit"
        units.append(checked_unit(HEXES, what, kind))
        weights.append(NONE)
        if known and known.tons is not None:
            weights[-1] = checked_number("tons", known.tons, f"{role(number, count)}: ")
        if known and number <= count:
            paces[number - 1] = _pace(known, f"enemy {number}: ")
    start, *rest = numbers_of(arena, at, [unit, *units], count)
    row = [start, facing - 1, walk, jump, tons, *rest]
    party = np.array([row], np.int64), described(tuple(units), tuple(weights)), tuple(units[:count])
    states = HexStates(
        arena, rules, unit, query.threads, *party, paces, turn.prone, None, query.function
    )
    return survey(states, network_for(arena, unit, rules, row), scope)


def _plan_surveys(runs: Sequence[Run], turns: Turns, scope: Scope) -> list[Callable[[], Survey]]:
    """`Movement.plan_surveys`."""
    movers, enemies = _movers(runs, turns, scope), tuple(turns.enemy_units)
    units = *enemies, *turns.friend_units
    others, starts = described(units, (NONE,) * len(units)), _job_starts(runs, movers, scope.top)
    searches_again = scope.go_prone or scope.longer_paths or turns.prone.any()

    def job(query: _Question, first: int, last: int, alone: bool) -> Survey:
        (arena, rules, unit), own = _setting(query), movers[first:last]
        party = own, others, enemies, dict[int, Any](), turns.prone.item(first)
        states = HexStates(arena, rules, unit, query.threads, *party, first, query.function)
        if alone:
            return survey(states, network_for(arena, unit, rules, own[0].tolist()), scope)
        return survey(states, network(arena, unit, rules), scope)

    jobs: list[Callable[[], Survey]] = []
    for query, run in runs:
        (arena, rules, unit), count = _setting(query), run.stop - run.start
        apart = in_blocks(arena, unit, rules, _NODES_A_STATE * count)
        if count >= _MANY_STATES:  # build now what its jobs share, or each thread would
            if not apart:
                network(arena, unit, rules)
            for enemy, slots in alike(enemies) if scope.sees else ():
                pairing = Pairing(arena, rules, unit, enemy, query.threads, query.function)
                own_account(pairing, coming=count * _PLACES_A_STATE * len(slots))
        alone = bool(apart or searches_again)
        inside = starts[bisect.bisect(starts, run.start) : bisect.bisect_left(starts, run.stop)]
        ends = range(run.start, run.stop + 1) if alone else [run.start, *inside, run.stop]
        for first, last in itertools.pairwise(ends if count else ()):
            jobs.append(functools.partial(job, query, first, last, alone))
    return jobs


def _setting(query: _Question) -> tuple[HexArena, Rules, Unit]:
    """The arena, the rules and the moving unit of a query on hexes."""
    return query.arena, query.rules, query.attacker


def _movers(runs: Sequence[Run], turns: Turns, scope: Scope) -> Array:
    """A checked row of a mover for each state."""
    unit = runs[0][0].attacker
    _refuse_inches(turns.numbers["move"])
    others = np.hstack([turns.enemies, turns.friends])
    movers = np.empty((len(others), net.OTHERS + others.shape[1]), np.int64)
    movers[:, net.START], movers[:, net.OTHERS :] = turns.at, others
    for column, (name, limits) in enumerate(LIMITS.items(), net.FACING):
        if (given := turns.numbers[name]) is None:
            movers[:, column] = checked_own(name, None, unit)
        else:
            movers[:, column] = whole_numbers(name, given, *limits)
    movers[:, net.FACING] -= 1
    _check_abilities(unit, movers[:, net.JUMP_MP].any(), scope.go_prone or turns.prone.any())

    numbers, units = np.column_stack([turns.at, others]), [*turns.enemy_units, *turns.friend_units]
    ordered = np.sort(numbers, axis=1)
    shared = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != NONE)
    for state in np.flatnonzero(shared.any(axis=1)):
        query = runs[bisect.bisect(runs, state, key=lambda run: run[1].start) - 1][0]
        with located(f"state {state}"):
            own = numbers[state].tolist()
            check_stacking(query.arena, own, [unit, *units], len(turns.enemy_units))
    return movers


def _job_starts(runs: Sequence[Run], movers: Array, top: int) -> list[int]:
    """The states at which to cut a batch into even jobs. Refuses one that memory cannot hold."""
    most = max(len(layout_of(query.arena).positions) for query, _ in runs)
    reach = np.maximum(1.5 * movers[:, net.WALK_MP], movers[:, net.JUMP_MP])
    places = np.minimum(3 * reach * (reach + 1) + 1, most)
    if runs[0][0].attacker.kind == "vtol":
        places *= np.minimum(reach + 1, CEILING)
    size = int(np.minimum(4 * places, top).sum()) * _BYTES_A_MOVE
    memory.require(size, f"a batch of {len(places):,} states", "Lower top, or send fewer")
    return cuts(places, _PLACES_A_JOB)


def _pace(enemy: Enemy, whose: str) -> dict[int, int]:
    """The columns of a mover that an `Enemy` gives, checked."""
    _refuse_inches(enemy.move, whose)
    return {
        column: checked_number(name, value, whose) - (column == net.FACING)
        for column, name in enumerate(LIMITS, net.FACING)
        if (value := getattr(enemy, name)) is not None
    }


def _refuse_inches(move: object, whose: str = "") -> None:
    if move is not None:
        raise ArenaError(f"{whose}move is in inches, for a table. On hexes, give walk and jump")


def _check_abilities(unit: Unit, jumps: object, lies: object) -> None:
    """Raise if the unit is to jump or be prone, and its kind cannot."""
    if jumps and unit.kind == "vtol":
        raise ArenaError("a VTOL cannot jump: leave jump at 0")
    if lies and unit.kind != "mech":
        raise ArenaError(f"only a Mech can be prone, and this unit's kind is {unit.kind!r}")


def _points(arena: HexArena) -> Array:
    """`Movement.points`."""
    column, row, _, level = layout_of(arena).positions.T
    return np.column_stack([column, 2 * row + column % 2, level]).astype(np.float64, order="C")


def _numbering(arena: HexArena, unit: Unit) -> tuple[Callable[[str], int], int]:
    """`Movement.numbering`."""
    return functools.partial(number_of, arena, unit), count_numbers(arena, unit)


HEX_MOVEMENT = Movement(
    on_hexes=True,
    survey=_survey_one,
    plan_surveys=_plan_surveys,
    points=_points,
    numbering=_numbering,
    read_points=lambda what, given, axes: None,
)
