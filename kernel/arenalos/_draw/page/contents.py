"""All that a page holds: its positions, scenery, variants, units and answers."""

import itertools
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._api.functionfile import FileFunction
from arenalos._api.rulesfile import variants
from arenalos._base.errors import ArenaError
from arenalos._core.arena import Game
from arenalos._core.blocks import part_of
from arenalos._core.matrix.provenance import fields_of, spell_unit
from arenalos._core.query import Query, checked_unit
from arenalos._core.rules.custom import is_function
from arenalos._draw import looks
from arenalos._draw.arena_map import ArenaMap, one_or_many
from arenalos._draw.games import map_of
from arenalos._draw.page.answers import PackedAnswers, packed
from arenalos._draw.sketch import Sketch, svg_path

MOST_POSITIONS = 5_000  # a browser holds a few whole matrices at once
MOST_PAIRS = 200_000_000  # over all the variants and units
_PAIRS_UNASKED = 30_000_000  # a page offers every variant by default only within this many pairs


def contents(
    query: Query,
    *,
    rules: object = None,
    attackers: object = None,
    targets: object = None,
    storeys: object = None,
    area: object = None,
    source: Sequence[str] = ("ARENA",),
    opening: dict[str, str] | None = None,
) -> tuple[str, list[str]]:
    """The JSON that the page's script reads, and the arrays that it refers to by index, all packed.

    Args:
        source: The words that name the arena in the `arenalos los` commands that the page shows.
        opening: The view to open at if the address names none, as the keys and values of one.
            Its `origins` is the name of a zone, or a position.

    The other keywords are those of `plot.page`.
    """
    game, arena = query.game, query.arena
    arena_map = map_of(arena, area)
    named = dict(variants(arena, rules))
    attacking, targeted = _units(game, "an attacker", attackers), _units(game, "a target", targets)
    indices = _chosen(arena.name, arena_map, storeys)
    pairings = len(attacking) * len(targeted)
    if rules is None and len(named) * pairings * len(indices) ** 2 > _PAIRS_UNASKED:
        named = {arena.rules.name: arena.rules}
    _require_room(arena.name, arena_map, len(indices), len(named) * pairings)
    labels = [arena.labels[n] for n in indices]
    opening = dict(opening or {})
    if (origins := opening.get("origins")) in arena_map.zones:
        opening["origins"] = f"zone:{origins}"
    elif origins is not None:
        opening |= {"origins": "from", "from": origins}
    for end in {"from", "to"} & opening.keys():
        try:
            opening[end] = arena.labels[arena.index(opening[end])]
        except ArenaError as error:
            zones = ", ".join(arena_map.zones) * (origins is not None and end == "from")
            raise ArenaError(f"{error}. Or name a zone: {zones}" if zones else str(error)) from None
        if opening[end] not in labels:
            raise ArenaError(f"{opening[end]} is not in the area and storeys of the page")

    # A shot back has the units exchanged too, which may be a pairing that the menus lack.
    answers, matrices = PackedAnswers(arena_map, indices), []
    offered = list(itertools.product(named, attacking, targeted))
    both_ways = ((name, *units) for name, *pair in offered for units in (pair, pair[::-1]))
    numbers = {case: n for n, case in enumerate(dict.fromkeys(both_ways))}
    for (name, attacker, target), done in numbers.items():
        progress = part_of(query.progress, 100 * done, 100 * (done + 1), 100 * len(numbers))
        case = query._replace(attacker=attacker, target=target, progress=progress)
        matrices.append(answers.trace(case.under(named[name])))

    def fitting(unit: Any, zone: str | None = None) -> list[int]:
        return [int(fits) for fits in arena_map.fits(unit, zone)[indices].tolist()]

    def unit_choices(option: str, units: list[Any]) -> list[dict[str, Any]]:
        """A menu of units. Those that would share a name are listed by all their fields."""
        names = [arena_map.menu_name(unit) for unit in units]
        keys = [spell_unit(fields_of(unit)) for unit in units]
        return [
            {
                "key": key,
                "name": name if names.count(name) == 1 else key,
                "option": "" if unit == game.traits.default_unit else shlex.join([option, key]),
                "fits": fitting(unit),
                "zones": [fitting(unit, zone) for zone in arena_map.zones],
            }
            for unit, name, key in zip(units, names, keys, strict=True)
        ]

    def rules_choice(name: str, variant: Any) -> dict[str, Any]:
        option = shlex.join(["--rules", _as_typed(variant)])
        return {"key": name, "name": name, "option": "" if variant == arena.rules else option}

    facts = {
        "name": arena.name,
        "command": shlex.join(["arenalos", "los", *source]),
        "opening": opening,
        "grid": arena.grid,
        "size": arena.size,
        "labels": labels,
        "zones": list(arena_map.zones),
        "rangeSteps": arena_map.range_steps,
        "rangeUnit": game.traits.distance_unit,
        "hindrance": arena_map.hindrance,
        "choices": {
            "rules": [rules_choice(*each) for each in named.items()],
            "attacker": unit_choices("--attacker", attacking),
            "target": unit_choices("--target", targeted),
        },
        "matrices": matrices,
        # By rules, then attacker, then target: the matrix of the shot, and that of the shot back.
        "cases": [(numbers[name, a, t], numbers[name, t, a]) for name, a, t in offered],
        "why": answers.reasons.contents(),
        **_geometry(arena_map, indices),
    }
    return packed(json.dumps(facts).encode()), answers.arrays


