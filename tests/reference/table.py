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


def slabs(table, solid_height=0):
    """Each solid as (piece index, polygon, bottom, top, category)."""
    for index, piece in enumerate(table.pieces):
        area = shapely.Polygon(piece.outline)
        if piece.kind == "forest":
            yield index, area, -SKY, SKY, None
        if piece.kind == "container":
            yield index, area, 0, piece.height, piece.category
        if piece.kind == "walkway":
            yield (
                index,
                area,
                piece.height - piece.thickness,
                piece.height,
                piece.category or "dense",
            )
        for floor in piece.floors:
            yield (
                index,
                shapely.Polygon(floor.outline),
                floor.height - floor.thickness,
                floor.height,
                piece.category,
            )
        for wall in piece.walls:
            top = wall.height or piece.height
            category = wall.category or piece.category
            closed = solid_height if category == "dense" else 0
            heights = [closed, *(h for window in piece.windows for h in window.heights)]
            cuts = sorted({0, top, *(h for h in heights if h < top)})
            for low, high in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
                band = _strip(wall.path, wall.thickness / 2)
                for window in piece.windows:
                    along = _strip(wall.path, 0.01).intersection(shapely.LineString(window.path))
                    if (
                        window.heights[0] < (low + high) / 2 < window.heights[1]
                        and along.length > 0.3
                        and (low >= closed or window.heights[1] >= top)
                    ):
                        band = band.difference(_strip(window.path, wall.thickness + 0.02))
                yield index, band, low, high, category


def terrain_areas(table):
    """{piece index: (polygon, category)}. A container in a ruin is only that ruin's scenery."""
    shapes = [shapely.Polygon(piece.outline) for piece in table.pieces]
    kinds = [piece.kind for piece in table.pieces]
    found, scenery = {}, set()
    for index, piece in enumerate(table.pieces):
        ground = shapes[index].buffer(0.5, join_style="mitre")
        held = [
            n
            for n, kind in enumerate(kinds)
            if kind == "container" and piece.kind == "ruin" and ground.covers(shapes[n])
        ]
        scenery.update(held)
        parts = [piece, *piece.walls, *(table.pieces[n] for n in held)]
        given = {part.category for part in parts} | {piece.category or "dense"}
        found[index] = shapes[index], next(c for c in ("dense", "light", "exposed") if c in given)
    return found, scenery


def _strip(path, half):
    return shapely.LineString(path).buffer(half, cap_style="flat", join_style="mitre")


