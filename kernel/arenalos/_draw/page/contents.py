"""All that a page holds: its positions, scenery, variants, units and answers."""

import itertools
import json
import shlex
from collections.abc import Sequence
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
from arenalos._draw.sketch import svg_path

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
    for end in {"from", "to"} & opening.keys():
        opening[end] = arena.labels[arena.index(opening[end])]
        if opening[end] not in labels:
            raise ArenaError(f"{opening[end]} is not in the area and storeys of the page")

    answers, matrices = PackedAnswers(arena_map, indices), []
    cases = list(itertools.product(named.values(), attacking, targeted))
    for done, (variant, attacker, target) in enumerate(cases):
        progress = part_of(query.progress, 100 * done, 100 * (done + 1), 100 * len(cases))
        case = query._replace(attacker=attacker, target=target, progress=progress).under(variant)
        matrices.append(answers.trace(case))

    def unit_choices(option: str, units: list[Any]) -> list[dict[str, Any]]:
        """A menu of units. Those that would share a name are listed by all their fields."""
        names = [arena_map.menu_name(unit) for unit in units]
        keys = [spell_unit(fields_of(unit)) for unit in units]
        return [
            {
                "key": key,
                "name": name if names.count(name) == 1 else key,
                "option": "" if unit == game.traits.default_unit else shlex.join([option, key]),
                "fits": arena_map.fits(unit)[indices].astype(int).tolist(),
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
        "labels": labels,
        "rangeSteps": arena_map.range_steps,
        "rangeUnit": game.traits.distance_unit,
        "hindrance": arena_map.hindrance,
        "choices": {
            "rules": [rules_choice(*each) for each in named.items()],
            "attacker": unit_choices("--attacker", attacking),
            "target": unit_choices("--target", targeted),
        },
        "matrices": matrices,  # by rules, then attacker, then target
        **_geometry(arena_map, indices),
    }
    return packed(json.dumps(facts).encode()), answers.arrays


def _as_typed(variant: Any) -> str:
    """A variant as `--rules` takes it. FILE stands for the file of a function that names none."""
    if is_function(variant):
        typed = isinstance(variant, FileFunction)
        return str(variant) if typed else f"FILE.py:{getattr(variant, '__name__', 'NAME')}"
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
        storeys.append({"number": number, "name": caption, "paths": paths, "texts": sketch.texts})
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
