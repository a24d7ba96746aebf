"""`playout`: checking its arguments, and sharing out its arenas."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from arenalos._api.rulesfile import OWN, choices, is_file
from arenalos._base import memory
from arenalos._base.checks import flag
from arenalos._base.errors import whole_number
from arenalos._base.files import StrPath
from arenalos._base.threads import Progress
from arenalos._bulk.inputs import Source, checked_loading, find_sources, reusable
from arenalos._bulk.tasks import Workers, source_name
from arenalos._compare.study import all_failed, check_sendable
from arenalos._core.traits import HEX_TRAITS
from arenalos._moves.combatant import Combatant
from arenalos._moves.lengths import MOST_GAMES, TURNS
from arenalos._moves.match import MAX_SEED, MAX_TURNS
from arenalos._playout.forces import Force, checked_forces, for_each_side
from arenalos._playout.measures import SUMS
from arenalos._playout.playing import Counts, Setup, play_arena
from arenalos._playout.result import Playout, Replay
from arenalos._playout.variant import played_variants

if TYPE_CHECKING:
    from arenalos._compare.compare import Variants
    from arenalos._core.positions import HexPosition
    from arenalos._core.rules.hexes import Rules
    from arenalos._hex.model.arena import HexArena
    from arenalos._moves.values import Weights

Side: TypeAlias = StrPath | Force | Combatant | Iterable[Combatant]


def playout(
    arena: StrPath | HexArena | Iterable[StrPath | HexArena],
    forces: StrPath | Sequence[Side] | None = None,
    rules: Variants[Rules] = None,
    *,
    games: int = 1000,
    seed: int = 0,
    weights: Weights | Sequence[Weights] = None,
    anticipate: bool | Sequence[bool] = False,
    starts: Sequence[Sequence[HexPosition]] | None = None,
    turns: int = TURNS,
    interiors: bool = False,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Playout:
    """Play two forces against each other under each variant, and compare each with the first.

    The game is a simple one, on hexes: see docs/playouts.md. A seed gives the same result on any
    number of threads or workers. An arena that fails is listed in the result, and the rest go on.
    If all fail, it raises.

    Args:
        arena: One or many: files, folders of them, built-in names and arenas.
        forces: The two sides, each a list of `variants.Combatant`, a .toml file, or "lance",
            "brawlers" or "snipers". One name or file plays against itself. By default "lance" does.
        rules: As for `compare`, but by default the arena's own rules alone.
        games: How many to play under each variant, on each arena. They come in pairs, with the
            starts exchanged, so an even number is fairest.
        seed: It decides the dice. Game `n` has the same ones under every variant.
        weights: As for `rank_moves`, or a list of two: one for each side. They replace a file's.
        anticipate: As for `rank_moves`, or likewise one for each side.
        starts: For each side, a list with a position for each unit. By default two of the arena's
            `starts`, or else two opposite edges.
        turns: After so many, the side with the greater share of its armour left wins.
        interiors, threads, executor, progress: As for `precompute`.

    >>> played = playout("factory", ["brawlers", "snipers"], ["total-warfare"], games=20)
    >>> own, floorless = played.variants
    >>> floorless.wins + floorless.draws + floorless.losses
    20
    >>> change = floorless.changes["mean_range"]
    >>> change.low < floorless.mean_range - own.mean_range < change.high
    True
    """
    workers, rules = Workers(threads, executor, progress), reusable(rules)
    given = [] if rules is None else choices(rules, [HEX_TRAITS])
    check_sendable(given, executor)
    setup = Setup(
        checked_forces(forces, weights),
        given if len(given) > 1 else [OWN, *given],
        whole_number("games", games, 1, MOST_GAMES),
        whole_number("the seed", seed, 0, MAX_SEED),
        tuple(flag("anticipate", each) for each in for_each_side(anticipate)),
        starts.tolist() if isinstance(starts, np.ndarray) else starts,
        whole_number("turns", turns, 1, MAX_TURNS),
        checked_loading(interiors, None),
    )
    failures: dict[str, str] = {}
    sources = find_sources(arena, failures, [*_files(rules), *_files(forces)])
    size = 3 * 8 * len(SUMS) * setup.games * (len(given) + 1) * len(sources)
    memory.require(size, f"the counts of {setup.games:,} games a variant", "Play fewer")

    results: dict[int, list[list[Counts]]] = {}
    failures |= workers.run(functools.partial(play_arena, setup), sources, results.__setitem__)
    found = {n: each for n in sorted(results) for each in results[n]}
    if not found:
        raise all_failed(failures)
    if len(given) == 1 and all(own.rules == other.rules for own, other in found.values()):
        setup, found = setup._replace(variants=given), {n: each[1:] for n, each in found.items()}
    return _playout(setup, sources, found, failures)


def _files(given: Any) -> list[Any]:
    """The files among some rules or forces. They are no arenas, though they lie in a folder."""
    return [
        each for each in (given if isinstance(given, list | tuple) else [given]) if is_file(each)
    ]


def _playout(
    setup: Setup, sources: list[Source], found: dict[int, list[Counts]], failures: dict[str, str]
) -> Playout:
    """The result, from the counts of each source. Arenas that share a name go by their sources."""
    shared = collections.Counter(each[0].arena for each in found.values())
    called = {
        n: source_name(sources, n) if shared[each[0].arena] > 1 else each[0].arena
        for n, each in found.items()
    }

    def result(name: str, numbers: list[int], arenas: tuple[Playout, ...]) -> Playout:
        counts = [found[n] for n in numbers]
        names = [
            choice.name_among({each[n].name for each in counts})
            for n, choice in enumerate(setup.variants)
        ]
        return Playout(
            arena=name,
            forces=setup.forces,
            games=setup.games,
            seed=setup.seed,
            variants=played_variants(names, counts),
            arenas=arenas,
            failures=dict(sorted(failures.items())) if arenas else {},
            _replay=Replay(setup, [sources[n] for n in numbers]),
        )

    order = sorted(found, key=called.__getitem__)
    arenas = tuple(result(called[n], [n], ()) for n in order)
    return result(f"{len(order):,} arenas" if len(order) > 1 else arenas[0].arena, order, arenas)