def _as_typed(variant: Any) -> str:
    """A variant as `--rules` takes it. FILE stands for the file of a function that names none."""
    if isinstance(variant, FileFunction):
        return f"{Path(variant.path).name}:{variant.name}"  # its folder is the author's own affair
    if is_function(variant):
        return f"FILE.py:{getattr(variant, '__name__', 'NAME')}"
    return str(variant.name.replace(" with ", ",").replace(" ", ""))


def _units(game: Game, what: str, given: object) -> list[Any]:
    """The different units of one menu, checked. If none is given, the game's default."""
    units = list(one_or_many(given)) or [None]
    return list(dict.fromkeys(checked_unit(game, what, unit) for unit in units))


def _chosen(name: str, arena_map: ArenaMap, storeys: object) -> NDArray[np.intp]:
    """The indices of the positions that lie in the page's area and storeys."""
    wanted = arena_map.inside
    if storeys is not None:
        wanted = wanted & np.isin(arena_map.storey_of, arena_map.checked_storeys(storeys))
    if not wanted.any():
        raise ArenaError(f"{name} has no position to show there")
    return np.flatnonzero(wanted)


def _require_room(name: str, arena_map: ArenaMap, count: int, matrices: int) -> None:
    """Refuse a page that would be too large, and say what would make it fit."""
    most = min(MOST_POSITIONS, int((MOST_PAIRS / matrices) ** 0.5))
    if count > most:
        crowded = most < MOST_POSITIONS
        raise ArenaError(
            f"{name} is too large for a page: it has {count:,} positions, and a page holds {most:,}"
            + f" with {matrices} combinations of variants and units" * crowded
            + f". It would fit with {arena_map.option_to_shrink(count, most)}"
            + ", or with fewer variants and units" * (count <= MOST_POSITIONS)
        )


def _geometry(arena_map: ArenaMap, indices: NDArray[np.intp]) -> dict[str, Any]:
    """The page's map, with y downwards: the positions' points and cells, and the scenery."""
    spots, axes = arena_map.arena.coordinates[indices, :2], (1, -1 if arena_map.y_upwards else 1)
    # Cells come in few shapes, so each shape is stored once. Adding 0.0 turns -0.0 into 0.0.
    offsets = ((arena_map.cells(indices) - spots[:, None]) * axes).round(4) + 0.0
    outlines, outline_of = np.unique(offsets, axis=0, return_inverse=True)
    numbers, storey_of = np.unique(arena_map.storey_of[indices], return_inverse=True)
    storeys = []
    for number in numbers.tolist():
        sketch = arena_map.sketch(number)
        paths = sorted(sketch.paths, key=lambda path: path["layer"])
        caption = arena_map.caption(number)
        gaps = Sketch(sketch.points, y_upwards=arena_map.y_upwards)
        gaps.geometry(arena_map.without_positions(number), looks.HIDDEN)
        storeys.append(
            {
                "number": number,
                "name": caption,
                "paths": paths,
                "texts": sketch.texts,
                "noRoom": "".join(path["path"] for path in gaps.paths),
            }
        )
    return {
        "box": arena_map.page_bounds,
        "step": arena_map.step,
        "spots": (spots * axes).round(4).tolist(),
        "outlines": [svg_path(corners) + "Z" for corners in outlines],
        "outlineOf": outline_of.ravel().tolist(),
        "storeys": storeys,
        "storeyOf": storey_of.tolist(),
        "answerLayer": looks.CLEAR.layer,
    }
