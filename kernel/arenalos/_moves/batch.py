"""Many game states at once: arrays in, arrays out."""

from __future__ import annotations

import itertools
import math
import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Never,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from arenalos._api.games import game_of
from arenalos._base import memory, pages
from arenalos._base.checks import plain
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.threads import run_blocks
from arenalos._base.toml import located
from arenalos._core.keywords import R, U
from arenalos._core.lineup import unmasked
from arenalos._core.moves import (
    EVERY,
    HEADING,
    MAX_UNITS,
    MODE,
    MOVES,
    NONE,
    PLACE,
    Array,
    Scope,
    Survey,
    Turns,
    whole_numbers,
)
from arenalos._core.positions import checked_indices
from arenalos._core.query import Query, checked_unit
from arenalos._core.weapons import GUNNERY, Weapons
from arenalos._moves.games import hex_flag, movement_of
from arenalos._moves.kernel.score import FEATURE_COUNT
from arenalos._moves.rank import checked_scope, is_selection
from arenalos._moves.results import Batch
from arenalos._moves.scoring import scores_of
from arenalos._moves.values import Weights, checked_weights

if TYPE_CHECKING:
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

Arenas: TypeAlias = "HexArena | Table | Sequence[HexArena | Table]"
Starts: TypeAlias = Sequence[int | str | Sequence[float]] | NDArray[Any] | slice
Rows: TypeAlias = (
    Sequence[Sequence[int | str | Sequence[float]] | NDArray[Any]] | NDArray[Any] | None
)
Ints: TypeAlias = int | Sequence[int] | NDArray[np.integer[Any]]
Flags: TypeAlias = bool | Sequence[bool] | NDArray[np.bool_]
OfEnemies: TypeAlias = int | Sequence[int] | Sequence[Sequence[int]] | NDArray[Any] | None
Inches: TypeAlias = float | Sequence[float] | NDArray[np.number[Any]]

_Run = tuple[Query, slice]  # as `Run`, with all of the query
_Result = TypeVar("_Result")

_STATES_FOR_THREADS = 32  # in a run, on average. Shorter runs are mostly Python, which threads slow
_EMPTY = (
    *(np.empty(0, kind) for kind in ("i8", "i8", "i4", "i4", "f8", "f4")),
    np.empty((0, FEATURE_COUNT), "f4"),
)


class _Keywords(TypedDict, Generic[R, U], total=False):
    enemies: Rows
    friends: Rows
    unit: U | None
    enemy_units: Iterable[U | None] | None
    friend_units: Iterable[U | None] | None
    rules: str | R | RuleFunction | None
    weights: Weights
    anticipate: bool
    top: int | None
    threads: int | None


class _HexKeywords(_Keywords["Rules", "Unit"], total=False):
    facing: Ints
    walk: Ints | None
    jump: Ints
    tons: Ints | None
    prone: Flags
    go_prone: bool
    longer_paths: bool
    weapons: Weapons
    gunnery: Ints
    enemy_weapons: Iterable[Weapons] | None
    enemy_gunnery: OfEnemies
    enemy_facing: OfEnemies
    enemy_attacker_modifier: OfEnemies
    enemy_target_modifier: OfEnemies
    enemy_walk: OfEnemies
    enemy_jump: OfEnemies
    enemy_moved: OfEnemies


@overload
def rank_batch(
    arena: HexArena | Sequence[HexArena], at: Starts, **keywords: Unpack[_HexKeywords]
) -> Batch: ...


@overload
def rank_batch(
    arena: Table | Sequence[Table],
    at: Starts,
    *,
    walk: Inches | None = None,
    move: Inches | None = None,
    **keywords: Unpack[_Keywords[TableRules, Model]],
) -> Batch: ...


@overload
def rank_batch(
    arena: Arenas,
    at: Starts,
    *,
    walk: Ints | None = None,
    **keywords: Unpack[_Keywords[Never, Never]],
) -> Batch: ...


