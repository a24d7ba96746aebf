"""`los_matrix` and `line_of_sight` on hexes."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, thread_count
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.resolve import pack
from arenalos._hex.sight.compiled import Compiled, with_newest
from arenalos._hex.sight.explain import HexSight, explain
from arenalos._hex.sight.fill import fill
from arenalos._hex.sight.job import Job
from arenalos._io import memory
from arenalos._matrix.matrix import Matrix, Provenance, new_cells
from arenalos._rules.hexes import Rules, Unit

_MECH = Unit()


def los_matrix(
    arena: HexArena,
    *,
    attacker: Any,
    target: Any,
    rules: Any,
    rows: Any,
    columns: Any,
    threads: int | None,
    progress: Progress | None,
) -> Matrix:
    attacker, target, rules = (
        _unit("attacker", attacker),
        _unit("target", target),
        _rules(arena, rules),
    )
    threads = thread_count(threads)
    everywhere = arena._layout.positions
    row_places = everywhere if rows is None else _places(arena, "rows", rows)
    column_places = everywhere if columns is None else _places(arena, "columns", columns)
    if (
        len(row_places) == len(column_places)
        and row_places is not column_places
        and (row_places == column_places).all()
    ):
        row_places = column_places
    sorted_rows, row_order = _sorted(row_places, everywhere)
    sorted_columns, column_order = _sorted(column_places, everywhere)
    shuffled = row_order is not None or column_order is not None
    if shuffled:
        size = len(row_places) * len(column_places) + len(sorted_rows) * len(sorted_columns)
        memory.require(size, "a matrix of positions out of order", "Ask for fewer, or in order")
    cells = new_cells(len(sorted_rows), len(sorted_columns))

    compiled = _compiled(arena, rules)
    targets = compiled.stand(sorted_columns, target.height)
    if cells.size:
        same = row_places is column_places and attacker.height == target.height
        attackers = targets if same else compiled.stand(sorted_rows, attacker.height)
        fill(Job(compiled, attackers, targets, cells, threads, progress))
    units = targets.table
    if shuffled:
        across = np.arange(len(units)) if column_order is None else column_order
        down = np.arange(len(cells)) if row_order is None else row_order
        cells, units = cells[down[:, None], across], units[across]
    question = rules, attacker, target, row_places, column_places
    return Matrix(cells, functools.partial(_describe, arena, *question, units), threads)


def line_of_sight(
    arena: HexArena, origin: Any, to: Any, *, attacker: Any, target: Any, rules: Any
) -> HexSight:
    attacker, target, rules = (
        _unit("attacker", attacker),
        _unit("target", target),
        _rules(arena, rules),
    )
    compiled = _compiled(arena, rules)
    ends = [
        compiled.stand(_places(arena, "a position", [place]), unit.height).table
        for place, unit in ((origin, attacker), (to, target))
    ]
    own, cover = _modifiers(rules, ends[1])
    return explain(compiled, rules, ends[0], ends[1], int(own[0]), int(cover[0]))


def _unit(role: str, unit: Any) -> Unit:
    if unit is None:
        return _MECH
    if not isinstance(unit, Unit):
        raise ArenaError(
            f"on hexes the {role} must be a Unit, such as Unit(height=2), not {unit!r}"
        )
    return unit


def _rules(arena: HexArena, rules: Any) -> Rules:
    if rules is None:
        return arena.rules
    if isinstance(rules, str):
        return Rules.named(rules)
    if not isinstance(rules, Rules):
        raise ArenaError(f"on hexes the rules must be a name or a Rules value, not {rules!r}")
    return rules


def _places(arena: HexArena, what: str, chosen: Any) -> Ints:
    """The places that labels or indices name, as rows of (column, row, half, level)."""
    positions = arena._layout.positions
    if type(chosen) is list and all(type(n) is int and 0 <= n < len(positions) for n in chosen):
        return positions.take(chosen, axis=0)
    if isinstance(chosen, slice):
        try:
            return positions[chosen]
        except (TypeError, ValueError):
            raise ArenaError(f"{what} cannot be {chosen!r}") from None
    if isinstance(chosen, np.ndarray) and chosen.ndim == 0:
        chosen = chosen.item()
    if isinstance(chosen, str | bytes) or not isinstance(chosen, Iterable):
        chosen = [chosen]
    if isinstance(chosen, range) and chosen:
        _index(arena, what, chosen[0]), _index(arena, what, chosen[-1])
        chosen = np.arange(chosen.start, chosen.stop, chosen.step)
    if isinstance(chosen, np.ndarray) and chosen.ndim == 1 and len(chosen):
        if chosen.dtype.kind == "b" and len(chosen) == len(positions):
            return positions[chosen]
        if chosen.dtype.kind in "iu":
            _index(arena, what, chosen.min()), _index(arena, what, chosen.max())
            return positions[chosen]
    places = [
        arena._locate(item) if isinstance(item, str) else positions[_index(arena, what, item)]
        for item in chosen
    ]
    return np.array(places, np.int32).reshape(-1, 4)


def _index(arena: HexArena, what: str, index: Any) -> int:
    count = len(arena._layout.positions)
    if isinstance(index, bool) or not isinstance(index, int | np.integer):
        raise ArenaError(f"{what}: {index!r} is neither a label, such as '0512@4', nor an index")
    if not 0 <= index < count:
        raise ArenaError(
            f"{what}: index {index} is out of range; {arena.name} has 0 to {count - 1}"
        )
    return int(index)


def _sorted(places: Ints, everywhere: Ints) -> tuple[Ints, NDArray[np.intp] | None]:
    """The distinct places in matrix order, and where each given one went if any moved."""
    if places is everywhere or len(places) < 2 or ((keys := pack(places))[1:] > keys[:-1]).all():
        return places, None
    _, first, order = np.unique(keys, return_index=True, return_inverse=True)
    return places[first], order


def _compiled(arena: HexArena, rules: Rules) -> Compiled:
    kept: dict[Rules, Compiled] = arena._cache.get("sight", {})
    if (compiled := kept.get(rules)) is None:
        compiled = Compiled(arena._layout, rules)
        arena._cache["sight"] = with_newest(kept, rules, compiled)
    return compiled


def _modifiers(rules: Rules, targets: Ints) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """What each target adds by where it stands, and what partial cover would add to that."""
    wading = targets[:, a.STATE] & (a.TALL | a.WET | a.SUBMERGED) == a.TALL | a.WET
    own = targets[:, a.OWN_POINTS] + rules.wading_modifier * wading
    return own.astype(np.uint8), (rules.cover_modifier * ~wading).astype(np.uint8)


def _describe(
    arena: HexArena,
    rules: Rules,
    attacker: Unit,
    target: Unit,
    rows: Ints,
    columns: Ints,
    targets: Ints,
) -> Provenance:
    def labels(places: Ints) -> tuple[str, ...]:
        if len(places) > 1 and np.array_equal(places, arena._layout.positions):
            return arena.labels
        return tuple(arena._label(tuple(place)) for place in places.tolist())

    own, cover = _modifiers(rules, targets)
    return Provenance(
        grid=arena.grid,
        arena=arena.name,
        fingerprint=arena.fingerprint,
        rules=rules,
        attacker=attacker,
        target=target,
        rows=labels(rows),
        columns=labels(columns),
        target_modifier=own,
        cover_modifier=cover,
    )
