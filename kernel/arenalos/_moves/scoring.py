"""From a game's survey to scores, their order and their features."""

import itertools
from typing import NamedTuple

import numpy as np

from arenalos._core.moves import MOVES, Array, Survey
from arenalos._moves.kernel.score import INDEX, best_places, features_of, score
from arenalos._moves.values import DEFAULT_WEIGHTS

REPLIES = 16
"""How many good moves, each to a place of its own, an anticipated enemy chooses among."""


class Scored(NamedTuple):
    """A survey, with the facts of each place, and the damage and the score of each move."""

    survey: Survey
    facts: Array
    exchanges: Array
    scores: Array

    def features(self, chosen: Array) -> Array:
        """float32 [move, feature], for some of the moves."""
        moves, costs = self.survey.moves, self.survey.costs
        return features_of(self.facts, self.exchanges, moves, costs, np.ascontiguousarray(chosen))


def ranked(survey: Survey, on_hexes: bool, weights: Array, top: int) -> tuple[Scored, Array]:
    """Score every move, and give the indices of each state's `top` moves, best first."""
    firsts, _, moves, costs, view, _ = survey
    facts, exchanges, scores, keys = score((firsts, moves, costs), view[:], on_hexes, weights)
    if top == 1:
        keys = np.minimum.reduceat(keys, firsts[:-1, MOVES])
    elif len(firsts) == 2:
        keys.sort()
        keys = keys[:top]
    else:
        states = [keys[first:last] for first, last in itertools.pairwise(firsts[:, MOVES].tolist())]
        for own in states:
            own.sort()  # in place
        keys = np.concatenate([own[:top] for own in states])
    return Scored(survey, facts, exchanges, scores), keys & INDEX


def good_moves(survey: Survey, stops: Array) -> Array:
    """`Scope.anticipate`: an enemy's replies, by the default weights."""
    firsts, positions, moves, costs, view, _ = survey
    keys = score((firsts, moves, costs), view[:], True, DEFAULT_WEIGHTS)[-1]
    return best_places(firsts, moves, keys, positions, stops, REPLIES)
