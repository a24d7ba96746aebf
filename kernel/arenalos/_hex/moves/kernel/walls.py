"""Which walls stand between neighbouring hexes or halves, for many pairs at once."""

from __future__ import annotations

from typing import Any

from arenalos._hex.model.grid import centre
from arenalos._hex.model.meeting import MISSED, SIGHT_X, SIGHT_Y, meet, nearest, ray_between
from arenalos._jit.decorators import kernel


@kernel
def find_walls(lines: Any, walls: Any, near: Any, found: Any) -> int:
    """Count the meetings of lines with walls, and write as many as `found` [line, wall] holds.

    Args:
        lines: [line, 6]: the column, row and half of each end. If the ends are the same, the line
            is a sight point, and meets a wall that covers it.
        walls: [wall, 5]: the x and y of each end, and the `reach_of` its thickness.
        near: [wall, 2]: the first line that could meet it, and the first beyond those.
    """
    count = 0
    for wall in range(len(walls)):
        reach = walls[wall, 4]
        for line in range(near[wall, 0], near[wall, 1]):
            x, y = centre(lines[line, 0], lines[line, 1])
            far_x, far_y = centre(lines[line, 3], lines[line, 4])
            half, far_half = lines[line, 2], lines[line, 5]
            start_x, start_y = walls[wall, 0] - x, walls[wall, 1] - y
            end_x, end_y = walls[wall, 2] - x, walls[wall, 3] - y
            if far_x == x and far_y == y and far_half == half:
                point = SIGHT_X[half] - start_x, SIGHT_Y[half] - start_y
                met = nearest(point[0], point[1], end_x - start_x, end_y - start_y)[1] <= reach**2
            else:
                ray = ray_between(far_x - x, far_y - y, half, far_half)
                met = meet(ray, start_x, start_y, end_x, end_y, reach)[0] != MISSED
            if met and count < len(found):
                found[count, 0], found[count, 1] = line, wall
            count += met
    return count
