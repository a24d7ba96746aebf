"""One shot, with its reasons. The verdict is a matrix's cell, so the two cannot disagree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._table.model import places
from arenalos._table.model.solids import Solids
from arenalos._table.model.table import misfit, title_of
from arenalos._table.sight.answer import TableSight
from arenalos._table.sight.blockers import OUTLINES, aircraft_exempt, obscuring
from arenalos._table.sight.fill import setting_of
from arenalos._table.sight.kernel.arrays import BOTTOM, NOWHERE, TOP, Scene, lane_for
from arenalos._table.sight.kernel.records import HIDES, SCREEN, SEES_OUT, SHELTERS, SIGHT, TOUCHES
from arenalos._table.sight.kernel.rules import forest_penalties, walkway_cover
from arenalos._table.sight.kernel.steps import is_needed
from arenalos._table.sight.kernel.trace import trace
from arenalos._table.sight.mid_air import mid_air
from arenalos._table.sight.plunging import plunges
from arenalos._table.sight.ray import between, near_the_line
from arenalos._table.sight.scene import SEAM
from arenalos._table.sight.shots import NO_RANGES, shoot
from arenalos._table.sight.side import Side, ranges

_PARTS = {
    "wall": "the walls of ",
    "floor": "a floor of ",
    "deck": "the deck of ",
    "window": "a low opening, which counts as solid, of ",
    "footprint": "the footprint of ",
}
_PLUNGING = {"hit": "+1 to hit", "penetration": "1 more armour penetration"}

Blockers = dict[tuple[int, str], str]
"""The words for some parts of pieces, each given by its piece's index and the kind of part."""


def explain(attacker: Side, target: Side) -> TableSight:
    """The shot between two sides of one spot each."""
    rules = attacker.rules
    setting = setting_of(attacker, target)
    cell = int(shoot(setting, attacker.figures, target.figures)[0, 0, 0])
    ends = {"the attacker": attacker, "the target": target}
    inches = ranges(attacker, target)
    distance = float(inches[0, 0])
    reasons = [
        misfit(side.table, who, side.spots[0], side.model)
        for who, side in ends.items()
        if side.absent[0]
    ]
    units = (attacker.crowd, [attacker.model]), (target.crowd, [target.model])
    from_above = cell and plunges(attacker.table, rules, *units, inches)[0, 0]
    plunging = rules.plunging_fire if from_above else "none"
    blockers: Blockers = {}
    if not reasons:
        blockers = _blockers(attacker, target)
        aloft = (mid_air(s.table, who, s.model, s.spots[0]) for who, s in ends.items())
        reasons += filter(None, aloft)
        if cell & VISIBLE:
            reasons += _cover(attacker, target, blockers, bool(cell & COVER))
            reasons += _penalties(attacker, target)
            reasons += [f"plunging fire: {_PLUNGING[plunging]}"] if plunging != "none" else []
            reasons += _hidden(target, distance, seen=True)
        elif target.placed.hidden and _look(SIGHT, setting.scenes[SIGHT], attacker, target):
            reasons += _hidden(target, distance, seen=False)
            blockers = {(target.related(HIDES)[0], "footprint"): ""}
        else:
            together = " together" if len(blockers) > 1 else ""
            reasons.append(f"every line is blocked by {_listing(blockers)}{together}")
        reasons += [*_standing(ends), *_footprints(attacker, target)]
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
        plunging_hit=int(plunging == "hit"),
        plunging_penetration=int(plunging == "penetration"),
        placed=not (attacker.absent[0] or target.absent[0]),
    )


def _look(look: int, scene: Scene, attacker: Side, target: Side) -> int:
    """The cell from one look alone: at any range, and with cover if any part is hidden."""
    rules = attacker.layout.terrain.rules._replace(hidden_range=np.inf, cover_share=0.0)
    cells = np.full((1, 1, 1), 0 if look == SIGHT else VISIBLE, np.uint8)
    ends = attacker.figures, target.figures
    trace(scene, rules, look, *ends, attacker.crowd, 0, 1, False, NO_RANGES, np.inf, cells)
    return int(cells[0, 0, 0])


def only(scene: Scene, solids: Solids, kept: NDArray[np.bool_]) -> Scene:
    """`scene` with just the `kept` prisms blocking, each between its own heights."""
    cylinders, (group, lane) = scene.cylinders.copy(), lane_for(np.arange(len(kept)))
    cylinders[group, BOTTOM, lane] = np.where(kept, solids.bottom - SEAM, NOWHERE[BOTTOM])
    cylinders[group, TOP, lane] = np.where(kept, solids.top + SEAM, NOWHERE[TOP])
    return scene._replace(cylinders=cylinders)


def _blockers(attacker: Side, target: Side) -> Blockers:
    """The parts of pieces that the geometry's verdict rests on, with their names.

    Each is taken away in turn, solids before footprints and the farthest from the attacker first,
    and left out if that changes nothing.
    """
    table, (solids, scene, row, column) = attacker.table, between(attacker, target)
    original = _look(SIGHT, scene, attacker, target)
    if original == VISIBLE:
        return {}
    near = near_the_line(solids, row, column)
    distances = shapely.distance(solids.shapes[near], shapely.points(row.cylinders[0, :2, 0]))
    needed, kept = [], np.ones(len(solids.piece), np.bool_)
    named = np.where(np.isin(solids.part, OUTLINES), "footprint", solids.part)
    near = near[np.lexsort((near, -distances, named[near] == "footprint"))]
    parts = zip(solids.piece[near].tolist(), named[near].tolist(), strict=True)
    for piece, part in dict.fromkeys(parts):
        fewer = kept & ((solids.piece != piece) | (named != part))
        if _look(SIGHT, only(scene, solids, fewer), attacker, target) == original:
            kept = fewer
        else:
            needed.append((piece, part))
    return {
        (piece, part): _PARTS.get(part, "") + title_of(table, piece) for piece, part in needed[::-1]
    }


