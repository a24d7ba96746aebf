"""The records that describe a table, its kinds of model, and the models placed on it.

Models are placed for many *games* at once, so their arrays begin with [game, unit]. A *unit* here
is one model's slot in its game. One side of a matrix is a single game, with a unit at each spot.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._table.sight.kernel.arrays import Plans, Scene

NO_MODEL = -1
"""The kind of model in an empty slot."""
RUIN, CONTAINER, WALKWAY, FOREST = range(4)  # the kinds of piece, as `pieces.KINDS` lists them
CENTRE, TOUCHING, WHOLLY = range(3)  # the values of `TableRules.inside`
NO_GROUP = -1
"""The group of a model that is in none. A *group* is a unit in the rules' sense: a squad."""

# The bits of `Crowd.relations`: how a model stands to one piece.
INSIDE = 1  # it is inside the footprint as the rules read that, at whatever height
TOUCHES = 2  # some of its base is in the footprint, which therefore does not hide it
SEES_OUT = 4  # the footprint does not block its own shots
REACHES = 8  # some of its base is in the footprint's envelope
OCCUPIES = 16  # it is in the ruin or the forest, or on the container or the walkway
IN_FOREST, ON_WALKWAY = 32, 64  # it occupies the piece, which is of that kind
SHELTERS = 128  # the piece gives it cover from everywhere
HIDES = 256  # the piece makes it hidden

SIGHT, SCREEN, GROUND = range(3)
"""The *looks* that a pair can need: for SIGHT and cover, for forests that SCREEN the target, and
for dense scenery behind which it has gone to GROUND."""
PENDING = 1 << 7
"""In a cell: the pair awaits the GROUND look. No finished cell has this bit."""

# The two shapes of a placed model: the one TRACED for sight, which may be a whole ruin, and the
# BARE model, for the second looks.
TRACED, BARE = range(2)
# The planes of `Figures.owners`. The first two are what a body ignores in the SIGHT look, and the
# next two in the SCREEN look. Then come what gives NO_COVER against it, and NOTHING.
SHOOTING, SHOT_AT, SCREENED_FROM, SCREENED, NO_COVER, NOTHING = range(PLANES := 6)
HIDDEN, MUTUAL, SHAPED, BOXES, POLYGONS, IN_OPEN, DECKED = range(FLAGS := 7)
"""The planes of `Figures.flags`, in the order of their fields in `Bodies`."""


def _record(**kinds: str) -> np.dtype[np.void]:
    """A record type, from the names of its fields of each type."""
    fields = [(name, kind) for kind, names in kinds.items() for name in names.split()]
    return np.dtype(fields, align=True)


SHAPE = _record(f8="west south east north bottom top", i8="first stop")
"""A polygon's bounds and heights, and its stretch of `TableTerrain.corners`."""

PIECE = _record(
    f8="height x y radius",
    i8="kind first_part parts",
    b1="shelters shelters_infantry hides no_cover",
)
"""A piece of terrain.

x, y, radius, first_part, parts: The body of a ruin that stands for the models in it.
shelters, shelters_infantry: Whether other models, and infantry, have cover in it from everywhere.
hides: Whether a model that can hide is hidden in it.
no_cover: Whether it gives no cover by hiding part of a model.
"""

MODEL = _record(
    f8="height base_radius core reach radius",
    i8="part sides need first corners",
    b1="round hull infantry can_hide towering large exempt_shooting exempt_shot_at",
)
"""A kind of model.

base_radius: Its base is the ground within this distance of its outline. Only a round base has one.
core, reach: How far from its centre its base goes in every direction, and in any.
radius: How far its body goes.
part: Its index in `Plans.parts`.
sides: It blocks as the polygon of so many sides that fits inside its base.
need: Its NEED, where geometry decides its cover.
first, corners: Its outline's stretch of `TableLayout.outlines`. The outline less its skin follows.
large: Whether it has too many wounds for a forest to protect it.
exempt_shooting, exempt_shot_at: Whether, as an aircraft, it ignores forests and footprints.
"""

