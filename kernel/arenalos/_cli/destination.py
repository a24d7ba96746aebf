"""`arenalos moves --to`: whether a unit can get to one place, how, or else why not."""

from __future__ import annotations

import bisect
import dataclasses
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import arenalos
from arenalos._cli import options
from arenalos._cli.games import SYNTAX, destination

if TYPE_CHECKING:
    from arenalos._moves.results import Move

_FARTHEST = 32  # MP or inches: how far to look for a way that the unit cannot afford


def print_way(arena: Any, at: str, to: str, asked: Mapping[str, Any], as_json: bool) -> None:
    """Print the cheapest move of each mode from `at` to `to`. `asked` is for `rank_moves`."""
    with options.long_work():
        trip = _Trip(arena, at, to, asked)
        ways = trip.ways()
        reason = None if ways else " ".join(trip.reasons())
    if as_json:
        moves = [
            dataclasses.asdict(move)
            | {"path": move.path, "orders": move.orders, "lifts": dict(move.lifts), "hazard": risk}
            for move, risk in ways
        ]
        options.print_json(
            {"to": trip.end.label, "reached": bool(ways), "moves": moves, "reason": reason}
        )
        return
    click.echo(f"{trip.end.label} {'can' if ways else 'cannot'} be reached. {reason or ''}".strip())
    for move, risk in ways:
        notes = [f"facing {move.facing}"] * bool(move.facing) + ["meets a hazard"] * risk
        click.echo(", ".join([f"{move.mode}: {trip.spelled(move.cost)}", *notes]))
        click.echo(f"  path: {' '.join(move.path)}")
        if move.orders:
            click.echo(f"  orders: {', '.join(move.orders)}")


class _Trip:
    """One unit and one place. To find what stops the unit, it asks again with that taken away."""

    def __init__(self, arena: Any, at: str, to: str, asked: Mapping[str, Any]) -> None:
        self._arena, self._at = arena, at
        self._asked = {**asked, "anticipate": False, "longer_paths": False}
        self.end = destination(arena, to, asked["unit"], asked["rules"], asked["tons"])

    def spelled(self, cost: float) -> str:
        """A cost, with its unit."""
        return f"{round(cost, 2):g} {SYNTAX[self._arena.grid].move_unit}"

    def ways(self, **changes: Any) -> list[tuple[Move, bool]]:
        """The cheapest move of each mode that ends there, cheapest first, and if it is a hazard."""
        moves = arenalos.rank_moves(self._arena, self._at, **self._asked | changes)
        altitude, index = divmod(self.end.number, len(self._arena.coordinates))
        moves = moves[(moves.positions == index) & (moves.altitudes == altitude)]
        moves = moves[np.lexsort([moves.facings, moves.hazards, moves.modes, moves.costs])]
        firsts = np.sort(np.unique(moves.modes, return_index=True)[1]).tolist()
        return [(moves[n], bool(moves.hazards[n])) for n in firsts]

    def reasons(self) -> Iterator[str]:
        """Why no move ends there, in sentences."""
        if self.end.obstacle:
            yield f"{self.end.obstacle[0].upper()}{self.end.obstacle[1:]}."
            return
        for others, who in (["enemies"], "An enemy"), (["enemies", "friends"], "A friend"):
            if self._asked[others[-1]] and self.ways(**dict.fromkeys(others, ())):
                yield f"{who} stands there, or in the way."
                return
        if self.end.on_hexes and self.ways(tons=0):
            yield "The unit is too heavy for a deck, floor, roof or lift on the way."
        yield self._on_the_ground()
        if self._asked["jump"]:
            yield self._by_a_jump()

    def _on_the_ground(self) -> str:
        farthest = max(_FARTHEST, self._asked["walk"] or 0)
        for walk in (farthest // 4, farthest // 2, farthest):
            if ways := self.ways(walk=walk, move=None, jump=0):
                if ways[0][0].mode == "run":  # A longer walk may be cheaper, by stepping back.
                    ways = self.ways(walk=int(ways[0][0].cost), jump=0)
                move = ways[0][0]
                text = f"The cheapest way costs {self.spelled(move.cost)}, more than it has"
                if self.end.on_hexes and not self._runs(move):
                    text += " for a walk, and that way cannot be run"
                return f"{text}: {' '.join(move.path)}."
        text = f"No single move of up to {self.spelled(farthest)} ends there"
        return text + ("." if self.end.on_hexes else ": it is out of reach, or has no room.")

    def _runs(self, move: Move) -> bool:
        """Whether a unit that lacks one MP to walk a move could run it."""
        cost = int(move.cost)
        return any(way.cost <= cost for way, _ in self.ways(walk=cost - 1, jump=0))

    def _by_a_jump(self) -> str:
        def lands(jump: int) -> bool:
            return any(move.mode == "jump" for move, _ in self.ways(walk=0, jump=jump))

        more = range(self._asked["jump"] + 1, _FARTHEST + 1)
        if (found := bisect.bisect_left(more, True, key=lands)) < len(more):
            return f"A jump needs {self.spelled(more[found])}."
        return "No jump lands there from where it stands."
