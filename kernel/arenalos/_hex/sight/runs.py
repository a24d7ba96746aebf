"""Stretches of wall as the runs of `kernel/barriers.py` and the panels of `kernel/shadows.py`."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict

import numpy as np

from arenalos._hex.kernel.arrays import Floats
from arenalos._hex.kernel.barriers import RUN_COLUMNS
from arenalos._hex.kernel.words import Words

_Member = tuple[tuple[float, float], tuple[float, float], int]


def wall_runs(walls: Floats) -> tuple[Floats, Floats]:
    """`Storeys.runs` and `Storeys.members`. Stretches left ungrouped cost speed, not exactness."""
    lines: dict[tuple[float, ...], list[_Member]] = defaultdict(list)
    for wall, (x0, y0, x1, y1, reach) in enumerate(walls.tolist()):
        start, end = sorted([(x0, y0), (x1, y1)])
        slope = math.inf if x0 == x1 else (y1 - y0) / (x1 - x0)
        lines[reach, slope, x0 if x0 == x1 else y0 - slope * x0].append((start, end, wall))

    runs: list[tuple[float, ...]] = []
    members: list[tuple[float, ...]] = []
    for (reach, slope, _), stretches in lines.items():
        axis = int(slope == math.inf)
        for group, start, end in _overlapping(sorted(stretches)):
            origin, length = start[axis], end[axis] - start[axis]
            norm = math.sqrt((end[0] - start[0]) ** 2 / 3 + (end[1] - start[1]) ** 2)
            runs.append(
                (*start, *end, reach, reach * norm, len(members), len(members) + len(group))
            )
            members += [
                (wall, (first[axis] - origin) / length, (last[axis] - origin) / length)
                for first, last, wall in group
            ]
    return np.array(runs).reshape(-1, RUN_COLUMNS), np.array(members).reshape(-1, 3)


def wall_panels(runs: Floats, members: Floats, filled: Words) -> tuple[Floats, Words]:
    """`Shadows.panels` and `Shadows.gaps`, from the bands that each stretch has `filled`."""
    words, stretches = filled.tolist(), members.tolist()
    panels: list[tuple[float, ...]] = []
    gaps: list[int] = []
    for x, y, end_x, end_y, _, _, first, end in runs.tolist():
        group = stretches[int(first) : int(end)]
        cuts = sorted({cut for stretch in group for cut in stretch[1:]})
        for start, stop in itertools.pairwise(cuts):
            gap = -1
            for wall, since, until in group:
                if since <= start and stop <= until:
                    gap &= ~words[int(wall)]
            far_end = x + stop * (end_x - x), y + stop * (end_y - y)
            if start > cuts[0] and gap == gaps[-1]:
                panels[-1] = (*panels[-1][:2], *far_end)
            else:
                panels.append((x + start * (end_x - x), y + start * (end_y - y), *far_end))
                gaps.append(gap)
    return np.array(panels).reshape(-1, 4), np.array(gaps, filled.dtype)


def _overlapping(
    stretches: list[_Member],
) -> list[tuple[list[_Member], tuple[float, float], tuple[float, float]]]:
    groups = []
    group, end = stretches[:1], stretches[0][1]
    for stretch in stretches[1:]:
        if stretch[0] > end:
            groups.append((group, group[0][0], end))
            group = []
        group.append(stretch)
        end = max(end, stretch[1])
    return [*groups, (group, group[0][0], end)]
