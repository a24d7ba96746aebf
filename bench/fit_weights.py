"""Fit the default weights of moves by play, or judge them on boards that the fit did not see.

    python -m bench.fit_weights                    # about three minutes; prints the weights
    python -m bench.fit_weights --judge [FOLDER]   # on a folder's boards, or on generated ones

The fit is an evolution strategy that starts from the defaults. Each step tries a random change and
its opposite on one generated board, with one lance, against one opponent and with the same dice,
and moves toward whichever left more armour, up to a `SAFE` lead. The result is the mean of the
second half of the steps.

A game has no piloting rolls, and nobody lies down in one, so it cannot price a `hazard` or being
`prone`. Those keep their weights, as do the features that a table relies on: see `FITTED`.
`stalled` is set to outweigh a volley in the back, or a slow unit would wait for ever above a hole.
`target_modifier` stays 0: a weight on it wins no more games, and makes a unit that is alone run.
"""

import argparse

import numpy as np

import arenalos
from arenalos import Unit
from arenalos.moves import WEIGHTS
from bench.fights import (
    LANCES,
    RELEASED,
    agreement,
    generated_boards,
    greedy,
    play,
    seek,
    share_won,
    unseen_boards,
    warrens,
)

# name: (usual size of a change, least, most). `damage_dealt` is fixed, and sets the scale. The
# bounds keep what a move without a shot can gain under what `stalled` costs, and keep the signs
# that make sense on a table, which has no damage.
FITTED = {
    "damage_taken": (0.08, -1, 0),
    "path_range": (0.06, -0.75, -0.0625),
    "turning": (0.05, -0.25, -0.03125),
    "range": (0.05, -0.25, 0),
    "seen": (0.15, 0, 1.5),
    "seen_by": (0.15, -0.25, 0),
    "ahead": (0.15, 0.25, 1),
    "behind": (0.2, -1.5, 0),
    "modifier_against": (0.08, 0, 0.25),
    "attacker_modifier": (0.08, -0.125, 0),
    "height": (0.025, 0, 0.03125),
}
OPPONENTS = greedy(), greedy(0.5), greedy(haste=1), None, *[RELEASED] * 8
"""None is the fit's own weights so far."""
GAMES, RATE = 10, 1.5
SAFE = 0.3  # a margin of more than this share of the armour counts no more


def fit(steps, seed):
    """The fitted weights, rounded to 32nds."""
    rng = np.random.default_rng(seed)
    boards = generated_boards(1) + generated_boards(101) + warrens(range(6))
    sizes, least, most = np.array(list(FITTED.values()), float).T
    mean, visited = np.array([WEIGHTS[name] for name in FITTED]), []

    def weights(values):
        return dict(zip(FITTED, values.clip(least, most).tolist(), strict=True))

    for step in range(steps):
        board, lance, other = (own[rng.integers(len(own))] for own in (boards, LANCES, OPPONENTS))
        change = sizes * rng.standard_normal(len(mean))
        more, less = (
            play(board, lance, (weights(mean + way), other or weights(mean)), GAMES, step)[1]
            for way in (change, -change)
        )
        gain = np.mean(more.clip(-SAFE, SAFE) - less.clip(-SAFE, SAFE))
        mean = (mean + RATE * gain * change).clip(least, most)
        visited.append(mean)
    return weights(np.round(32 * np.mean(visited[steps // 2 :], axis=0)) / 32)


def judge(folder, seed):
    """Print the share of games that the default weights win."""
    for name, arenas, games in (
        ("unseen boards", unseen_boards(folder), 12),
        ("the Factory", [arenalos.load("factory")], 300),
    ):
        print(f"On {name}, of {games * len(arenas) * len(LANCES)} games each:")
        for what, weights, anticipate in (
            ("against the weights of 4f117d9", RELEASED, False),
            ("against damage dealt less taken", greedy(), False),
            ("with anticipate, against none", None, True),
        ):
            won = share_won(arenas, (None, weights), games, seed, (anticipate, False))
            print(f"  {what}: {won:.1%}")
        replays = [agreement(arena, lance, seed) for arena in arenas for lance in LANCES]
        moves, alike = np.sum(replays, 0)
        print(f"  the plain bot agrees with {alike} of {moves} moves of its weights")
        paces = [{"walk": walk} for walk in (1, 2, 3, 4)]
        paces += [{"walk": 5, "jump": 5}, {"unit": Unit(kind="tracked")}]
        for pace in paces:
            starts, stuck = np.sum([seek(arena, 2 * games + 100, **pace) for arena in arenas], 0)
            print(f"  {pace} gains sight of a still enemy from {starts - stuck} of {starts} starts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--judge", nargs="?", const=None, default=False, metavar="FOLDER")
    options = parser.parse_args()
    if options.judge is False:
        for name, weight in fit(options.steps, options.seed).items():
            print(f"{name}: {weight:g}, where the default is {WEIGHTS[name]:g}")
    else:
        judge(options.judge, options.seed)
