"""A table and some kinds of model, as the kernels for placed models read them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import derived
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import places
from arenalos._table.model.pieces import KINDS
from arenalos._table.model.table import Table, areas_of, solids_of
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight import samples, scene, side
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.bodies import need, ring_radius
from arenalos._table.sight.kernel import records as arrays
from arenalos._table.sight.kernel.arrays import Scene
from arenalos._table.sight.kernel.records import BLOCKER_SIDES, Layout, Ruling, Terrain

_PLAIN = Model()
_NO_RINGS = np.empty((0, 2, 8))
_READINGS = {"centre": arrays.CENTRE, "touching": arrays.TOUCHING, "wholly": arrays.WHOLLY}


@derived()
def layout(table: Table, rules: TableRules, models: tuple[Model, ...]) -> Layout:
    """The layout in which each of `models` has its index."""
    *parts, ruin_rings = _terrain(table, rules)
    forms = [_form(model, rules) for model in models]
    records = np.array([record for record, _, _ in forms], arrays.MODEL)
    outlines = [np.empty((0, 2)), *(outline for _, outline, _ in forms)]
    rings = [ruin_rings, *(own for _, _, own in forms)]
    records["first"] = np.cumsum([len(each) for each in outlines])[:-1]
    records["first_ring"] = np.cumsum([len(each) for each in rings])[:-1]
    records["first_even"] = records["first_ring"] + records["rings"]
    joined = np.ascontiguousarray(np.concatenate(rings), np.float32)
    return Layout._make([*parts, records, np.concatenate(outlines), joined])


@functools.lru_cache(maxsize=4096)
def _form(model: Model, rules: TableRules) -> tuple[Any, NDArray[np.float64], NDArray[np.float64]]:
    """A model's record, with its two outlines and its rings."""
    rings = samples.model_rings(model)
    outlines = [
        np.zeros((1, 2)) if model.is_round else places.hull_corners(model, skin)
        for skin in (0, SKIN)
    ]
    fields = {
        "height": model.height,
        "base_radius": model.base / 2 * model.is_round,
        "reach": (np.hypot(*model.hull) if model.hull else model.base) / 2,
        "radius": ring_radius(rings),
        "rings": len(rings),
        "need": need(model, rules),
        "corners": len(outlines[0]) + 1,
        "round": model.is_round,
        "hull": model.hull is not None,
        "infantry": model.kind == "infantry",
        "can_hide": side.can_hide(model),
        "towering": model.towering,
        "large": model.wounds > rules.forest_wounds,
        "exempt_shooting": aircraft_exempt(model, _PLAIN, rules),
        "exempt_shot_at": aircraft_exempt(_PLAIN, model, rules),
    }
    record = tuple(fields.get(name, 0) for name in arrays.MODEL.names or ())
    closed = np.concatenate([part for outline in outlines for part in (outline, outline[:1])])
    even = samples.even_rings(model) if rules.cover_share else _NO_RINGS
    return record, closed, np.concatenate([rings, even])


@derived()
def _terrain(table: Table, rules: TableRules) -> tuple[Any, ...]:
    """The fields of a `Layout` that no model changes, and then the rings of the ruins."""
    areas, solids = areas_of(table), solids_of(table)
    pieces = np.zeros(len(table.pieces), arrays.PIECE)
    pieces["kind"] = [KINDS.index(piece.kind) for piece in table.pieces]
    pieces["height"], pieces["hides"] = areas.heights, side.hiding(table, rules)
    pieces["shelters"] = side.sheltering(table, rules, infantry=False)
    pieces["shelters_infantry"] = side.sheltering(table, rules, infantry=True)
    pieces["no_cover"] = (areas.kinds == "forest") & (not rules.forest_cover)
    rings, first = [_NO_RINGS], 0
    for ruin in np.flatnonzero((areas.kinds == "ruin") & rules.ruin_proxy).tolist():
        middle, own = samples.ruin_rings(table.pieces[ruin].outline)
        body = *middle, ring_radius(own), first, len(own)
        pieces[["x", "y", "radius", "first_ring", "rings"]][ruin] = body
        rings.append(own)
        first += len(own)

    solid = solids.part != "forest"
    polygons = np.concatenate([areas.shapes, areas.envelopes, solids.shapes[solid]])
    shapes, counts = np.zeros(len(polygons), arrays.SHAPE), shapely.get_num_coordinates(polygons)
    shapes["west"], shapes["south"], shapes["east"], shapes["north"] = shapely.bounds(polygons).T
    shapes["stop"] = counts.cumsum()
    shapes["first"] = shapes["stop"] - counts
    prisms = shapes[2 * len(pieces) :]
    prisms["bottom"], prisms["top"] = solids.bottom[solid], solids.top[solid]

    coded = {
        "inside": _READINGS[rules.inside],
        "footprints": rules.footprints != "none",
        "area_cover": rules.area_cover != "none",
    }
    ruling = Ruling._make(coded.get(name, getattr(rules, name)) for name in Ruling._fields)
    by_area = np.argsort(shapely.area(areas.shapes), kind="stable")
    untraced = np.full((len(pieces), len(pieces)), arrays.UNTRACED, np.uint8)
    terrain = Terrain(ruling, pieces, by_area, shapes, shapely.get_coordinates(polygons), untraced)
    blocking = scene.blocking(table, _PLAIN, _PLAIN, rules)[1]
    unused = blocking._replace(owner=blocking.owner[:0])
    forests = scene.screening_forests(table) if rules.forest_screens else unused
    dense = scene.dense_scenery(table, rules.solid_height) if rules.hidden_in != "none" else unused
    return terrain, blocking, forests, dense, np.concatenate(rings)


def with_room(shared: Layout, units: int) -> Layout:
    """A layout whose own scene ends with a prism for each unit, for the kernel to write."""
    old, last = shared.blocking, 3 * len(shared.terrain.pieces)
    start, groups = 8 * len(old.cylinders), -(-units // 8)
    added = start + units - len(old.owner)
    runs = [(start // 8 + n, (1 << min(8, units - 8 * n)) - 1, last) for n in range(groups)]

    def longer(array: NDArray[Any], rows: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([array, np.asarray(rows, array.dtype).reshape(-1, *array.shape[1:])])

    roomy = Scene(
        cylinders=longer(old.cylinders, np.zeros((groups, 5, 8))),
        edges=longer(old.edges, np.zeros((units * BLOCKER_SIDES, 5))),
        first=longer(old.first, np.full(added, old.first[-1])),
        owner=longer(old.owner, last + 1 + np.arange(units - added, units).clip(-1)),
        envelopes=old.envelopes,
        runs=longer(old.runs, runs),
        corners=old.corners,
        first_corner=longer(old.first_corner, np.full(added, old.first_corner[-1])),
    )
    return shared._replace(blocking=roomy)
