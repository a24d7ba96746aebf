"""Time rankings for `test_moves.py`, with whichever release of arenalos is on the path.

The arguments are an arena and some states in JSON. For each line of input, "rank_moves" or
"rank_batch", it prints the seconds of CPU that a state takes. Where a release knows weapons, the
unit and its enemies are armed, and the enemies have facings.
"""

import json
import os
import sys
import time

import numpy as np

import arenalos
from arenalos import moves


def main(source, listed):
    if hasattr(os, "sched_setaffinity"):  # the same core for both releases, as cores differ in load
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    arena, states = arenalos.load(source), json.loads(listed)
    at, facing, enemies = map(np.array, zip(*states, strict=True))
    own, theirs, enemy = {"walk": 5, "jump": 5}, {}, arena.labels.__getitem__
    if hasattr(moves, "Weapon"):
        weapons = own["weapons"] = [moves.WEAPONS["ppc"], moves.WEAPONS["medium-laser"]]
        theirs = {"enemy_weapons": [weapons] * 4, "enemy_facing": 2}

        def enemy(index):
            return moves.Enemy(arena.labels[index], facing=2, weapons=weapons)

    singles = [
        (arena.labels[start], way, list(map(enemy, foes))) for start, way, foes in states[:50]
    ]

    def rank_moves():
        for start, way, foes in singles:
            arenalos.rank_moves(arena, start, way, enemies=foes, **own)
        return len(singles)

    def rank_batch():
        moves.rank_batch(arena, at, facing=facing, enemies=enemies, threads=1, **own, **theirs)
        return len(states)

    for line in sys.stdin:
        work = {"rank_moves": rank_moves, "rank_batch": rank_batch}[line.strip()]
        work()  # the other process has just had the caches
        began = time.process_time()
        count = work()
        print((time.process_time() - began) / count, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
