"""One shot, with its reasons. The verdict is a matrix's cell, so the two cannot disagree."""

from collections.abc import Iterator

import numpy as np
import shapely

from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._table.kernel.arrays import RADIUS, Scene
from arenalos._table.kernel.trace import trace
from arenalos._table.model import gaps, places
from arenalos._table.model.side import Side, misfit
from arenalos._table.sight.answer import TableSight
from arenalos._table.sight.bodies import traced
from arenalos._table.sight.cells import fill, penalties, walkway_cover
from arenalos._table.sight.scene import aircraft_exempt, scene_for, without

_PARTS = {"wall": "the walls of ", "floor": "a floor of ", "deck": "the deck of "}


def explain(attacker: Side, target: Side) -> TableSight:
    """The shot between two sides of one spot each."""
    rules = attacker.rules
    cells = np.empty((1, 1), np.uint8)
    fill(cells, attacker, target)
    cell = int(cells[0, 0])
    ends = {"the attacker": attacker, "the target": target}
    distance = gaps.gap(gaps.extent(attacker), gaps.extent(target))
    reasons = [
        misfit(side.table, who, side.spots[0], side.model)
        for who, side in ends.items()
        if side.absent[0]
    ]
    blockers: dict[tuple[int, str], str] = {}
    if not reasons:
        blockers = _blockers(attacker, target)
        reasons += _standing(ends)
        if cell & VISIBLE:
            reasons += [*_cover(attacker, target, blockers), *_penalties(attacker, target)]
        else:
            together = " together" if len(blockers) > 1 else ""
            reasons.append(f"every line is blocked by {_listing(blockers)}{together}")
        reasons.append(f"the range is {distance:.2f} inches")
    return TableSight(
        attacker=places.labels(attacker.spots)[0],
        target=places.labels(target.spots)[0],
        rules=rules.name,
        visible=bool(cell & VISIBLE),
        cover=bool(cell & COVER),
        hindrance=0,
        modifier=cell >> COUNT_SHIFT,
        reasons=tuple(reasons),
        save_bonus=rules.cover_save if cell & COVER else 0,
        range=distance,
        blockers=tuple(dict.fromkeys(piece for piece, _ in blockers)),
    )


def _blockers(attacker: Side, target: Side) -> dict[tuple[int, str], str]:
    """The parts of pieces that the geometry's verdict rests on, with their names.

    Each is taken away in turn, the farthest from the attacker first, and left out if that changes
    nothing.
    """
    table, solids = attacker.table, attacker.table._solids
    row, column = traced(attacker)[1], traced(target)[1]
    cells = np.empty((1, 1), np.uint8)

    def verdict(scene: Scene) -> int:
        trace(scene, row, column, 0, 1, False, cells)
        return int(cells[0, 0])

    scene = scene_for(table, attacker.model, target.model, attacker.rules)
    original = verdict(scene)
    if original == VISIBLE:
        return {}
    ends = np.array([row.cylinders[0, :, 0], column.cylinders[0, :, 0]])
    near = solids.tree.query(
        shapely.linestrings(ends[:, :2]), predicate="dwithin", distance=ends[:, RADIUS].max() + 0.1
    )
    distances = shapely.distance(solids.shapes[near], shapely.points(ends[0, :2]))
    near = near[np.lexsort((near, -distances))]
    needed = []
    parts = zip(solids.piece[near].tolist(), solids.part[near].tolist(), strict=True)
    for piece, part in dict.fromkeys(parts):
        fewer = without(scene, (solids.piece == piece) & (solids.part == part))
        if verdict(fewer) == original:
            scene = fewer
        else:
            needed.append((piece, part))
    return {
        (piece, part): _PARTS.get(part, "") + table._title(piece) for piece, part in needed[::-1]
    }


def _listing(blockers: dict[tuple[int, str], str]) -> str:
    *others, last = blockers.values()
    return f"{', '.join(others)} and {last}" if others else last


def _standing(ends: dict[str, Side]) -> Iterator[str]:
    attacker, target = ends.values()
    title, rules = attacker.table._title, attacker.rules
    for (who, side), way in zip(ends.items(), ("from", "to"), strict=True):
        if side.proxy[0] >= 0:
            yield f"{who} is in {title(side.proxy[0])}: the shot is drawn {way} any part of it"
        for forest in side.pieces("forest"):
            yield f"{who} is in {title(forest)}, which therefore blocks nothing"
    if aircraft_exempt(attacker.model, target.model, rules):
        yield "forests block no line to or from this aircraft"


def _cover(attacker: Side, target: Side, blockers: dict[tuple[int, str], str]) -> Iterator[str]:
    title, rules = target.table._title, target.rules
    cover = f"cover (+{rules.cover_save} to the armour save)"
    part = "hull" if target.model.hull else "base"
    ruins = target.pieces("ruin") if rules.ruin_cover else []
    if target.exposed[0]:
        yield f"no cover: the target is on top of {title(target.pieces('container')[0])}"
    elif ruins:
        yield f"{cover}: the target is in {title(ruins[0])}"
    elif walkway_cover(attacker, target, np.array([0]))[0, 0]:
        walkway = min(target.pieces("walkway"), key=attacker.pieces("walkway").count)
        yield f"{cover}: the target is on {title(walkway)}"
    elif blockers:
        yield f"{cover}: part of the target's {part} is hidden by {_listing(blockers)}"
    elif target.proxy[0] >= 0:
        yield "no cover: these rules give none for being in a ruin"
    else:
        yield f"no cover: nothing that counts hides any of the target's {part}"
        for walkway in [] if rules.own_walkway_cover else attacker.pieces("walkway"):
            yield f"the attacker is on {title(walkway)}, which gives no cover against it"


def _penalties(attacker: Side, target: Side) -> Iterator[str]:
    rules = target.rules
    screened, leaving = (int(part[0, 0]) for part in penalties(attacker, target, np.array([0])))
    if screened:
        yield f"-{screened} to hit: the target is in a forest"
    elif target.pieces("forest") and target.model.wounds > rules.forest_wounds:
        yield f"no penalty to hit: the target has more than {rules.forest_wounds} wounds"
    if leaving:
        yield f"-{leaving} to hit: a large model shoots out of a forest"
