"""Embree as a peer: one occlusion ray at a time, on one thread, against a mesh of triangles."""

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from bench.measure import median_time


def plate(outline, level):
    """The triangles, [n, corner, xyz], of a level convex polygon."""
    corners = [(x, y, level) for x, y in outline]
    return np.array([(corners[0], *corners[i : i + 2]) for i in range(1, len(corners) - 1)])


def panel(start, end, bottom, top):
    """The triangles of an upright rectangle."""
    a, b, c, d = (*start, bottom), (*end, bottom), (*end, top), (*start, top)
    return np.array([(a, b, c), (a, c, d)])


def prism(outline, bottom, top):
    """The triangles of the sides and the top of a convex polygon, raised."""
    sides = [panel(outline[i - 1], outline[i], bottom, top) for i in range(len(outline))]
    return np.concatenate([*sides, plate(outline, top)])


def wall(start, end, thickness, bottom, top):
    """The triangles of a straight wall."""
    start, end = np.asarray(start, float), np.asarray(end, float)
    east, south = (end - start) / np.linalg.norm(end - start) * thickness / 2
    aside = np.array([-south, east])
    return prism([start + aside, end + aside, end - aside, start - aside], bottom, top)


class Scene:
    """A built scene. `parts` are arrays of triangles."""

    def __init__(self, parts):
        self._scene = EmbreeScene()
        self._mesh = TriangleMesh(self._scene, np.concatenate(parts).astype(np.float32))
        self.blocked(*rays([(0, 0, 0)], [(0, 0, 1)]))  # the first ray builds the tree

    def blocked(self, origins, directions, lengths):
        """Whether each of `rays(...)` meets a triangle."""
        return self.cast(origins, directions, lengths) != -1

    def seconds_a_ray(self, origins, directions, lengths, rounds=3):
        """The time to cast one of `rays(...)`, the median of some rounds."""
        seconds = median_time(lambda: self.cast(origins, directions, lengths), rounds=rounds)
        return seconds / len(origins)

    def cast(self, origins, directions, lengths):
        """The binding's own call, and nothing else."""
        return self._scene.run(origins, directions, dists=lengths, query="OCCLUDED")


def rays(starts, ends):
    """Origins, directions and lengths of the rays between points; the arrays broadcast."""
    starts, ends = (a.reshape(-1, 3).astype(np.float32) for a in np.broadcast_arrays(starts, ends))
    lengths = np.linalg.norm(ends - starts, axis=1)
    directions = (ends - starts) / np.maximum(lengths, 1e-9)[:, None]
    directions[lengths == 0] = 0, 0, 1
    return starts, directions, lengths
