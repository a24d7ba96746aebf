"""Sight on a table, straight from the rules: dense fixed points and one test for each ray.

It shares no geometry with the kernel. Solids are not cut into convex parts, nothing is culled, and
the points do not turn to face each other. A ray is blocked if it crosses a face of a solid or
starts inside one.
"""

import math
from dataclasses import dataclass

import numba
import numpy as np
import shapely

SKIN = 0.005  # touching a solid is not being inside it
SKY = 1e4


@dataclass(frozen=True)
class Density:
    """How many points: round a model, up a model or a ruin, and to an inch of a ruin's edge."""

    rim: int = 48
    heights: int = 13
    an_inch: int = 8


def slabs(table):
    """Each solid as (piece index, polygon, bottom, top)."""
    for index, piece in enumerate(table.pieces):
        area = shapely.Polygon(piece.outline)
        if piece.kind == "forest":
            yield index, area, -SKY, SKY
        if piece.kind == "container":
            yield index, area, 0, piece.height
        if piece.kind == "walkway":
            yield index, area, piece.height - piece.thickness, piece.height
        for floor in piece.floors:
            yield (
                index,
                shapely.Polygon(floor.outline),
                floor.height - floor.thickness,
                floor.height,
            )
        for wall in piece.walls:
            top = wall.height or piece.height
            cuts = sorted({0, top, *(h for w in piece.windows for h in w.heights if h < top)})
            for low, high in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
                band = _strip(wall.path, wall.thickness / 2)
                for window in piece.windows:
                    along = _strip(wall.path, 0.01).intersection(shapely.LineString(window.path))
                    if (
                        window.heights[0] < (low + high) / 2 < window.heights[1]
                        and along.length > 0.3
                    ):
                        band = band.difference(_strip(window.path, wall.thickness + 0.02))
                yield index, band, low, high


def _strip(path, half):
    return shapely.LineString(path).buffer(half, cap_style="flat", join_style="mitre")