def _listing(blockers: Blockers) -> str:
    """The blockers in words, as "a, b and c"."""
    *others, last = blockers.values()
    return f"{', '.join(others)} and {last}" if others else last


def _standing(ends: dict[str, Side]) -> Iterator[str]:
    """The sentences about the ruins and forests that the models are in, and about aircraft."""
    attacker, target = ends.values()
    title, rules = partial(title_of, attacker.table), attacker.rules
    for (who, side), way in zip(ends.items(), ("from", "to"), strict=True):
        if side.proxy[0] >= 0:
            yield f"{who} is in {title(side.proxy[0])}: the shot is drawn {way} any part of it"
        for forest in side.pieces("forest") if rules.footprints == "none" else []:
            yield f"{who} is in {title(forest)}, which therefore blocks nothing"
    if aircraft_exempt(attacker.model, target.model, rules):
        what = "forests" if rules.footprints == "none" else "forests and footprints"
        yield f"{what} block no line to or from this aircraft"


def _footprints(attacker: Side, target: Side) -> Iterator[str]:
    """A sentence for each blocking footprint that either model touches."""
    table, rules = attacker.table, attacker.rules
    if rules.footprints == "none" or aircraft_exempt(attacker.model, target.model, rules):
        return
    touching = (attacker.relations | target.relations) & TOUCHES != 0
    for piece in np.flatnonzero(obscuring(table, rules.footprints) & touching).tolist():
        title, sees_out = title_of(table, piece), attacker.relations[piece] & SEES_OUT
        if sees_out or target.relations[piece] & TOUCHES:
            who = "the attacker" if sees_out else "the target"
            yield f"{who} is within {title}, whose footprint therefore blocks nothing"
        else:
            yield f"the attacker is only partly within {title}, so it does not see across it"


def _hidden(target: Side, distance: float, *, seen: bool) -> Iterator[str]:
    """The sentence about the Hidden rule, if it applies to the target."""
    rules = target.rules
    for piece in target.related(HIDES)[:1]:
        hidden = f"the target is hidden in {title_of(target.table, piece)}"
        if seen:
            yield f"{hidden}, but near enough to be seen"
        elif distance > rules.hidden_range or target.proxy[0] >= 0:
            yield f"{hidden}: it is visible only within {rules.hidden_range:g} inches"
        else:
            yield (
                f"{hidden}, and has gone to ground behind dense scenery: it is visible only "
                f"within {rules.gone_to_ground_range:g} inches"
            )


def _cover(attacker: Side, target: Side, blockers: Blockers, has_cover: bool) -> Iterator[str]:
    """The sentences that say why a visible target has cover, or has none."""
    title, rules = partial(title_of, target.table), target.rules
    effects = [f"+{rules.cover_save} to the armour save"] * bool(rules.cover_save)
    effects += [f"-{rules.cover_penalty} to hit"] * bool(rules.cover_penalty)
    cover = f"cover ({', '.join(effects)})" if effects else "cover"
    part = "the target's hull" if target.model.hull else "the target's base"
    part = "the target" if rules.whole_body or rules.cover_share else part
    share = f"{rules.cover_share * 100:g}%"
    if target.placed.exposed:
        yield f"no cover: the target is on top of {title(target.pieces('container')[0])}"
    elif target.placed.sheltered:
        yield f"{cover}: the target is in {title(target.related(SHELTERS)[0])}"
    elif walkway_cover(rules, attacker.relations, target.placed, target.relations):
        walkway = min(target.pieces("walkway"), key=attacker.pieces("walkway").count)
        yield f"{cover}: the target is on {title(walkway)}"
    elif _is_screened(attacker, target):
        yield f"{cover}: the target is seen across a forest"
    elif blockers and has_cover:
        much = f"at least {share}" if rules.cover_share else "part"
        yield f"{cover}: {much} of {part} is hidden by {_listing(blockers)}"
    elif blockers:
        yield f"no cover: under {share} of {part} is hidden by {_listing(blockers)}"
    elif target.proxy[0] >= 0:
        yield "no cover: these rules give none for being in a ruin"
    else:
        yield f"no cover: nothing that counts hides any of {part}"
        for walkway in [] if rules.own_walkway_cover else attacker.pieces("walkway"):
            yield f"the attacker is on {title(walkway)}, which gives no cover against it"


def _is_screened(attacker: Side, target: Side) -> bool:
    """Whether the target would have cover for being seen across a forest."""
    setting = setting_of(attacker, target)
    scene = setting.scenes[SCREEN]
    return is_needed(setting, SCREEN) and bool(_look(SCREEN, scene, attacker, target) & COVER)


def _penalties(attacker: Side, target: Side) -> Iterator[str]:
    """The sentences about forests and the roll to hit."""
    rules = target.rules
    ends = attacker.placed, attacker.relations, target.placed, target.relations
    screened, leaving = forest_penalties(rules, *ends)
    if screened:
        yield f"-{screened} to hit: the target is in a forest"
    elif rules.forest_penalty and target.placed.in_forest and target.placed.large:
        yield f"no penalty to hit: the target has more than {rules.forest_wounds} wounds"
    if leaving:
        yield f"-{leaving} to hit: a large model shoots out of a forest"