def rank_batch(
    arena: Arenas,
    at: Starts,
    *,
    facing: Ints = 1,
    walk: Inches | None = None,
    jump: Ints = 0,
    enemies: Rows = None,
    move: Inches | None = None,
    friends: Rows = None,
    unit: Unit | Model | None = None,
    enemy_units: Iterable[Unit | Model | None] | None = None,
    tons: Ints | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    weights: Weights = None,
    anticipate: bool = False,
    top: int | None = 1,
    threads: int | None = None,
    friend_units: Iterable[Unit | Model | None] | None = None,
    prone: Flags = False,
    go_prone: bool = False,
    longer_paths: bool = False,
    weapons: Weapons = None,
    gunnery: Ints = GUNNERY,
    enemy_weapons: Iterable[Weapons] | None = None,
    enemy_gunnery: OfEnemies = None,
    enemy_facing: OfEnemies = None,
    enemy_attacker_modifier: OfEnemies = None,
    enemy_target_modifier: OfEnemies = None,
    enemy_walk: OfEnemies = None,
    enemy_jump: OfEnemies = None,
    enemy_moved: OfEnemies = None,
) -> Batch:
    """`rank_moves` for many states, with the same answers.

    Args:
        arena: One for all, or a list with one for each state. Keep those of one game together.
        at: [state]: labels or indices. A slice or a mask gives a state for each that it selects.
            On a table, it and the other units may be any points, with one more axis.
        facing, walk, jump, move, tons, prone, gunnery: Each one value, or one for each state.
        enemies, friends: [state, unit]: labels or indices. -1, or a masked entry, is no unit.
        enemy_units, friend_units: The `Unit` or `Model` for each column of those.
        weapons, enemy_weapons: The unit's, and a list for each column of `enemies`.
        enemy_gunnery, enemy_facing, enemy_attacker_modifier, enemy_target_modifier, enemy_walk,
        enemy_jump, enemy_moved: As in an `Enemy`. Each is one value, one for each column, or
            [state, unit]. A facing of 0 is not known.
        top: How many moves to keep of each state, or None for all.
        threads: The most threads to use. By default one for each core.

    >>> import arenalos
    >>> arena = arenalos.load("factory")
    >>> best = rank_batch(arena, ["0107", "0801"], facing=[3, 5], enemies=[["0801"], ["0107"]])
    >>> alone = arenalos.rank_moves(arena, "0107", facing=3, enemies=["0801"])
    >>> arena.labels[best.positions[0]] == alone[0].label
    True
    """
    numbers = {"facing": facing, "walk": walk, "jump": jump, "tons": tons, "move": move}
    runs, starts = _runs(arena, at, unit, rules, threads)
    turns = _turns(runs, starts, numbers, (enemies, enemy_units), (friends, friend_units), prone)
    known = {
        "gunnery": enemy_gunnery,
        "facing": enemy_facing,
        "attacker_modifier": enemy_attacker_modifier,
        "target_modifier": enemy_target_modifier,
        "walk": enemy_walk,
        "jump": enemy_jump,
        "moved": enemy_moved,
    }
    turns, game = _armed(turns, gunnery, weapons, enemy_weapons, known), runs[0][0].game
    weighing, on_hexes = checked_weights(weights), movement_of(game).on_hexes
    kept = EVERY if top is None else whole_number("top", top, 1, EVERY)
    scope = checked_scope(game, anticipate, go_prone, longer_paths)._replace(top=kept)

    def best(survey: Survey) -> tuple[Array, ...]:
        """The count of each state's moves, and then the other fields of a `Batch`."""
        scored = scores_of(survey, on_hexes, weighing)
        chosen = scored.order(scope.top)
        starts, moves = survey.firsts[:, MOVES], survey.moves.take(chosen, axis=0)
        return (
            np.minimum(starts[1:] - starts[:-1], scope.top),
            survey.positions[moves[:, PLACE]],
            moves[:, HEADING],
            moves[:, MODE],
            survey.costs[chosen],
            scored.scores[chosen],
            scored.features(chosen),
        )

    parts = _each_survey(runs, turns, scope, best)
    counts, *joined = (np.concatenate(column) for column in zip(_EMPTY, *parts, strict=True))
    return Batch(np.concatenate([[0], counts.cumsum()]), *joined)


