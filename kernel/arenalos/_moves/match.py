"""Games between two forces on a hex arena, each unit taking its best move by its side's weights.

Each turn has a roll for initiative. The loser moves a unit first, and the sides alternate, each in
the order of its list. Then all fire at once. A game ends when a side is destroyed, or after so many
turns, when the side with the greater share of its armour left wins.
"""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.matrix.cell import COUNT_SHIFT
from arenalos._core.moves import Array
from arenalos._core.query import Query
from arenalos._core.rules.hexes import KINDS, Rules
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.moves.graph import require_hexes
from arenalos._hex.moves.kernel import fire
from arenalos._hex.moves.matrices import Pairing, matrices_now
from arenalos._hex.moves.network import network
from arenalos._hex.moves.party import member_of, party_of, weapon_rows
from arenalos._hex.moves.sight import empty_stops, refuse_flight
from arenalos._hex.moves.units import places_of, position_label
from arenalos._hex.moves.ways import whole_ways
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.kernel.exact.resolve import trace_pairs
from arenalos._hex.sight.numbers import body_of
from arenalos._jit.shelf import Shelf
from arenalos._moves.combatant import Combatant
from arenalos._moves.kernel import game
from arenalos._moves.lengths import TURNS
from arenalos._moves.scoring import REPLIES
from arenalos._moves.starts import Entrant, Starts
from arenalos._moves.values import DEFAULT_WEIGHTS, Weights, checked_weights

MAX_TURNS, MAX_SIDE = 1000, 100
MAX_SEED = (1 << 63) - 1

_ROWS_A_CALL = 1 << 17  # of room for records, which bounds the memory of a call and its length
_GAME, _PAIR = range(2)  # whose dice they are


class Games(NamedTuple):
    """Some games, and all that happened in them.

    The last four are structured arrays, in the order of play. Their `game` is its number, a `turn`
    counts from 1, and a `unit` or `target` is an index into `Match.units`. A `position`, `origin`
    or `to` is an index into the arena's labels.

    Attributes:
        results: For the first side: 1, 0.5 or 0.
        turns: How many each game took.
        armour: [game, unit]: what is left.
        starts: `game`, `unit`, `position`, `facing` and `altitude`.
        moves: `game.MOVE_FIELDS`, and `altitude`.
        shots: A row for each weapon fired: `game.SHOT_FIELDS`; the `hindrance` of the woods and
            smoke between; and the `damage`, which is 0 for a miss.
        falls: `game.FALL_FIELDS`, and `altitude`.
    """

    results: Array
    turns: Array
    armour: Array
    starts: Array
    moves: Array
    shots: Array
    falls: Array