def footprint(spot, model, rim=256):
    """The outline of a base or a hull, as `rim` points."""
    if model.hull is None:
        angles = np.arange(rim) * math.tau / rim
        return spot[:2] + (model.base / 2 - SKIN) * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
    x, y = (side / 2 - SKIN for side in model.hull)
    corners = np.array([(x, y), (-x, y), (-x, -y), (x, -y), (x, y)])
    points = np.concatenate(
        [np.linspace(*corners[n : n + 2], rim // 4, endpoint=False) for n in range(4)]
    )
    turned = (points[:, 0] + 1j * points[:, 1]) * np.exp(1j * math.radians(model.facing))
    return spot[:2] + np.column_stack([turned.real, turned.imag])


def pieces_at(table, spot, model, rules):
    """The pieces that a model is in or on, by kind."""
    base, centre = shapely.Polygon(footprint(spot, model)), shapely.Point(spot[:2])
    found = {"ruin": [], "forest": [], "container": [], "walkway": []}
    for index, piece in enumerate(table.pieces):
        area = shapely.Polygon(piece.outline)
        if piece.kind in ("container", "walkway"):
            there = area.covers(centre) and abs(spot[2] - piece.height) < 1e-6
        else:
            there = {
                "centre": area.covers(centre),
                "touching": area.intersects(base),
                "wholly": area.covers(base),
            }[rules.inside] and (piece.kind == "forest" or spot[2] <= piece.height)
        if there:
            found[piece.kind].append(index)
    found["ruin"].sort(key=lambda index: shapely.Polygon(table.pieces[index].outline).area)
    found["ruin"] = found["ruin"][:1]
    return found


class Reference:
    """Answers for one table."""

    def __init__(self, table, rules, density=None):
        self.table, self.rules, self.density = table, rules, density or Density()
        self.slabs = [slab for slab in slabs(table) if not slab[1].is_empty]
        self.faces = [outline_faces(slab[1]) for slab in self.slabs]

    def sight(self, origin, to, attacker, target):
        """(visible, cover, modifier)."""
        table, rules = self.table, self.rules
        mine = pieces_at(table, origin, attacker, rules)
        theirs = pieces_at(table, to, target, rules)
        forests = {n for n, piece in enumerate(table.pieces) if piece.kind == "forest"}
        ignored = {*mine["forest"], *theirs["forest"]}
        if rules.ruin_proxy:
            ignored |= {*mine["ruin"], *theirs["ruin"]}
        if (
            not rules.forest_blocks
            or (attacker.aircraft and rules.aircraft in ("both", "attacker"))
            or (target.aircraft and rules.aircraft in ("both", "target"))
        ):
            ignored |= forests
        eyes, marks = self.points(origin, attacker, mine), self.points(to, target, theirs)
        if not _sees_any(eyes, marks, *self.solids(ignored, eyes, marks)):
            return False, False, 0

        waived = set() if rules.own_walkway_cover else set(mine["walkway"])
        decked = set(theirs["walkway"]) - waived
        if theirs["container"] and not rules.container_top_cover:
            cover = False
        elif (theirs["ruin"] and rules.ruin_cover) or (decked and rules.walkway_cover):
            cover = True
        elif theirs["ruin"] and rules.ruin_proxy:
            cover = False
        else:
            ignored |= waived
            ignored |= set() if rules.forest_cover else forests
            if target.hull is None:
                marks = marks[marks[:, 2] == marks[:, 2].min()]
            if target.hull is None and rules.own_base_hidden:
                middle = (eyes.min(axis=0) + eyes.max(axis=0)) / 2
                marks = marks[(marks - to)[:, :2] @ (middle - to)[:2] >= -1e-9]
            cover = not _sees_all(eyes, marks, *self.solids(ignored, eyes, marks))

        together = bool(set(mine["forest"]) & set(theirs["forest"]))
        modifier = 0
        if theirs["forest"] and target.wounds <= rules.forest_wounds:
            modifier += rules.forest_penalty if rules.same_forest_penalty or not together else 0
        if mine["forest"] and not together and attacker.wounds > rules.forest_wounds:
            modifier += rules.shooting_out_penalty
        return True, cover, modifier

    def points(self, spot, model, pieces):
        """Points all over the side of a model, or of the ruin that stands for it: the top first."""
        if pieces["ruin"] and self.rules.ruin_proxy:
            ruin = self.table.pieces[pieces["ruin"][0]]
            edge = shapely.LinearRing(ruin.outline).segmentize(1 / self.density.an_inch)
            ring, bottom, top = np.array(edge.coords), 0, ruin.height
        else:
            ring = footprint(spot, model, self.density.rim)
            bottom, top = spot[2], spot[2] + model.height
        heights = np.linspace(top - SKIN, bottom + SKIN, self.density.heights)
        return np.concatenate([np.column_stack([ring, np.full(len(ring), z)]) for z in heights])

    def solids(self, ignored, eyes, marks):
        """The upright faces of the solids between two sets of points, and each solid's range."""
        between = shapely.multipoints(np.concatenate([eyes, marks])[:, :2]).convex_hull
        faces, ranges = [np.empty((0, 4))], []
        for (piece, area, bottom, top), own in zip(self.slabs, self.faces, strict=True):
            if piece not in ignored and area.intersects(between):
                start = sum(map(len, faces))
                faces.append(own)
                ranges.append((start, start + len(own), bottom, top))
        return np.concatenate(faces), np.array(ranges, float).reshape(-1, 4)


def outline_faces(area):
    rings = [np.array(ring.coords) for ring in shapely.get_rings(shapely.get_parts(area))]
    return np.concatenate([np.hstack([ring[:-1], ring[1:]]) for ring in rings])


@numba.njit(cache=True)
def _blocked(a, b, faces, solid):
    """Cut the ray down to the solid's heights. What is left starts inside or crosses a face."""
    start, stop, bottom, top = solid[0], solid[1], solid[2], solid[3]
    enter, leave = 0.0, 1.0
    if a[2] != b[2]:
        low, high = (bottom - a[2]) / (b[2] - a[2]), (top - a[2]) / (b[2] - a[2])
        enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
    elif not bottom <= a[2] <= top:
        return False
    if enter > leave:
        return False
    x, y = a[0] + enter * (b[0] - a[0]), a[1] + enter * (b[1] - a[1])
    dx, dy = (leave - enter) * (b[0] - a[0]), (leave - enter) * (b[1] - a[1])
    inside = False
    for face in range(int(start), int(stop)):
        px, py = faces[face, 0] - x, faces[face, 1] - y
        qx, qy = faces[face, 2] - x, faces[face, 3] - y
        if (dx * py - dy * px > 0) != (dx * qy - dy * qx > 0) and (px * qy - py * qx > 0) != (
            (px - dx) * (qy - dy) - (py - dy) * (qx - dx) > 0
        ):
            return True
        if (py > 0) != (qy > 0) and px - py * (qx - px) / (qy - py) > 0:
            inside = not inside
    return inside


@numba.njit(cache=True)
def _sees(eyes, mark, faces, solids):
    last = 0  # the solid that blocked the last ray will most likely block the next
    for eye in range(len(eyes)):
        for _ in range(len(solids)):
            if _blocked(eyes[eye], mark, faces, solids[last]):
                break
            last = (last + 1) % len(solids)
        else:
            return True
    return False


def _sees_any(eyes, marks, faces, solids):
    return any(_sees(eyes, mark, faces, solids) for mark in marks)


def _sees_all(eyes, marks, faces, solids):
    return all(_sees(eyes, mark, faces, solids) for mark in marks)