PLACED = _record(
    f8="x y z order",
    i8="model group proxy twin",
    b1="fits large exposed sheltered hidden in_forest on_walkway mutual astride in_envelope",
)
"""A model where it stands.

order: Sorting a game by this puts neighbours into one tile.
model: The index of its MODEL, or NO_MODEL.
group: The models of its group, and those of the other end's, never block its shots.
proxy: The ruin that stands for it in shots, ranges and charges, or -1.
twin: The first unit of its game that has the very same body, and is traced for both. Only models
    for which a ruin stands share one, so most are their own twin.
fits: Whether it is clear of every solid. If not, it has no sight.
exposed, sheltered: Whether the rules deny it cover, or give it cover, from everywhere.
hidden: Whether it is visible only from nearby.
mutual: Whether it ignores the same owners at either end of a shot.
astride: Whether its base reaches into a forest that it is not in.
in_envelope: Whether its base REACHES any footprint's envelope.
"""


class Ruling(NamedTuple):
    """The `TableRules` that the kernels need, as numbers. A flag for a choice is "not none"."""

    inside: int
    ruin_proxy: bool
    footprints: bool
    towering_sees_out: bool
    area_cover: bool
    container_top_cover: bool
    walkway_cover: bool
    own_walkway_cover: bool
    own_base_hidden: bool
    forest_screens: bool
    towering_over_forests: bool
    same_forest_penalty: bool
    forest_penalty: int
    shooting_out_penalty: int
    cover_penalty: int
    cover_share: float
    hidden_in: bool
    hidden_range: float
    gone_to_ground_range: float


class TableTerrain(NamedTuple):
    """A table's pieces under some rules.

    Attributes:
        pieces: A PIECE for each.
        smallest_first: The indices of the pieces, by area.
        shapes: A SHAPE for each footprint, then for each envelope, then for each solid prism.
        corners: The (x, y) of the shapes. Each ends with its first corner again.
    """

    rules: Ruling
    pieces: NDArray[Any]
    smallest_first: NDArray[np.int64]
    shapes: NDArray[Any]
    corners: NDArray[np.float64]


class TableLayout(NamedTuple):
    """A table, and the kinds of model that may be placed on it.

    Attributes:
        models: A MODEL for each kind.
        outlines: The models' corners, as offsets. A round base has only its centre, twice.
    """

    terrain: TableTerrain
    models: NDArray[Any]
    outlines: NDArray[np.float64]
    plans: Plans


class Setting(NamedTuple):
    """All that shots need: a layout, and the scene of each look, in the order of the looks."""

    layout: TableLayout
    scenes: tuple[Scene, Scene, Scene]


class Crowd(NamedTuple):
    """Models where they stand.

    Attributes:
        models, outlines: Those of the layout that they were placed with.
        placed: [game, unit]: a PLACED record.
        relations: [game, unit, piece]: the bits from INSIDE to HIDES.
        groups: How many groups each game has room for, or 0 if no models block.
    """

    models: NDArray[Any]
    outlines: NDArray[np.float64]
    placed: NDArray[Any]
    relations: NDArray[np.uint16]
    groups: int


class Figures(NamedTuple):
    """A crowd as bodies for the tracer: all its `Bodies`, for each game, look and end of a shot.

    A game's bodies begin with those that are their own twin. The other models that fit follow.

    Attributes:
        counts: [game, TRACED or BARE]: how many bodies have that shape.
        cylinders, axes, tiles, forms: [game, TRACED or BARE], and then as in `Bodies`.
        owners: [game, plane, tile, owner]: a bit for each body.
        flags: [game, TRACED or BARE, plane, tile]: a bit for each body.
        slots: [game, body]: its unit.
    """

    crowd: Crowd
    plans: Plans
    counts: NDArray[np.int64]
    cylinders: NDArray[np.float32]
    axes: NDArray[np.float32]
    tiles: NDArray[np.float32]
    forms: NDArray[np.uint32]
    owners: NDArray[np.uint32]
    flags: NDArray[np.uint32]
    slots: NDArray[np.uint32]
