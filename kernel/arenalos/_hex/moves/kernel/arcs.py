"""Bearings and arcs on hexes. Each function takes numbers or arrays, in Python or in a kernel."""

import math
from typing import Any

import numpy as np

from arenalos._jit.decorators import inline

FRONT, RIGHT, REAR, LEFT = range(4)
SAME_HEX = 360  # the bearing of a unit's own hex, which is dead ahead with any facing

_ROOT_3 = math.sqrt(3)


@inline
def bearing(across: Any, down: Any) -> Any:
    """Whole degrees clockwise from north, of the hex so many columns east and half hexes south."""
    degrees = np.int64(np.rint(np.degrees(np.arctan2(_ROOT_3 * across, -down)))) % 360
    return degrees + (SAME_HEX - degrees) * ((across == 0) & (down == 0))


@inline
def off_facing(degrees: Any, facing: Any) -> Any:
    """A bearing as degrees clockwise from a facing that counts from 0: from -180 to 179."""
    return ((degrees - 60 * facing + 180) % 360 - 180) * (degrees != SAME_HEX)


@inline
def side_at(off: Any, front: int, flank: int) -> Any:
    """The side that lies `off` a facing. The front reaches `front` degrees each way and the flanks
    reach `flank`, both included."""
    return (abs(off) > front) * (REAR - np.sign(off) * (abs(off) <= flank))


@inline
def arc_at(degrees: Any, facing: Any) -> Any:
    """The firing arc in which a unit has a bearing. Its facing counts from 0."""
    return side_at(off_facing(degrees, facing), 60, 120)


@inline
def front_side(has_legs: Any) -> Any:
    """How many degrees each way the front side reaches: of a Mech or infantry, or of the rest."""
    return 30 + 60 * has_legs


@inline
def side_struck(degrees: Any, facing: Any, front: Any, lean: Any) -> Any:
    """The side of a unit that a shot from a bearing hits. Its facing counts from 0.

    `lean` decides on a boundary: see `leans.py`.
    """
    return side_at(off_facing(degrees, facing) + lean, front, 150)
