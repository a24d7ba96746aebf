"""All that a page holds: its positions, scenery, variants, units and answers."""

import itertools
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._api.rulesfile import variants
from arenalos._base.errors import ArenaError, whole_number
from arenalos._core.arena import Game
from arenalos._core.blocks import part_of
from arenalos._core.matrix.provenance import fields_of, spell_unit
from arenalos._core.query import Query, checked_unit
from arenalos._draw import games
from arenalos._draw.page.answers import Answers
from arenalos._draw.scenery import looks
from arenalos._draw.scenery.page_map import PageMap
from arenalos._draw.scenery.sketch import svg_path

MOST_POSITIONS = 5_000  # a browser holds a few whole matrices at once
MOST_PAIRS = 200_000_000  # over all the variants and units
_PAIRS_UNASKED = 30_000_000  # the most that a page takes on to offer variants that nobody named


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
) -> tuple[dict[str, Any], list[str]]:
    """What the script reads, and the packed arrays that this refers to by number.

    `source` names the arena to a command. `opening` is the view for an address that has none.
    """
    game, arena = query.game, query.arena
    page_map: PageMap = games.page_map(arena, area)
    named = dict(variants(arena, rules))
    attacking, targeted = _units(game, "an attacker", attackers), _units(game, "a target", targets)
    indices = _chosen(arena.name, page_map, storeys)
    pairings = len(attacking) * len(targeted)
    if rules is None and len(named) * pairings * len(indices) ** 2 > _PAIRS_UNASKED:
        named = {arena.rules.name: arena.rules}
    _require_room(arena.name, page_map, len(indices), len(named) * pairings)
    labels = [arena.labels[n] for n in indices]
    opening = dict(opening or {})
    for end in {"from", "to"} & opening.keys():
        opening[end] = arena.labels[arena.index(opening[end])]
        if opening[end] not in labels:
            raise ArenaError(f"{opening[end]} is not in the area and storeys of the page")

    answers, matrices = Answers(page_map, indices), []
    cases = list(itertools.product(named.values(), attacking, targeted))
    for done, (variant, attacker, target) in enumerate(cases):
        progress = part_of(query.progress, 100 * done, 100 * (done + 1), 100 * len(cases))
        case = query._replace(rules=variant, attacker=attacker, target=target, progress=progress)
        matrices.append(answers.trace(case))

    def unit_choices(option: str, units: list[Any]) -> list[dict[str, Any]]:
        names = [page_map.describe_unit(unit) for unit in units]
        keys = [spell_unit(fields_of(unit)) for unit in units]
        return [
            {
                "key": key,
                "name": name if names.count(name) == 1 else key,
                "option": "" if unit == game.traits.default_unit else shlex.join([option, key]),
                "fits": page_map.fits(unit)[indices].astype(int).tolist(),
            }
            for unit, name, key in zip(units, names, keys, strict=True)
        ]

    def rules_choice(name: str, variant: Any) -> dict[str, Any]:
        option = shlex.join(["--rules", variant.name.replace(" with ", ",").replace(" ", "")])
        return {"key": name, "name": name, "option": "" if variant == arena.rules else option}

    return {
        "name": arena.name,
        "command": shlex.join(["arenalos", "los", *source]),
        "opening": opening,
        "labels": labels,
        "rangeSteps": page_map.range_steps,
        "rangeUnit": game.traits.distance_unit,
        "hindrance": page_map.hindrance,
        "choices": {
            "rules": [rules_choice(*each) for each in named.items()],
            "attacker": unit_choices("--attacker", attacking),
            "target": unit_choices("--target", targeted),
        },
        "matrices": matrices,  # by rules, then attacker, then target
        **_geometry(page_map, indices),
    }, answers.arrays


def _listed(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str | bytes) else [given]


def _units(game: Game, what: str, given: object) -> list[Any]:
    return list(dict.fromkeys(checked_unit(game, what, unit) for unit in _listed(given) or [None]))


def _chosen(name: str, page_map: PageMap, storeys: object) -> NDArray[np.intp]:
    """The positions on the page."""
    wanted = page_map.inside
    if storeys is not None:
        last = page_map.storey_count - 1
        numbers = [whole_number(f"a storey of {name}", n, 0, last) for n in _listed(storeys)]
        wanted = wanted & np.isin(page_map.storeys, numbers)
    if not wanted.any():
        raise ArenaError(f"{name} has no position to show there")
    return np.flatnonzero(wanted)


def _require_room(name: str, page_map: PageMap, count: int, matrices: int) -> None:
    most = min(MOST_POSITIONS, int((MOST_PAIRS / matrices) ** 0.5))
    if count > most:
        crowded = most < MOST_POSITIONS
        raise ArenaError(
            f"{name} is too large for a page: it has {count:,} positions, and a page holds {most:,}"
            + f" with {matrices} combinations of variants and units" * crowded
            + f". It would fit with {page_map.smaller(count, most)}"
            + ", or with fewer variants and units" * (count <= MOST_POSITIONS)
        )


def _geometry(page_map: PageMap, indices: NDArray[np.intp]) -> dict[str, Any]:
    outlines, outline_of = np.unique(
        page_map.outlines(indices).round(4) + 0.0, axis=0, return_inverse=True
    )
    numbers, storey_of = np.unique(page_map.storeys[indices], return_inverse=True)
    storeys = []
    for number in numbers.tolist():
        sketch = page_map.sketch(number)
        paths = sorted(sketch.paths, key=lambda path: path["layer"])
        caption = page_map.caption(number)
        storeys.append({"number": number, "name": caption, "paths": paths, "texts": sketch.texts})
    return {
        "box": page_map.box,
        "step": page_map.step,
        "spots": page_map.spots[indices].round(4).tolist(),
        "outlines": [svg_path(corners) + "Z" for corners in outlines],
        "outlineOf": outline_of.ravel().tolist(),
        "storeys": storeys,
        "storeyOf": storey_of.tolist(),
        "answerLayer": looks.CLEAR.layer,
    }
