"""Sight among a few units, against Embree's rays between eyes in the same arena."""

import functools
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import Unit
from bench.measure import checksum, in_turn
from bench.scoreboard import sampled
from bench.test_hexes import rays

GAMES = 256
UNITS = [Unit(), Unit(kind="tracked"), Unit(kind="infantry"), Unit(kind="hover")] * 2


@sampled
@pytest.mark.parametrize("source", ["factory", "town"])
def test_eight_units(scoreboard, request, source):
    source = source if source == "factory" else request.getfixturevalue(source)
    arena, peer = arenalos.load(source), rays(source)
    at = np.random.default_rng(0).integers(len(arena.labels), size=(GAMES, len(UNITS)))
    smoky = [arenalos.events.place_smoke(arena, puff).arena for puff in at[:, 0].tolist()]
    cast, count = peer.casting(peer.sample()[:60])

    def one_by_one():
        for game in at:
            arenalos.sight_among(arena, game, UNITS)

    batch, apart = (
        functools.partial(arenalos.sight_among, each, at, UNITS) for each in (arena, smoky)
    )
    check = checksum(batch().modifier, apart().modifier)
    *times, theirs = in_turn(one_by_one, batch, apart, cast, setup=None, rounds=11)
    rows = [("one game a call", 8), ("256 games", 3), ("256 games, each with its own smoke", None)]
    for (what, most), ours in zip(rows, times, strict=True):
        scoreboard.record(
            f"{Path(source).stem}: 8 units, {what}, in Embree rays a shot",
            ours / (GAMES * len(UNITS) ** 2) / (theirs / count),
            at_most=most,
            check=check,
            note=f"{ours / GAMES * 1e6:.1f} us a game, Embree {theirs / count * 1e9:.0f} ns",
        )


def among_two(arena, origin, to):
    return arenalos.sight_among(arena, [origin, to])


@pytest.mark.parametrize("ask", [arenalos.line_of_sight, among_two])
def test_a_short_shot_on_the_largest_map(scoreboard, ask):
    """Each shot is the first on its arena. A map of 999 x 999 has 3,900 times the hexes."""

    def first_shot(side):
        arena = arenalos.from_arrays(np.random.default_rng(1).integers(0, 2, (side, side)))
        origin = side // 2 * side + side // 2
        return (
            lambda fresh: ask(fresh, origin, origin + 3),
            lambda: arenalos.events.place_smoke(arena, origin + 1).arena,
        )

    works, setups = zip(first_shot(16), first_shot(999), strict=True)
    small, large = in_turn(*works, setup=list(setups), rounds=9, spell=21)
    note = f"{large * 1e6:.0f} us, against {small * 1e6:.0f}"
    what = f"999x999: a first {ask.__name__}, 3 hexes long, to one on 16x16"
    scoreboard.record(what, large / small, at_most=4, note=note)
