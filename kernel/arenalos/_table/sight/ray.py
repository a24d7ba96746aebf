"""One line that shows a visible target, for pictures: the tracer's search, as plain Python."""

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._table.model.solids import Solids
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.kernel.arrays import BOTTOM, RADIUS, TOP, Bodies, Scene
from arenalos._table.sight.kernel.bodies import bodies_of
from arenalos._table.sight.kernel.bundles import new_workspace
from arenalos._table.sight.kernel.records import SHOOTING, SHOT_AT, SIGHT
from arenalos._table.sight.kernel.search import line_between
from arenalos._table.sight.plans import model_part
from arenalos._table.sight.scene import blocking
from arenalos._table.sight.side import Side

Floats = NDArray[np.float64]

_REGROWN = 0.8 * SKIN  # more than a search can overlook


def between(attacker: Side, target: Side) -> tuple[Solids, Scene, Bodies, Bodies]:
    """For two sides of one spot each: what can block sight, its scene, and the two bodies."""
    exempt = aircraft_exempt(attacker.model, target.model, attacker.rules)
    solids, scene = blocking(attacker.table, attacker.rules, exempt=exempt)
    one = bodies_of(attacker.figures, 0, SIGHT, SHOOTING)
    return solids, scene, one, bodies_of(target.figures, 0, SIGHT, SHOT_AT)


def counting(attacker: Side, target: Side) -> tuple[Solids, NDArray[np.bool_]]:
    """What can block sight, and which of it counts between two sides of one spot each."""
    solids, scene, one, other = between(attacker, target)
    ignored = one.ignores[0] | other.ignores[0]
    return solids, (ignored[scene.owner] & 1 == 0) & (solids.part != "envelope")


def near_the_line(solids: Solids, one: Bodies, other: Bodies) -> NDArray[np.int64]:
    """The prisms that a line between the first bodies of two sides may meet."""
    ends = np.array([one.cylinders[0, :, 0], other.cylinders[0, :, 0]])
    line, reach = shapely.linestrings(ends[:, :2]), ends[:, RADIUS].max() + 0.1
    return np.sort(solids.tree.query(line, predicate="dwithin", distance=reach))


def _grown(bodies: Bodies, side: Side) -> Bodies:
    """The body of a side of one spot, with most of its skin given back."""
    cylinders, parts = bodies.cylinders.copy(), bodies.plans.parts.copy()
    cylinders[0, [BOTTOM, TOP], 0] += -_REGROWN, _REGROWN
    parts[side.layout.models["part"][0]] = model_part(side.model, SKIN - _REGROWN)
    return bodies._replace(cylinders=cylinders, plans=bodies.plans._replace(parts=parts))


def open_ray(attacker: Side, target: Side) -> Floats | None:
    """The (x, y, z) of both ends of a line that nothing blocks, if there is one.

    Whether a search finds a line that only grazes a prism depends on the order of its steps. So
    that this one finds a line wherever the tracer did, it has a little more room at each end.
    """
    solids, scene, one, other = between(attacker, target)
    one, other = _grown(one, attacker), _grown(other, target)
    near = near_the_line(solids, one, other)
    prisms = near[counting(attacker, target)[1][near]].tolist()
    work = new_workspace(len(prisms) + 1)
    with np.errstate(all="ignore"):  # as in a kernel
        found, *ends = line_between(scene, prisms, one, 0, other, 0, work)
    return np.array(ends) if found else None
