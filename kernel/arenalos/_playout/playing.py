"""Playing the games of one arena, in blocks on threads, and counting what happens in each."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._api.games import checked_query
from arenalos._api.rulesfile import Choice, resolved
from arenalos._base.threads import Progress, run_blocks
from arenalos._bulk.inputs import Source, load_source
from arenalos._compare.games import storey_levels
from arenalos._core.blocks import part_of
from arenalos._core.matrix.matrix import provenance_of
from arenalos._core.query import Query
from arenalos._core.rules.custom import CustomRules
from arenalos._core.rules.either import AnyRules
from arenalos._moves.match import Games, Match
from arenalos._playout.forces import Force
from arenalos._playout.games import require_hexes
from arenalos._playout.measures import SUMS

if TYPE_CHECKING:
    from arenalos._hex.model.arena import HexArena

_BLOCK = 32  # games in one call of the kernel: about a tenth of a second


class Setup(NamedTuple):
    """All that decides a playout's games, but for the arena."""

    forces: tuple[Force, Force]
    variants: list[Choice]
    games: int
    seed: int
    anticipate: tuple[bool, ...]
    starts: Any
    turns: int
    loading: dict[str, Any]

    def arena(self, source: Source) -> HexArena:
        return require_hexes(load_source(source, self.loading)[0])

    def match(self, query: Query) -> Match:
        units, weights = [one.units for one in self.forces], [one.weights for one in self.forces]
        return Match(query, units, weights, self.anticipate, self.starts, self.turns)


class Counts(NamedTuple):
    """What happened under one variant on one arena.

    Attributes:
        sums: [game, each of `SUMS`].
        fired_from, fell_at: The shots fired from each label, and the units destroyed there.
    """

    arena: str
    name: str
    rules: AnyRules | CustomRules
    sums: NDArray[np.float64]
    fired_from: dict[str, int]
    fell_at: dict[str, int]


def play_arena(
    setup: Setup, source: Source, threads: int, progress: Progress | None
) -> Iterator[list[Counts]]:
    """The task for one arena. It yields the counts of all the variants, or nothing."""
    arena = setup.arena(source)
    query, named = checked_query(arena, threads=threads), resolved(arena, setup.variants)
    found: list[Counts] = []
    for n, (name, rules) in enumerate(named):
        part = part_of(progress, 1000 * n, 1000 * (n + 1), 1000 * len(named))
        if n and rules == named[0][1]:  # as a single variant may be the arena's own
            found.append(found[0]._replace(name=name))
        else:
            found.append(_play(setup, name, query.under(rules), part))
    yield found


def _play(setup: Setup, name: str, query: Query, progress: Progress | None) -> Counts:
    match, labels, lock = setup.match(query), query.arena.labels, threading.Lock()
    storeys, sums = storey_levels(query.arena), np.zeros((setup.games, len(SUMS)))
    fired, fell = np.zeros((2, len(labels)), np.int64)

    def play(first: int) -> None:
        games = match.play(setup.seed, first, min(_BLOCK, setup.games - first))
        shots, count = games.shots, len(games.results)
        of_shots = {
            "shots": None,
            "hexes": shots["range"],
            "woods": _through_woods(query, match, games),
            "cover": shots["cover"] != 0,
            "storeys": storeys[shots["origin"]] != storeys[shots["to"]],
        }
        number = shots["game"] - first
        found = {key: np.bincount(number, each, count) for key, each in of_shots.items()}
        found |= {"games": np.ones(count), "wins": games.results, "turns": games.turns}
        sums[first : first + count] = np.column_stack([found[key] for key in SUMS])
        with lock:
            fired[:] += np.bincount(shots["origin"], minlength=len(labels))
            fell[:] += np.bincount(games.falls["position"], minlength=len(labels))

    run_blocks(play, range(0, setup.games, _BLOCK), query.threads, progress)
    places = ({labels[n]: each.item(n) for n in np.flatnonzero(each)} for each in (fired, fell))
    return Counts(query.arena.name, name, query.variant, sums, *places)


def _through_woods(query: Query, match: Match, games: Games) -> NDArray[np.bool_]:
    """Whether woods or smoke hinder each shot. What a function adds to a modifier is no woods."""
    shots = games.shots
    through: NDArray[np.bool_] = shots["hindrance"] > 0
    if query.function is not None:
        kinds = list(dict.fromkeys(each.unit for each in match.units))
        kind_of = np.array([kinds.index(each.unit) for each in match.units])
        pairings = kind_of[shots["unit"]] * len(kinds) + kind_of[shots["target"]]
        for pairing in np.unique(pairings).tolist():
            attacker, target = (kinds[n] for n in divmod(pairing, len(kinds)))
            apart = provenance_of(query.function.whole(query.arena, attacker, target)).hindrance
            if apart is not None:
                own = pairings == pairing
                through[own] = apart[shots["origin"][own], shots["to"][own]] > 0
    return through
