"""From the arguments of `rank_moves` or `rank_batch` to checked states on hexes, to be surveyed."""

from __future__ import annotations

import bisect
import functools
import itertools
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arenalos._base import memory
from arenalos._base.checks import flag
from arenalos._base.derived import derived
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._core.arena import Question
from arenalos._core.moves import (
    ATTACKING,
    DODGING,
    FACED,
    FIGHTER,
    LYING,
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
from arenalos._core.weapons import COMBAT_LIMITS, GUNNERY, checked_weapons, combat_number
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.flight import CEILING
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.matrices import Pairing, own_account
from arenalos._hex.moves.network import in_blocks, network
from arenalos._hex.moves.party import USUAL, Member, Party, member_of, party_of
from arenalos._hex.moves.stage import MANY_STATES
from arenalos._hex.moves.survey import PRONE_MECH, HexStates, survey
from arenalos._hex.moves.units import (
    LIMITS,
    check_abilities,
    check_stacking,
    checked_number,
    checked_own,
    count_numbers,
    number_of,
    numbers_of,
)

_Question = Question[HexArena, Rules, Unit]

_UNKNOWN: tuple[int, ...] = NONE, GUNNERY, 0, 0  # the fighter of which only the position is given
_MECH = HEXES.traits.default_unit
_STRANGER = Enemy(0)
_PACE = {"walk": net.WALK_MP, "jump": net.JUMP_MP, "tons": net.TONS}
_PLACES_A_JOB = 20_000  # a few milliseconds
_PLACES_A_STATE = 100
_NODES_A_STATE = 1000  # about so many are built for a unit alone on a large map
_BYTES_A_MOVE = 300  # its entries, in a job's result and in the whole batch


def _survey_one(turn: Turn, scope: Scope) -> Survey:
    """`Movement.survey`."""
    arena, rules, function, unit, start, enemies, friends, given, prone, weapons = turn
    facing, jump = checked_number("facing", given["facing"]), checked_number("jump", given["jump"])
    walk, tons = checked_own("walk", given["walk"], unit), checked_own("tons", given["tons"], unit)
    _refuse_inches(given["move"])
    check_abilities(unit, jump, prone or scope.go_prone)
    at, arms = [start], None if weapons is None else checked_weapons(weapons)
    members = [member_of(None if unit is _MECH else unit, arms)]
    fighters, count = [facing - 1, combat_number("gunnery", given["gunnery"]), 0, 0], len(enemies)
    for other in (*enemies, *friends):
        if (kind := type(other)) is str or kind is int:
            position, member, fighter = other, USUAL, _UNKNOWN
        else:
            try:
                position, member, fighter = _enemy(other) if kind is Enemy else _other(other)
            except ArenaError as error:
                raise ArenaError(f"{role(len(at), count)}: {error}") from None
        at.append(position)
        members.append(member)
        fighters += fighter
    party = party_of(tuple(members), count)
    row = numbers_of(arena, at, party.units, count)
    row[net.FACING : net.FACING] = facing - 1, walk, jump, tons
    movers, fighting = np.array(row, np.int64, ndmin=2), np.array(fighters, np.int64)
    fighting, paces, stays = fighting.reshape(1, -1, FIGHTER), None, None
    if scope.anticipate:
        paces, stays = _paces(movers, fighting, count, _known_of(enemies, row))
    states = HexStates(arena, rules, None, function, party, movers, fighting, paces, stays, prone)
    return survey(states, scope)


def _other(given: Any) -> tuple[Any, Member, tuple[int, ...]]:
    """The position of an enemy or a friend, and it as a checked member and fighter."""
    at, unit, known = other_unit(given)
    if unit is not None:
        unit = checked_unit(HEXES, "its unit", unit)
    if known is None:
        return at, member_of(unit, None), _UNKNOWN
    facing = NONE if known.facing is None else checked_number("facing", known.facing) - 1
    tons = NONE if known.tons is None else checked_number("tons", known.tons)
    if not (known.walk is known.jump is known.move is None):
        _refuse_inches(known.move)
        for name in "walk", "jump":
            checked_number(name, 0 if (mp := getattr(known, name)) is None else mp)
    if not (known.prone is known.moved is False):
        flag("moved", known.moved)
        if flag("prone", known.prone):
            check_abilities(unit or PRONE_MECH, False, True)
            unit = PRONE_MECH
    attacking = combat_number("gunnery", known.gunnery)
    attacking += combat_number("attacker_modifier", known.attacker_modifier)
    dodging = combat_number("target_modifier", known.target_modifier)
    weapons: Any = known.weapons
    return at, member_of(unit, weapons, tons), (facing, attacking, dodging, int(known.prone))


_enemy = derived()(_other)  # an `Enemy` often serves for the rankings of a whole side


def _known_of(enemies: Sequence[Any], mover: Sequence[int]) -> dict[str, Array]:
    """What `_paces` reads, for the checked enemies of one state."""
    each = [enemy if isinstance(enemy, Enemy) else _STRANGER for enemy in enemies]
    known = {
        name: [mover[column] if (own := getattr(e, name)) is None else own for e in each]
        for name, column in _PACE.items()
    }
    known["attacker_modifier"] = [enemy.attacker_modifier for enemy in each]
    known["moved"] = [enemy.moved for enemy in each]
    return {name: np.array([values], np.int64) for name, values in known.items()}


def _paces(
    movers: Array, fighters: Array, count: int, known: dict[str, Array]
) -> tuple[Array, Array]:
    """`HexStates.paces` and `stays`. Unless its pace is `known`, an enemy moves like the unit."""
    rows, theirs = movers[:, None, : net.OTHERS].repeat(count, axis=1), fighters[:, 1 : 1 + count]
    rows[..., net.START] = movers[:, net.OTHERS :][:, :count]
    rows[..., net.FACING] = theirs[..., FACED]
    for name in _PACE.keys() & known:
        rows[..., _PACE[name]] = known[name]
    moved = known.get("moved", 0) | known.get("attacker_modifier", 0)
    return rows, (moved | theirs[..., DODGING] | theirs[..., LYING]) != 0


def _plan_surveys(runs: Sequence[Run], turns: Turns, scope: Scope) -> list[Callable[[], Survey]]:
    """`Movement.plan_surveys`."""
    movers, party = _movers(runs, turns, scope), _party(runs[0][0].attacker, turns)
    known = {name: _checked_known(name, given) for name, given in turns.known.items()}
    fighters = _fighters(movers, turns, known)
    paces = _paces(movers, fighters, party.enemies, known) if scope.anticipate else (None, None)
    starts = _job_starts(runs, movers, scope.top)
    searches_again = scope.go_prone or scope.longer_paths or turns.prone.any()

    def job(query: _Question, first: int, last: int, alone: bool) -> Survey:
        (arena, rules, unit), prone = _setting(query), turns.prone.item(first)
        own = slice(first, last)
        rows, stays = (None if each is None else each[own] for each in paces)
        states = HexStates(
            arena, rules, query.threads, query.function, party, movers[own], fighters[own], rows,
            stays, prone, first,
        )  # fmt: skip
        if not alone:
            network(arena, unit, rules)  # so that its states do not need a block each
        return survey(states, scope)

    jobs: list[Callable[[], Survey]] = []
    for query, run in runs:
        (arena, rules, unit), count = _setting(query), run.stop - run.start
        apart = in_blocks(arena, unit, rules, _NODES_A_STATE * count)
        if count >= MANY_STATES:  # build now what its jobs share, or each thread would
            if not apart:
                network(arena, unit, rules)
            for enemy, slots in party.alike if scope.sees else ():
                pairing = Pairing(arena, rules, unit, enemy, query.threads, query.function)
                own_account(pairing, coming=count * _PLACES_A_STATE * len(slots))
        alone = bool(apart or searches_again)
        inside = starts[bisect.bisect(starts, run.start) : bisect.bisect_left(starts, run.stop)]
        ends = range(run.start, run.stop + 1) if alone else [run.start, *inside, run.stop]
        for first, last in itertools.pairwise(ends if count else ()):
            jobs.append(functools.partial(job, query, first, last, alone))
    return jobs


def _party(unit: Unit, turns: Turns) -> Party:
    """The party of a batch."""
    members = [member_of(unit, checked_weapons(turns.weapons))]
    for number, own in enumerate(zip(turns.enemy_units, turns.enemy_weapons, strict=True), 1):
        with located(f"enemy {number}"):
            members.append(member_of(own[0], checked_weapons(own[1])))
    members += [member_of(friend, None) for friend in turns.friend_units]
    return party_of(tuple(members), len(turns.enemy_units))


def _checked_known(name: str, given: Array) -> Array:
    """One of `Turns.known`, as checked whole numbers. A facing of 0 is not known."""
    if name == "moved" and given.dtype != np.bool_:
        raise ArenaError(f"enemy_moved must hold true or false, not {reprlib.repr(given.tolist())}")
    if name == "moved":
        return given.astype(np.int64)
    return whole_numbers(
        f"enemy_{name}", given, *(LIMITS | COMBAT_LIMITS | {"facing": (0, 6)})[name]
    )


def _fighters(movers: Array, turns: Turns, known: dict[str, Array]) -> Array:
    """`HexStates.fighters` for a batch."""
    fighters = np.empty((len(movers), 1 + movers.shape[1] - net.OTHERS, FIGHTER), np.int64)
    fighters[:], theirs = _UNKNOWN, fighters[:, 1 : 1 + len(turns.enemy_units)]
    fighters[:, 0, FACED] = movers[:, net.FACING]
    if (gunnery := turns.numbers["gunnery"]) is not None:
        fighters[:, 0, ATTACKING] = whole_numbers("gunnery", gunnery, *COMBAT_LIMITS["gunnery"])
    theirs[..., FACED] = known.get("facing", 0) - 1
    theirs[..., ATTACKING] = known.get("gunnery", GUNNERY) + known.get("attacker_modifier", 0)
    theirs[..., DODGING] = known.get("target_modifier", 0)
    return fighters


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
    check_abilities(unit, movers[:, net.JUMP_MP].any(), scope.go_prone or turns.prone.any())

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


def _refuse_inches(move: object) -> None:
    if move is not None:
        raise ArenaError("move is in inches, for a table. On hexes, give walk and jump")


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
