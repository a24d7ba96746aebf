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
    """A survey, with the facts of each place, and the damage, score and sort key of each move."""

    survey: Survey
    facts: Array
    exchanges: Array
    scores: Array
    keys: Array

    def features(self, chosen: Array) -> Array:
        """float32 [move, feature], for some of the moves."""
        moves, costs = self.survey.moves, self.survey.costs
        return features_of(self.facts, self.exchanges, moves, costs, np.ascontiguousarray(chosen))

    def order(self, top: int) -> Array:
        """The indices of each state's `top` moves, best first."""
        firsts = self.survey.firsts[:, MOVES]
        if top == 1:
            return np.asarray(np.minimum.reduceat(self.keys, firsts[:-1]) & INDEX)
        keys = self.keys.copy()  # another thread may be reading them
        if len(firsts) == 2:
            keys.sort()
            return keys[:top] & INDEX
        states = [keys[first:last] for first, last in itertools.pairwise(firsts.tolist())]
        for own in states:
            own.sort()  # in place
        return np.concatenate([own[:top] for own in states]) & INDEX


def scores_of(survey: Survey, on_hexes: bool, weights: Array) -> Scored:
    """Score every move."""
    firsts, _, moves, costs, view, _ = survey
    return Scored(survey, *score((firsts, moves, costs), view[:], on_hexes, weights))


def good_moves(survey: Survey, stops: Array) -> Array:
    """`Scope.anticipate`: an enemy's replies, by the default weights."""
    keys = scores_of(survey, True, DEFAULT_WEIGHTS).keys
    return best_places(survey.firsts, survey.moves, keys, survey.positions, stops, REPLIES)
