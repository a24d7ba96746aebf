"""From a game's survey to scores, their order and their features."""

import itertools
from typing import NamedTuple

import numpy as np

from arenalos._core.moves import MOVES, Array, Survey
from arenalos._moves.kernel.score import INDEX, features_of, score


class Scored(NamedTuple):
    """A survey, with the facts of each place and the score of each move."""

    survey: Survey
    facts: Array
    scores: Array

    def features(self, chosen: Array) -> Array:
        """float32 [move, feature], for some of the moves."""
        survey = self.survey
        return features_of(self.facts, survey.moves, survey.costs, np.ascontiguousarray(chosen))


def ranked(survey: Survey, on_hexes: bool, weights: Array, top: int) -> tuple[Scored, Array]:
    """Score every move, and give the indices of each state's `top` moves, best first."""
    firsts = survey.firsts
    facts, scores, keys = score(firsts, survey.moves, survey.costs, *survey.view, on_hexes, weights)
    if top == 1:
        keys = np.minimum.reduceat(keys, firsts[:-1, MOVES])
    else:
        states = [keys[first:last] for first, last in itertools.pairwise(firsts[:, MOVES].tolist())]
        for own in states:
            own.sort()  # in place
        if top < len(keys):
            keys = np.concatenate([own[:top] for own in states])
    return Scored(survey, facts, scores), keys & INDEX
