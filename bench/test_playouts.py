"""Whole games, against the rankings that they are made of."""

from dataclasses import astuple

import numpy as np
import pytest

import arenalos
from arenalos._api.games import checked_query
from arenalos._moves.match import Match
from arenalos.moves import rank_batch
from arenalos.variants import Combatant
from bench.measure import checksum, in_turn

GAMES = 1000
MECH = Combatant(walk=4, tons=70, armour=130, weapons=["ppc", "ppc"])
FORCES = [[MECH] * 4] * 2


def states_of(arena):
    """The state before each move of the games, as the keywords of `rank_batch`."""
    match = Match(checked_query(arena), FORCES)
    games, rows = match.play(0, 0, GAMES), []
    for game in range(GAMES):
        starts, moves, falls = (
            each[slice(*each["game"].searchsorted([game, game + 1]))]
            for each in (games.starts, games.moves, games.falls)
        )
        units = np.zeros((4, 8), np.int64)  # position, facing, and the two modifiers
        units[:2], turn = [starts["position"], starts["facing"]], 0
        for move in moves:
            if move["turn"] != turn:
                units[0, falls["unit"][falls["turn"] == turn]], units[2:] = -1, 0
                turn = move["turn"]
            unit = move["unit"]
            friends = [n for n in range(8) if n != unit and match.sides[n] == match.sides[unit]]
            rows.append(
                units[:, [unit, *friends, *np.flatnonzero(match.sides != match.sides[unit])]]
            )
            names = "position", "facing", "attacker_modifier", "target_modifier"
            units[:, unit] = [move[name] for name in names]
    at, facing, attacking, dodging = np.array(rows).transpose(1, 0, 2)
    return {
        "at": at[:, 0], "facing": facing[:, 0], "friends": at[:, 1:4], "enemies": at[:, 4:],
        "enemy_facing": facing[:, 4:], "enemy_attacker_modifier": attacking[:, 4:],
        "enemy_target_modifier": dodging[:, 4:], "enemy_weapons": [MECH.weapons] * 4,
        "walk": MECH.walk, "tons": MECH.tons, "weapons": MECH.weapons,
    }  # fmt: skip


@pytest.mark.parametrize("source", ["factory", "small_board"])
def test_a_game_costs_little_more_than_its_rankings(scoreboard, request, source):
    arena = arenalos.load(source if source == "factory" else request.getfixturevalue(source))
    states = states_of(arena)

    def play():
        return arenalos.playout(arena, FORCES, games=GAMES, threads=1).variants[0]

    def rank():
        return rank_batch(arena, threads=1, **states)

    found, _ = play(), rank()
    played, ranked = in_turn(play, rank, setup=None, rounds=3)
    moves = len(states["at"]) / GAMES
    scoreboard.record(
        f"{arena.name}: a playout, against its own rankings in rank_batch",
        played / ranked,
        at_most=1.5,
        check=checksum([found.win_rate, found.mean_range]),
        note=f"{moves:.0f} moves a game, ranked in {ranked / GAMES / moves * 1e6:.0f} us each",
    )
    what = f"{arena.name}: {GAMES:,} games of 4 against 4, on one thread"
    scoreboard.record(what, played, "s", at_most=6, aim=3)


def test_intervals_cover_the_truth_in_real_games(scoreboard):
    """The truth is the mean of all the playouts, which is twenty times as exact as one."""
    duel = [Combatant(armour=30, weapons=["ppc"]), Combatant(walk=5, jump=5, armour=30)]
    depot, rules = arenalos.load("depot"), ["two-segment", "master-rules"]
    found = [arenalos.playout(depot, duel, rules, games=100, seed=n, threads=1) for n in range(400)]
    for what in "estimates", "changes":
        figures = [[*map(astuple, getattr(one.variants[1], what).values())] for one in found]
        value, low, high = np.transpose(figures, (2, 0, 1))
        covered = 100 * ((low <= value.mean(axis=0)) & (value.mean(axis=0) <= high)).mean(axis=0)
        note = "the six measures: " + " ".join(f"{each:.0f}" for each in covered)
        row = f"95% intervals of {what} that cover the truth, at the least"
        scoreboard.record(row, covered.min(), "%", at_least=90, aim=93, note=note)