def legal_moves(
    arena: Arenas,
    at: Starts,
    *,
    facing: Ints = 1,
    walk: Inches | None = None,
    jump: Ints = 0,
    enemies: Rows = None,
    move: Inches | None = None,
    friends: Rows = None,
    unit: Unit | Model | None = None,
    enemy_units: Iterable[Unit | Model | None] | None = None,
    friend_units: Iterable[Unit | Model | None] | None = None,
    tons: Ints | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    prone: Flags = False,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Where each state's unit can end its move: a mask of [state, position, facing - 1].

    The arguments are those of `rank_batch`. On a table the last axis has one entry. If the arenas
    differ in their positions, each state's are its own arena's, and the rest are false. A VTOL's
    is the position under it.

    >>> import arenalos
    >>> arena = arenalos.from_arrays([[0, 0, 0, 0]])
    >>> legal_moves(arena, ["0101"], facing=4, walk=1).any(axis=2).tolist()
    [[True, True, True, False]]
    """
    numbers = {"facing": facing, "walk": walk, "jump": jump, "tons": tons, "move": move}
    runs, starts = _runs(arena, at, unit, rules, threads)
    turns = _turns(runs, starts, numbers, (enemies, enemy_units), (friends, friend_units), prone)
    game = runs[0][0].game
    facings = 6 if movement_of(game).on_hexes else 1
    shape = len(starts), max(game.count(query.arena) for query, _ in runs), facings
    memory.require(math.prod(shape), f"a mask for {len(starts):,} states", "Send fewer")

    def ends(survey: Survey) -> tuple[Array, Array]:
        """The count of each state's moves, and where each falls in its state's flat mask."""
        positions, headings = survey.positions[survey.moves[:, PLACE]], survey.moves[:, HEADING]
        return np.diff(survey.firsts[:, MOVES]), positions * facings + np.maximum(headings - 1, 0)

    mask, done = np.zeros(shape, np.bool_), 0
    for counts, entries in _each_survey(runs, turns, Scope(sees=False), ends):
        states, on_grid = np.arange(done, done + len(counts)).repeat(counts), entries >= 0
        mask.reshape(-1)[(states * shape[1] * facings + entries)[on_grid]] = True
        done += len(counts)
    return mask


def _each_survey(
    runs: list[_Run], turns: Turns, scope: Scope, use: Callable[[Survey], _Result]
) -> list[_Result]:
    """What `use` makes of each job's survey, in order. Threads share the jobs out."""
    query = runs[0][0]
    jobs, results = movement_of(query.game).plan_surveys(runs, turns, scope), dict[int, _Result]()

    def work(n: int) -> None:
        results[n] = use(jobs[n]())

    threads = query.threads if len(turns.at) >= _STATES_FOR_THREADS * len(runs) else 1
    pages.reuse()
    run_blocks(work, range(len(jobs)), threads)
    return [results[n] for n in range(len(jobs))]


def _runs(
    arena: Any, at: Any, unit: object, rules: object, threads: int | None
) -> tuple[list[_Run], Array]:
    """The runs of states that have one arena, and int64 [state]: where each moving unit is."""
    listed = isinstance(arena, list | tuple) or (isinstance(arena, np.ndarray) and arena.ndim == 1)
    arenas = list(arena) if listed else [arena]
    if not arenas:
        raise ArenaError("the list of arenas is empty: give one arena, or one for each state")
    firsts = [0, *(n for n in range(1, len(arenas)) if arenas[n] is not arenas[n - 1])]
    game = game_of(arenas[0])
    for n in firsts:
        if game_of(arenas[n]) is not game:
            raise ArenaError(
                f"arenas 0 and {n} are of different games: a batch cannot mix hexes and tables"
            )
    mover = checked_unit(game, "unit", unit)
    query = Query.checked(game, arenas[0], attacker=mover, threads=threads).under(rules)
    points = movement_of(game).read_points("at", at, 1)
    if is_selection(at) and not listed and points is None:
        at = checked_indices(arena, game.count(arena), "at", at)
    found = _array(at, masked=None) if points is None else points[:, 0]
    if found.ndim != 1:
        raise ArenaError(f"at must hold a position for each state, not {reprlib.repr(at)}")
    if listed and len(arenas) != len(found):
        raise ArenaError(
            f"there are {len(arenas):,} arenas for {len(found):,} states: give one arena, or "
            "one for each state"
        )
    runs: list[_Run] = []
    for first, last in itertools.pairwise([*firsts, len(found)]):
        own = arenas[first]
        shared = own.rules if rules is None or query.function else query.rules
        runs.append((Query(game, own, shared, *query[3:]), slice(first, last)))
    return runs, _indices(runs, "at", found, mover, least=0) if points is None else points


def _turns(
    runs: list[_Run], starts: Array, numbers: dict[str, Any], enemies: Any, friends: Any, prone: Any
) -> Turns:
    """The states as plain arrays. `enemies` and `friends` are pairs of rows and their units."""
    count = len(starts)
    enemy_rows, foes = _others(runs, ("enemies", "enemy_units"), *enemies)
    friend_rows, allies = _others(runs, ("friends", "friend_units"), *friends)
    lying = np.zeros(count, np.bool_) if prone is False else _prone(prone, count)
    hex_flag(runs[0][0].game, "prone", lying.any())
    each = {name: _each(name, value, count) for name, value in numbers.items()}
    each["gunnery"] = _each("gunnery", GUNNERY, count)
    unarmed: tuple[None, list[Any], dict[str, Array]] = None, [None] * len(foes), {}
    return Turns(starts, enemy_rows, friend_rows, foes, allies, each, lying, *unarmed)


def _armed(turns: Turns, gunnery: Any, weapons: Any, theirs: Any, known: dict[str, Any]) -> Turns:
    """The states with the unit's arms, the enemies' weapons and what is `known` of the enemies."""
    (states, count), shaped = turns.enemies.shape[:2], {}
    for name, given in known.items():
        if given is not None:
            found = _array(given, masked=None)
            ragged = found.dtype == object and not found.shape and np.iterable(given)
            if ragged or found.shape not in ((), (count,), (states, count)):
                raise ArenaError(
                    f"enemy_{name} must be one value, one for each of the {count} enemies, or a "
                    f"row of those for each of the {states} states, not {reprlib.repr(given)}"
                )
            flags = found.dtype == object and all(type(each) is bool for each in found.flat)
            shaped[name] = np.broadcast_to(
                found.astype(np.bool_) if flags else found, (states, count)
            )
    return turns._replace(
        numbers=turns.numbers | {"gunnery": _each("gunnery", gunnery, states)},
        weapons=weapons,
        enemy_weapons=_columns("enemy_weapons", "one list of weapons", theirs, count, "enemies"),
        known=shaped,
    )


def _columns(name: str, each: str, given: Any, count: int, whose: str) -> list[Any]:
    """An argument with an entry for each column of the enemies or the friends, as a list."""
    given = [None] * count if given is None else given
    is_list = np.iterable(given) and not isinstance(given, str)
    listed = list(itertools.islice(given, count + 1)) if is_list else None
    if listed is None or len(listed) != count:
        raise ArenaError(f"{name} needs a list of {each} for each of the {count} {whose}")
    return listed


def _array(given: Any, masked: int | None) -> Array:
    """`given` as a plain array, in which each masked entry, at any depth, becomes `masked`.

    A number next to a label stays a number. Ragged lists give an array with no axes.
    """
    if isinstance(given, np.ndarray):
        return plain(given, masked)
    given = unmasked(given, masked)
    try:
        found = np.asarray(given)
        return found if found.dtype.kind in "iuf" else np.asarray(given, object)
    except ValueError:
        return np.empty((), object)


def _others(
    runs: list[_Run], what: tuple[str, str], given: Any, units: Any
) -> tuple[Array, list[Any]]:
    """The enemies or the friends, as `Turns` holds them, and the unit of each column."""
    (name, units_name), game, states = what, runs[0][0].game, runs[-1][1].stop
    given = [] if given is None else given
    points = movement_of(game).read_points(name, given, 2)
    found = _array(given, masked=NONE) if points is None else points[..., 0]
    if found.shape == (0,):
        found = found.reshape(states, 0)
    if found.ndim != 2 or len(found) != states:
        raise ArenaError(
            f"{name} must hold a row for each of the {states} states, all of one length "
            f"(pad with -1), not {reprlib.repr(given)}"
        )
    count = found.shape[1]
    if count > MAX_UNITS:
        raise ArenaError(f"{name} holds more than the limit of {MAX_UNITS:,} units")
    listed = _columns(units_name, "one unit", units, count, name)
    listed = [checked_unit(game, f"each of {units_name}", unit) for unit in listed]
    if points is not None:
        return points, listed
    indices = np.empty(found.shape, np.int64)
    for unit in dict.fromkeys(listed):
        own = [column for column, each in enumerate(listed) if each == unit]
        indices[:, own] = _indices(runs, name, found[:, own], unit, least=NONE)
    return indices, listed


def _indices(runs: list[_Run], what: str, found: Array, unit: Any, least: int) -> Array:
    """Turn an array [state, ...] of labels and indices into checked indices, from `least` up."""
    numbering = movement_of(runs[0][0].game).numbering
    numberings = [numbering(query.arena, unit) for query, _ in runs]
    if found.dtype.kind in "UO":
        found = found.astype(object)
        for (_, states), (index_of, _) in zip(runs, numberings, strict=True):
            with located(what):
                labels = {at for at in found[states].flat if isinstance(at, str)}
                indices = {label: index_of(str(label)) for label in labels}
            flat = [indices[at] if isinstance(at, str) else at for at in found[states].flat]
            found[states] = np.fromiter(flat, object, len(flat)).reshape(found[states].shape)
    counts = [count for _, count in numberings]
    found = whole_numbers(f"an index in {what}", found, least, max(counts) - 1)
    if min(counts) < max(counts):
        ends = np.repeat(counts, [states.stop - states.start for _, states in runs])
        for index in np.argwhere((ends <= found.T).T).tolist():
            name = f"state {index[0]}: an index in {what}"
            whole_number(name, found.item(*index), least, ends.item(index[0]) - 1)
    return found


def _prone(given: Any, states: int) -> Array:
    """bool [state], from one flag or one for each."""
    found = _each("prone", given, states)
    if found is None or not all(isinstance(each, bool) for each in found.tolist()):
        raise ArenaError(f"prone must be true or false for each state, not {reprlib.repr(given)}")
    return found.astype(np.bool_)


def _each(what: str, given: Any, states: int) -> Array | None:
    """[state], from one number or one for each."""
    if given is None:
        return None
    found = _array(given, masked=None)
    if found.shape not in ((), (states,)) or (found.dtype == object and None in found.flat):
        raise ArenaError(
            f"{what} must be one number, or one for each of the {states} states, "
            f"not {reprlib.repr(given)}"
        )
    return np.broadcast_to(found, states)
