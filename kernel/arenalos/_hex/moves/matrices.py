"""When a ranking reads its shots from whole matrices, which the arena then keeps.

Tracing only the shots asked for is cheap at first, and a matrix is cheap ever after. So shots are
traced and counted until they have cost as much as the matrices would, which never pays much over
twice the least. An arena that was loaded, and did not come of an event, is likely to last: it gets
its matrices on the second call.

A game whose smoke drifts has a new arena every turn, and none would earn a matrix. So the count is
also kept for all the arenas of one structure together. They earn a *baseline*: the matrices of one
of them without its smoke. A shot depends only on the hexes of its line, so the others trace again
only the lines that touch smoke, or a hex whose terrain differs from the baseline's.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arenalos._base.derived import derived
from arenalos._core.function import FunctionSight
from arenalos._core.moves import Array, whole_matrix
from arenalos._core.query import Query
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, changed, in_play, layout_of, plan_of
from arenalos._hex.model.layout import Terrain
from arenalos._hex.model.plan import Plan
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.moves.kernel.leans import Lens
from arenalos._hex.moves.network import depths
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.kernel.arrays import INSIDE
from arenalos._hex.sight.numbers import body_of

MOST_POSITIONS = 8192  # for a whole matrix, of 64 MiB
MOST_BYTES = 256 << 20  # of an arena's own matrices, and again of a structure's baselines
_CELLS_A_SHOT = 32  # so many cells of a whole matrix cost about as much as one shot traced alone
_MOST_PAIRINGS = 1024
_ORIGIN = np.zeros(2, np.int32)


class Pairing(NamedTuple):
    """A moving unit and one kind of enemy, on an arena and under some rules."""

    arena: HexArena
    rules: Rules
    unit: Unit
    enemy: Unit
    threads: int
    function: FunctionSight | None = None  # as in a `Query`

    @property
    def flies(self) -> bool:
        """Whether either is a VTOL. No matrix holds the air."""
        return "vtol" in (self.unit.kind, self.enemy.kind)

    def query(self, attacker: Unit, target: Unit) -> Query:
        """The query for shots one way."""
        return Query(
            HEXES, self.arena, self.rules, attacker, target, self.threads, None, self.function
        )

    def lens(self, *places: Array) -> tuple[Any, ...]:
        """A `Lens` for the shots among some arrays of places: by default, among any."""
        arena, compiled = self.arena, compiled_for(self.arena, self.rules, *places)
        sight = compiled.ready_for(INSIDE * plan_of(arena).interiors).as_tuples
        west, north = compiled.shifted(_ORIGIN).tolist()
        bodies = body_of(self.unit)[:], body_of(self.enemy)[:]
        return Lens(sight, bodies, layout_of(arena).positions, depths(arena), (-west, -north))[:]


class Matrices(NamedTuple):
    """A pairing's whole matrices, and the state in which they were traced."""

    arrays: tuple[Array, ...]  # a `WholeMatrix` for each way, as `gather` takes them
    plan: Plan
    terrain: Terrain  # as laid out
    lens: tuple[Any, ...]  # for the leans of their shots
    rides: dict[int, Array]  # by an empty stop, the answers from there: see `sight.py`

    @property
    def incoming(self) -> Array:
        """The cells of the enemy's shots at the unit."""
        return self.arrays[2]

    def changed_hexes(self, terrain: Terrain) -> Array:
        """int32 [hex, column or row]: where another state's terrain differs."""
        differs = np.zeros(terrain.level.shape, np.bool_)
        for then, now in zip(self.terrain, terrain, strict=True):
            if now is not then:
                differs |= now != then
        return np.array(differs.nonzero(), np.int32).T.copy()


class Account:
    """The shots that a pairing has traced one by one, and the matrices that those have earned.

    Threads share it without a lock. A race may lose part of the count, which only puts the matrices
    off, or build them twice, which gives the same answers. They are set in one assignment.
    """

    __slots__ = ("matrices", "room", "traced")

    def __init__(self) -> None:
        self.traced = 0
        self.room = 0  # the bytes set aside for the matrices
        self.matrices: Matrices | None = None


class _Accounts(dict[tuple[Rules, Unit, Unit], Account]):
    """The accounts of one arena or structure. Racing threads that open one all get the same.

    The first to earn matrices get the room, for good: dropping some for others could rebuild them
    in turn on every call.
    """

    def of(self, pairing: Pairing) -> Account:
        key = pairing.rules, pairing.unit, pairing.enemy
        if (found := self.get(key)) is not None:
            return found
        return self.setdefault(key, Account()) if len(self) < _MOST_PAIRINGS else Account()

    def admit(self, account: Account, pairing: Pairing) -> bool:
        """Take room for a pairing's matrices, if there is any. A race may let in one too many."""
        size = _cells(pairing)
        if size and size + sum(each.room for each in list(self.values())) <= MOST_BYTES:
            account.room = size
        return account.room > 0


@derived()
def _own_accounts(arena: HexArena) -> _Accounts:
    return _Accounts()


@derived(STRUCTURE)
def _shared_accounts(arena: HexArena) -> _Accounts:
    return _Accounts()


def own_account(pairing: Pairing, coming: int = 0) -> Account:
    """The account in the pairing's arena, with the matrices that it has earned.

    The shots that are `coming` count as traced. Nothing is kept for a user's function.
    """
    if pairing.function is not None:
        return Account()
    accounts = _own_accounts(pairing.arena)
    account = accounts.of(pairing)
    if account.matrices is None and (account.traced or coming):
        lasts = account.traced and not in_play(pairing.arena)
        if (lasts or _pays(pairing, account.traced + coming)) and accounts.admit(account, pairing):
            account.matrices = _trace(pairing)
    return account


def open_account(pairing: Pairing) -> Account:
    """The account in the pairing's arena as it stands, without building what it has earned."""
    return _own_accounts(pairing.arena).of(pairing)


def shared_account(pairing: Pairing) -> Account:
    """The account in all the arenas of one structure, with the baseline that it has earned."""
    arena, accounts = pairing.arena, _shared_accounts(pairing.arena)
    account = accounts.of(pairing)
    if (
        account.matrices is None
        and _pays(pairing, account.traced)
        and accounts.admit(account, pairing)
    ):
        clear = changed(arena, plan_of(arena)._replace(smoke=frozenset(), fires=frozenset()))
        account.matrices = _trace(pairing._replace(arena=clear))
    return account


def matrices_now(pairing: Pairing) -> Matrices | None:
    """The pairing's matrices, for work that will surely earn them, if it has room for any."""
    if pairing.function is not None:
        return _trace(pairing)
    return own_account(pairing, coming=_cells(pairing)).matrices


def _cells(pairing: Pairing) -> int:
    """The size of a pairing's matrices, or 0 if it can have none."""
    count = len(layout_of(pairing.arena).positions)
    if count > MOST_POSITIONS or pairing.flies:
        return 0
    return count**2 * (1 if pairing.unit == pairing.enemy else 2)


def _pays(pairing: Pairing, traced: int) -> bool:
    return traced * _CELLS_A_SHOT >= _cells(pairing)


def _trace(pairing: Pairing) -> Matrices:
    unit, enemy = pairing.unit, pairing.enemy
    out = whole_matrix(pairing.query(unit, enemy))
    back = out if unit == enemy else whole_matrix(pairing.query(enemy, unit))
    plan, terrain = plan_of(pairing.arena), layout_of(pairing.arena).terrain
    return Matrices((*out, *back), plan, terrain, pairing.lens(), {})
