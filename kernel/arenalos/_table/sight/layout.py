"""A table, its rules and some kinds of model, as the records that the kernels read."""

import functools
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
from arenalos._table.sight import plans, scene
from arenalos._table.sight.blockers import aircraft_exempt
from arenalos._table.sight.kernel import records
from arenalos._table.sight.kernel.arrays import BASE, EVERY_HEIGHT, FACING, NEAR_HALF, PART, Plans
from arenalos._table.sight.kernel.records import Ruling, Setting, TableLayout, TableTerrain

Floats = NDArray[np.float64]

_PLAIN = Model()
_BLOCKER_SLACK = 0.0125  # how far inside a round or oval base the polygon that blocks may be
_READINGS = {"centre": records.CENTRE, "touching": records.TOUCHING, "wholly": records.WHOLLY}


def setting(table: Table, rules: TableRules, models: tuple[Model, ...]) -> Setting:
    """The setting for shots among any of `models`, each of which has its index there."""
    return Setting(layout(table, rules, models), scene.scenes(table, rules, exempt=False))


@derived(most=32)
def layout(table: Table, rules: TableRules, models: tuple[Model, ...]) -> TableLayout:
    """The layout in which each of `models` has its index."""
    terrain, ruins = _terrain(table, rules)
    forms = [_form(model, rules) for model in models]
    kinds = np.array([record for record, _, _ in forms], records.MODEL)
    outlines = [np.empty((0, 2)), *(outline for _, outline, _ in forms)]
    kinds["first"] = np.cumsum([len(each) for each in outlines])[:-1]
    kinds["part"] = len(ruins.parts) + np.arange(len(kinds))
    parts = np.concatenate([ruins.parts, np.array([part for _, _, part in forms], PART)])
    return TableLayout(terrain, kinds, np.concatenate(outlines), Plans(parts, ruins.corners))


def is_alike(one: Model, other: Model, rules: TableRules) -> bool:
    """Whether the kernels would be given the same description of two models."""
    (record, outlines, part), theirs = _form(one, rules), _form(other, rules)
    return (record, part) == (theirs[0], theirs[2]) and np.array_equal(outlines, theirs[1])


@functools.lru_cache(maxsize=4096)
def _form(model: Model, rules: TableRules) -> tuple[Any, Floats, plans.Part]:
    """A model's MODEL record, its outline with and without its skin, and its part."""
    outlines = [
        np.zeros((1, 2)) if model.is_round else places.hull_corners(model, skin)
        for skin in (0, SKIN)
    ]
    fields = {
        "height": model.height,
        "base_radius": model.base / 2 * model.is_round,
        "core": 0.499 * min(model.sides),  # an oval is measured as a polygon inside it
        "reach": (np.hypot(*model.hull) if model.hull else model.base) / 2,
        "radius": np.hypot(*places.hull_corners(model, SKIN).T).max(),
        "sides": _sides(model),
        "need": _need(model, rules),
        "corners": len(outlines[0]) + 1,
        "round": model.is_round,
        "hull": model.hull is not None,
        "infantry": model.kind == "infantry",
        "can_hide": model.kind == "infantry" and not model.has_shot,
        "towering": model.towering,
        "large": model.wounds > rules.forest_wounds,
        "exempt_shooting": aircraft_exempt(model, _PLAIN, rules),
        "exempt_shot_at": aircraft_exempt(_PLAIN, model, rules),
    }
    record = tuple(fields.get(name, 0) for name in records.MODEL.names or ())
    closed = np.concatenate([part for outline in outlines for part in (outline, outline[:1])])
    return record, closed, plans.model_part(model)


def _sides(model: Model) -> int:
    """How many sides the prism has as which a model blocks."""
    close = (n for n in (16, 32) if model.base / 2 * (1 - np.cos(np.pi / n)) <= _BLOCKER_SLACK)
    return 4 if model.hull else next(close, 64)


def _need(model: Model, rules: TableRules) -> int:
    """What of a model must be seen for it to have no cover, as a NEED."""
    if rules.cover_share:
        return BASE | EVERY_HEIGHT
    need = BASE | EVERY_HEIGHT * bool(model.hull or rules.whole_body) | FACING * rules.whole_body
    return need | NEAR_HALF * (rules.own_base_hidden and not model.hull)


@derived()
def _terrain(table: Table, rules: TableRules) -> tuple[TableTerrain, Plans]:
    """The terrain, and the plans of the ruins that stand for models."""
    areas, solids = areas_of(table), solids_of(table)
    pieces = np.zeros(len(table.pieces), records.PIECE)
    pieces["kind"] = [KINDS.index(piece.kind) for piece in table.pieces]
    pieces["height"], pieces["hides"] = areas.heights, _hiding(areas, rules)
    pieces["shelters"] = _sheltering(areas, rules, infantry=False)
    pieces["shelters_infantry"] = _sheltering(areas, rules, infantry=True)
    pieces["no_cover"] = (areas.kinds == "forest") & (not rules.forest_cover)
    parts: list[plans.Part] = []
    corners = [np.empty((0, 2))]
    for ruin in np.flatnonzero((areas.kinds == "ruin") & rules.ruin_proxy).tolist():
        middle, radius, own, points = plans.ruin_parts(areas.shapes[ruin], sum(map(len, corners)))
        body = *middle, radius, len(parts), len(own)
        pieces[["x", "y", "radius", "first_part", "parts"]][ruin] = body
        parts += own
        corners.append(points)

    solid = solids.part != "forest"
    polygons = np.concatenate([areas.shapes, areas.envelopes, solids.shapes[solid]])
    shapes, counts = np.zeros(len(polygons), records.SHAPE), shapely.get_num_coordinates(polygons)
    shapes["west"], shapes["south"], shapes["east"], shapes["north"] = shapely.bounds(polygons).T
    shapes["stop"] = counts.cumsum()
    shapes["first"] = shapes["stop"] - counts
    prisms = shapes[2 * len(pieces) :]
    prisms["bottom"], prisms["top"] = solids.bottom[solid], solids.top[solid]

    coded: dict[str, Any] = {"inside": _READINGS[rules.inside]}
    for choice in "footprints", "area_cover", "hidden_in":
        coded[choice] = getattr(rules, choice) != "none"
    ruling = Ruling._make(coded.get(name, getattr(rules, name)) for name in Ruling._fields)
    by_area = np.argsort(shapely.area(areas.shapes), kind="stable")
    terrain = TableTerrain(ruling, pieces, by_area, shapes, shapely.get_coordinates(polygons))
    return terrain, Plans(np.array(parts, PART), np.concatenate(corners))


def _sheltering(areas: places.Areas, rules: TableRules, *, infantry: bool) -> NDArray[np.bool_]:
    """The pieces that give cover from everywhere to a model in them."""
    by_kind = (areas.kinds == "ruin") & rules.ruin_cover
    by_kind |= (areas.kinds == "forest") & rules.forest_screens
    if rules.area_cover == "none":
        return np.asarray(by_kind)
    is_exposed = areas.categories == "exposed"
    by_area = (is_exposed | (rules.area_cover == "all")) & infantry
    return np.asarray(by_area | (by_kind & ~is_exposed))


def _hiding(areas: places.Areas, rules: TableRules) -> NDArray[np.bool_]:
    """The pieces inside which infantry that has not shot is hidden."""
    categories = areas.categories
    hides = categories == "dense" if rules.hidden_in == "dense" else categories != "exposed"
    return np.asarray(hides & (rules.hidden_in != "none"))