class Match:
    """Two forces on an arena, made ready to play any number of games, from any threads.

    Args:
        query: The arena and the rules. Its units are not read.
        forces: Two lists of `Combatant`.
        weights, anticipate: Each side's, as `rank_moves` takes them.
        starts: For each side a list of positions. By default two of the arena's `starts`, or else
            the north and the south edge.

    Attributes:
        units: The first side's combatants, and then the second's.
        sides: The side of each, 0 or 1.
    """

    def __init__(
        self,
        query: Query,
        forces: Any,
        weights: Sequence[Weights] = (None, None),
        anticipate: Sequence[bool] = (False, False),
        starts: Any = None,
        turns: int = TURNS,
    ) -> None:
        require_hexes("a played game", query.arena)
        arena, rules = cast(HexArena, query.arena), cast(Rules, query.rules)
        self._arena, self._rules, lists = arena, rules, _checked_forces(forces)
        self._turns = whole_number("turns", turns, 1, MAX_TURNS)
        self.units: list[Any] = [*lists[0], *lists[1]]
        self.sides: Array = np.repeat([0, 1], list(map(len, lists)))
        weighing = np.array([*map(checked_weights, weights), DEFAULT_WEIGHTS])
        replies = np.array([REPLIES * flag("anticipate", each) for each in anticipate], np.int64)

        self._shapes = shapes = list(dict.fromkeys(each.unit for each in self.units))
        pairs = itertools.product(shapes, repeat=2)
        pairings = [Pairing(arena, rules, a, b, query.threads, query.function) for a, b in pairs]
        for pairing in pairings:
            refuse_flight(pairing)
        entrants = [
            Entrant(each.unit, each.tons, side, rank)
            for side, force in enumerate(lists)
            for rank, each in enumerate(force)
        ]
        self._starts = Starts(arena, rules, entrants, starts)
        self._matrices = [matrices_now(pairing) for pairing in pairings]
        none = (np.empty((0, 0), np.uint8),) * 4
        self._shelves = (  # the kernel's pointers are good only while these live
            Shelf([network(arena, each.unit, rules) for each in self.units]),
            Shelf([whole_ways(arena, each.unit, rules, each.tons, True) for each in self.units]),
            Shelf([none if each is None else each.arrays for each in self._matrices]),
        )
        networks, ways, matrices = (shelf.for_kernel for shelf in self._shelves)
        units, weapons, damage = self._as_arrays()
        self._forces = game.Forces(
            units, weapons, damage, weighing, replies, networks, ways,
            (_like_matrices(), matrices[1]), len(shapes), query.function is None,
            pairings[0].lens(), empty_stops(arena),
        )  # fmt: skip

    def label(self, position: int, altitude: int = 0) -> str:
        """The label for a position in a record."""
        count = len(layout_of(self._arena).positions)
        return position_label(self._arena, int(position) + int(altitude) * count)

    def play(self, seed: int, first: int, count: int) -> Games:
        """Play `count` games from number `first` on.

        A game's dice depend only on the seed and its number. Games 2n and 2n + 1 are a pair, with
        the starts exchanged.
        """
        seed, first = (
            whole_number("seed", seed, 0, MAX_SEED),
            whole_number("first", first, 0, 1 << 30),
        )
        last = first + whole_number("the count of games", count, 1, 1 << 30)
        step = max(_ROWS_A_CALL // (self._turns * (len(self.units) + len(self._forces.weapons))), 1)
        parts = [self._play(seed, range(n, min(n + step, last))) for n in range(first, last, step)]
        return Games(*map(np.concatenate, zip(*parts, strict=True)))

    def dice(self, seed: int, number: int) -> tuple[Array, Array]:
        """A game's dice: the side that moves first in each turn, and each [turn, weapon]'s roll.

        A weapon has a roll in every turn, fired or not, so that one shot more changes no other.
        """
        dice = np.random.default_rng([seed, number, _GAME])
        rolls = dice.integers(0, 36, (self._turns, 1 + len(self._forces.weapons)))
        return rolls[:, 0] & 1, rolls[:, 1:] // 6 + rolls[:, 1:] % 6 + 2

    def _play(self, seed: int, numbers: range) -> Games:
        pairs = (np.random.default_rng([seed, number // 2, _PAIR]) for number in numbers)
        starts = self._starts.of_games(pairs, [number % 2 == 1 for number in numbers])
        dice = [self.dice(seed, number) for number in numbers]
        first_movers, rolls = map(np.array, zip(*dice, strict=True))
        whole = np.array([each.armour for each in self.units], np.float64)
        armour, turns = np.tile(whole, (len(numbers), 1)), len(numbers) * self._turns
        fields = game.MOVE_FIELDS, game.SHOT_FIELDS, game.FALL_FIELDS
        rooms = turns * len(whole), turns * len(self._forces.weapons), armour.size
        records = [np.empty((n, len(own)), np.int64) for n, own in zip(rooms, fields, strict=True)]
        counts = game.play(self._forces, starts, first_movers, rolls, (armour, *records))
        moves, shots, falls = (
            dict(zip(own, record[:count].T, strict=True))
            for own, record, count in zip(fields, records, counts, strict=True)
        )
        shots |= {"hindrance": self._hindrance(shots), "damage": self._damage(shots)}
        games, units = np.indices(armour.shape).reshape(2, -1)
        at, facing = starts.reshape(-1, 2).T
        placed = {"game": games, "unit": units, "position": at, "facing": facing + 1}

        armour, lengths = armour.clip(0), np.zeros(len(numbers), np.int64)
        np.maximum.at(lengths, moves["game"], moves["turn"])
        ours, theirs = (
            armour[:, own].sum(axis=1) / whole[own].sum()
            for own in (self.sides == 0, self.sides == 1)
        )
        tables = (self._table(each, numbers.start) for each in (placed, moves, shots, falls))
        return Games((np.sign((ours - theirs).round(9)) + 1) / 2, lengths, armour, *tables)

    def _table(self, columns: dict[str, Array], first: int) -> Array:
        """A record as a structured array, with its games numbered and its numbers as positions."""
        count, columns = len(layout_of(self._arena).positions), dict(columns)
        if "position" in columns:
            columns["altitude"] = columns["position"] // count
        for name in columns.keys() & {"position", "origin", "to"}:
            columns[name] = columns[name] % count
        columns["game"] = columns["game"] + first
        kinds = {"damage": np.float64, "cover": np.bool_}
        table = np.empty(len(columns["game"]), [(n, kinds.get(n, np.int32)) for n in columns])
        for name, column in columns.items():
            table[name] = column
        return table

    def _damage(self, shots: dict[str, Array]) -> Array:
        weapons = self._forces.units[shots["unit"], game.FIRST_WEAPON] + shots["weapon"]
        damage = self._forces.weapons[weapons, fire.DAMAGE] * fire.side_factor(shots["side"])
        return np.asarray(damage * (shots["roll"] >= shots["needs"]))

    def _hindrance(self, shots: dict[str, Array]) -> Array:
        """The count in the cell of each shot. A ranking keeps only the whole modifier."""
        shapes, found = self._forces.units[:, game.SHAPE], np.zeros(len(shots["unit"]), np.int64)
        pairings = shapes[shots["unit"]] * len(self._shapes) + shapes[shots["target"]]
        for pairing in np.unique(pairings).tolist():
            own = pairings == pairing
            ends = shots["origin"][own], shots["to"][own]
            if matrices := self._matrices[pairing]:
                cells = matrices.arrays[0][ends]
            else:
                compiled = compiled_for(self._arena, self._rules).with_buildings
                ones, others = (
                    compiled.stand(places_of(self._arena, numbers), self._shapes[shape]).table
                    for numbers, shape in zip(ends, divmod(pairing, len(self._shapes)), strict=True)
                )
                pairs = np.arange(len(ones), dtype=np.int32).repeat(2).reshape(-1, 2)
                cells = trace_pairs(compiled.as_tuples, ones, others, pairs)[:, 0]
            found[own] = cells >> COUNT_SHIFT
        return found

    def _as_arrays(self) -> tuple[Array, Array, Array]:
        """The `units`, `weapons` and `damage` of `Forces`."""
        members = tuple(member_of(each.unit, each.weapons, each.tons) for each in self.units)
        party = party_of(members, len(members) - 1)
        ends = [0, *itertools.accumulate(len(each.weapons) for each in self.units)]
        rows = [
            (
                KINDS.index(each.unit.kind), each.unit.height, each.tons, *party.arms[n],
                *body_of(each.unit), self.sides[n], each.walk, each.jump, each.gunnery,
                self._shapes.index(each.unit), ends[n], ends[n + 1],
            )
            for n, each in enumerate(self.units)
        ]  # fmt: skip
        weapons = weapon_rows(tuple(weapon for each in self.units for weapon in each.weapons))
        return np.array(rows, np.int64), weapons, party.damage


def _like_matrices() -> tuple[Array, ...]:
    """Arrays of the types of `Matrices.arrays`, whose cells are read-only."""
    cells, modifiers = np.empty((0, 0), np.uint8), np.empty((0, 2), np.uint8)
    cells.setflags(write=False)
    return cells, modifiers, cells, modifiers


def _checked_forces(forces: Any) -> list[list[Any]]:
    lists: Any = list | tuple
    if not (
        isinstance(forces, lists) and len(forces) == 2 and all(isinstance(f, lists) for f in forces)
    ):
        raise ArenaError(f"forces must be two lists of Combatant, not {reprlib.repr(forces)}")
    for side, force in enumerate(forces, 1):
        if not 1 <= len(force) <= MAX_SIDE:
            raise ArenaError(
                f"side {side} must have from 1 to {MAX_SIDE} units, not {len(force):,}"
            )
        for number, unit in enumerate(force, 1):
            if not isinstance(unit, Combatant):
                raise ArenaError(
                    f"unit {number} of side {side} must be a Combatant, not {reprlib.repr(unit)}"
                )
    return [list(force) for force in forces]
