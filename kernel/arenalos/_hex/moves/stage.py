"""All that a ranking reads from an arena for one party, found with a single look-up.

Looked up one by one, these values would cost a third of a ranking.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from arenalos._base.derived import derived
from arenalos._core.moves import Array
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model.arena import HexArena
from arenalos._hex.moves.kernel import arrays as net
from arenalos._hex.moves.kernel.arrays import MoveTable
from arenalos._hex.moves.matrices import Account, Pairing, open_account
from arenalos._hex.moves.network import in_blocks, network_for
from arenalos._hex.moves.party import Party
from arenalos._hex.moves.sight import empty_stops
from arenalos._hex.moves.ways import ways_for

MANY_STATES = 32  # enough that what they share is built ahead, and kept


class Stage(NamedTuple):
    """A moving unit's network and ways, and its account with each kind of enemy."""

    table: MoveTable
    ground: tuple[Array, ...]  # these two are as `situate` takes them
    ways: tuple[Array, ...]
    accounts: list[Account]


def stage_for(arena: HexArena, rules: Rules, party: Party, movers: Array, sees: bool) -> Stage:
    """The stage for the first of `movers`. It serves all of its weight, if the network is whole.

    Unless the survey `sees`, it has no ways.
    """
    tons, many = movers.item(0, net.TONS), len(movers) >= MANY_STATES
    whole = _whole_stage(arena, None if rules is arena.rules else rules, party, tons, many, sees)
    return whole or _stage(arena, rules, party, movers[0].tolist(), many, sees)


@derived(most=64)
def _whole_stage(
    arena: HexArena, rules: Rules | None, party: Party, tons: int, many: bool, sees: bool
) -> Stage | None:
    """The stage for any start, or None on a map whose networks are built in blocks.

    Rules are slow to hash, so the arena's own are given as None.
    """
    rules = rules or arena.rules
    if in_blocks(arena, party.units[0], rules):
        return None
    return _stage(arena, rules, party, [0, 0, 0, 0, tons], many, sees)


def _stage(
    arena: HexArena, rules: Rules, party: Party, mover: Sequence[int], many: bool, sees: bool
) -> Stage:
    unit = party.units[0]
    table = network_for(arena, unit, rules, mover)
    ground = table.positions, table.depths, table.about, empty_stops(arena)
    ways = ways_for(arena, unit, rules, mover, party.enemies * sees, many)
    accounts = [open_account(Pairing(arena, rules, unit, enemy, 1)) for enemy, _ in party.alike]
    return Stage(table, ground, ways[:], accounts)