def footprint(spot, model, rim=256, skin=SKIN):
    """The outline of a base or a hull, as `rim` points."""
    if model.hull is None:
        angles = np.arange(rim) * math.tau / rim
        half = np.array([model.base, model.base_width or model.base]) / 2 - skin
        points = half * np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        x, y = (side / 2 - skin for side in model.hull)
        corners = np.array([(x, y), (-x, y), (-x, -y), (x, -y), (x, y)])
        points = np.concatenate(
            [np.linspace(*corners[n : n + 2], rim // 4, endpoint=False) for n in range(4)]
        )
    turned = (points[:, 0] + 1j * points[:, 1]) * np.exp(1j * math.radians(model.facing))
    return spot[:2] + np.column_stack([turned.real, turned.imag])


def inches_between(origin, to, attacker, target):
    """The range between two bases or hulls."""
    ends = (origin, attacker), (to, target)
    one, other = (shapely.Polygon(footprint(spot, model, 1024, 0)) for spot, model in ends)
    tops = [spot[2] + (model.height if model.hull else 0) for spot, model in ends]
    return math.hypot(one.distance(other), max(origin[2] - tops[1], to[2] - tops[0], 0))


def pieces_at(table, spot, model, rules):
    """The pieces that a model is in or on, by kind."""
    base, centre = shapely.Polygon(footprint(spot, model)), shapely.Point(spot[:2])
    found = {"ruin": [], "forest": [], "container": [], "walkway": []}
    for index, piece in enumerate(table.pieces):
        area = shapely.Polygon(piece.outline)
        if piece.kind in ("container", "walkway"):
            there = area.covers(centre) and -1e-6 < spot[2] - piece.height < 0.05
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
        self.areas, scenery = terrain_areas(table)
        self.slabs = [slab for slab in slabs(table, rules.solid_height) if not slab[1].is_empty]
        self.forests = {n for n, piece in enumerate(table.pieces) if piece.kind == "forest"}
        chosen = {
            "none": set(),
            "ruins": {n for n, piece in enumerate(table.pieces) if piece.kind == "ruin"},
            "areas": {n for n, piece in enumerate(table.pieces) if piece.category} - scenery,
        }[rules.footprints]
        blocking = {n: self.areas[n][0] for n in chosen if self.areas[n][1] != "exposed"}
        for n, area in blocking.items():
            # Grown where another is under 0.01 away, so that no line slips between the two.
            near = [other for other in blocking.values() if 0 < area.distance(other) <= 0.01]
            patches = [
                area.buffer(0.011) & other.buffer(0.002) | area.buffer(0.002) & other.buffer(0.011)
                for other in near
            ]
            shape = shapely.union_all([area, *(patch.convex_hull for patch in patches)])
            self.slabs.append((("footprint", n), shape, -SKY, SKY, None))
        self.footprints = {("footprint", n) for n in blocking}
        self.faces = [outline_faces(slab[1]) for slab in self.slabs]

    def within(self, spot, model, reading):
        """The footprints that a base is in."""
        base = shapely.Polygon(footprint(spot, model))
        base = shapely.Point(spot[:2]) if reading == "centre" else base
        test = shapely.intersects if reading == "touching" else shapely.covers
        return {n for n, (area, _) in self.areas.items() if test(area, base)}

    def flying(self, attacker, target):
        """Whether an aircraft makes forests and footprints count for nothing."""
        return (attacker.aircraft and self.rules.aircraft in ("both", "attacker")) or (
            target.aircraft and self.rules.aircraft in ("both", "target")
        )

    def ignored(self, origin, to, attacker, target):
        """The pieces and footprints that do not block a shot."""
        rules, forests, flying = self.rules, self.forests, self.flying(attacker, target)
        mine = pieces_at(self.table, origin, attacker, rules)
        theirs = pieces_at(self.table, to, target, rules)
        ignored = {*mine["forest"], *theirs["forest"]}
        if rules.ruin_proxy:
            ignored |= {*mine["ruin"], *theirs["ruin"]}
        if flying or not rules.forest_blocks:
            ignored |= forests
        if flying:
            ignored |= self.footprints
        elif self.footprints:
            toe = attacker.towering and rules.towering_sees_out
            opened = self.within(origin, attacker, "touching" if toe else rules.inside)
            ignored |= {("footprint", n) for n in opened | self.within(to, target, "touching")}
        return ignored

    def sight(self, origin, to, attacker, target):
        """(visible, cover, modifier)."""
        rules, forests, flying = self.rules, self.forests, self.flying(attacker, target)
        mine = pieces_at(self.table, origin, attacker, rules)
        theirs = pieces_at(self.table, to, target, rules)
        ignored = self.ignored(origin, to, attacker, target)
        eyes, marks = self.points(origin, attacker, mine), self.points(to, target, theirs)
        if self.hidden(origin, to, attacker, target, eyes, marks):
            return False, False, 0
        if not _sees_any(eyes, marks, *self.solids(ignored, eyes, marks)):
            return False, False, 0

        waived = set() if rules.own_walkway_cover else set(mine["walkway"])
        decked = set(theirs["walkway"]) - waived
        towers = rules.towering_over_forests and (attacker.towering or target.towering)
        woods = {n for n in forests if self.areas[n][1] != "exposed"} - set(mine["forest"])
        others = {slab[0] for slab in self.slabs} - woods
        if theirs["container"] and not rules.container_top_cover:
            cover = False
        elif (
            self.sheltered(to, target, theirs)
            or (decked and rules.walkway_cover)
            or (
                rules.forest_screens
                and not (flying or towers)
                and not _sees_all(eyes, marks, *self.solids(others, eyes, marks))
            )
        ):
            cover = True
        elif theirs["ruin"] and rules.ruin_proxy:
            cover = False
        else:
            waived |= set() if rules.forest_cover else forests
            ignored |= waived | {("footprint", n) for n in waived}
            solids = self.solids(ignored, eyes, marks)
            if rules.cover_share:
                seen = [_sees(eyes, mark, *solids) for mark in self.even_points(to, target)]
                cover = 1 - np.mean(seen) >= rules.cover_share - 1e-9
            else:
                cover = not _sees_all(eyes, self.tested(eyes, marks, to, target), *solids)

        together = bool(set(mine["forest"]) & set(theirs["forest"]))
        modifier = rules.cover_penalty if cover else 0
        if theirs["forest"] and target.wounds <= rules.forest_wounds:
            modifier += rules.forest_penalty if rules.same_forest_penalty or not together else 0
        if mine["forest"] and not together and attacker.wounds > rules.forest_wounds:
            modifier += rules.shooting_out_penalty
        return True, cover, modifier

    def sheltered(self, spot, model, pieces):
        """Whether a model has cover for being where it is."""
        rules = self.rules
        kinds = ["ruin"] * rules.ruin_cover + ["forest"] * rules.forest_screens
        if rules.area_cover == "none":
            return any(pieces[kind] for kind in kinds)
        for n in self.within(spot, model, rules.inside):
            exposed = self.areas[n][1] == "exposed"
            if model.kind == "infantry" and (exposed or rules.area_cover == "all"):
                return True
            if not exposed and self.table.pieces[n].kind in kinds:
                return True
        return False

    def hidden(self, origin, to, attacker, target, eyes, marks):
        """Whether the target is hidden, and too far off to be found."""
        rules = self.rules
        if rules.hidden_in == "none" or target.kind != "infantry" or target.has_shot:
            return False
        hiding = rules.hidden_in.split("-or-")
        if not any(self.areas[n][1] in hiding for n in self.within(to, target, rules.inside)):
            return False
        inches = inches_between(origin, to, attacker, target)
        if inches > rules.hidden_range or inches <= rules.gone_to_ground_range:
            return inches > rules.hidden_range
        dense = self.solids(set(), eyes, marks, "dense")
        return not _sees_all(eyes, self.facing(eyes, marks, to, target), *dense)

    def tested(self, eyes, marks, spot, model):
        """The points that must all be seen for a model to have no cover."""
        if self.rules.whole_body:
            marks = self.facing(eyes, marks, spot, model)
        elif model.hull is None:
            marks = marks[marks[:, 2] == marks[:, 2].min()]
        if model.hull is None and self.rules.own_base_hidden:
            middle = (eyes.min(axis=0) + eyes.max(axis=0)) / 2
            marks = marks[(marks - spot)[:, :2] @ (middle - spot)[:2] >= -1e-9]
        return marks

    def facing(self, eyes, marks, spot, model):
        """The points of a model that face any of `eyes`: on its side, or on the rim of its top."""
        ring = footprint(spot, model, self.density.rim)
        found = np.zeros(len(ring), bool)
        for along in np.roll(ring, -1, axis=0) - ring, ring - np.roll(ring, 1, axis=0):
            outward = along[:, ::-1] * (1, -1)
            found |= (outward @ eyes[:, :2].T).max(axis=1) > (outward * ring).sum(axis=1)
        top = marks[:, 2].max()
        from_above = (marks[:, 2] == top) & (eyes[:, 2].max() > top)
        return marks[np.resize(found, len(marks)) | from_above]

    def even_points(self, spot, model):
        """Points that each stand for an equal share of a model's upright surface."""
        edge, count = shapely.LinearRing(footprint(spot, model)), self.density.rim
        ring = shapely.get_coordinates(edge.interpolate(np.arange(count) / count, normalized=True))
        shares = (np.arange(2 * self.density.heights) + 0.5) / (2 * self.density.heights)
        return np.array(
            [(x, y, spot[2] + model.height * share) for x, y in ring for share in shares]
        )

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

    def solids(self, ignored, eyes, marks, only=None):
        """The upright faces of the solids between two sets of points, and each solid's range."""
        between = shapely.multipoints(np.concatenate([eyes, marks])[:, :2]).convex_hull
        faces, ranges = [np.empty((0, 4))], []
        for (piece, area, bottom, top, category), own in zip(self.slabs, self.faces, strict=True):
            if piece not in ignored and only in (None, category) and area.intersects(between):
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
