"""The pictures that colour each position: one view, exposure, and a change of rules."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.blocks import BLOCK_PAIRS, STRIP, count_columns, count_observers, split_rows
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.layers import unpack
from arenalos._core.matrix.matrix import Matrix, provenance_of
from arenalos._core.positions import Position, Positions, Selection
from arenalos._core.query import Query
from arenalos._draw import looks
from arenalos._draw.arena_map import ArenaMap
from arenalos._draw.canvas.paint import Paint, graded
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.looks import Look


def view(top: TopView, query: Query, origin: Position) -> Figure:
    """The picture of what one attacker sees, coloured by cover and hindrance."""
    los = query.matrix(_standing(query, origin))
    cells, fits = los.cells[0], top.map.fits(query.target)
    cover, count = cells & COVER > 0, np.minimum(cells >> COUNT_SHIFT, len(looks.HINDERED))
    classes = [(looks.CLEAR, cells == VISIBLE), (looks.COVERED, cells == VISIBLE | COVER)]
    for n, colour in enumerate(looks.HINDERED, 1):
        name = "seen, " + top.map.hindrance.format(n) + " or more" * (n == len(looks.HINDERED))
        classes.append((Look(name, colour, layer=2), count == n))
    classes += [(looks.STRIPES, cover & (count > 0)), (looks.HIDDEN, (cells == 0) & fits)]
    title = f"{query.arena.name}: what {los.rows[0]} sees"
    subtitle = (
        f"{np.count_nonzero(cells):,} of {fits.sum():,} positions, {cover.sum():,} of them in "
        f"cover. Rules: {query.variant.name}. {top.describe_units(query)}"
    )
    sheet = top.draw(title, subtitle, Paint(classes), los.rows)
    top.mark(los.rows[0], looks.ATTACKER, "A")
    return sheet.finish()


def exposure(top: TopView, query: Query, origins: Selection | None) -> Figure:
    """The heat map of the share of `origins` that see each position."""
    rows, source = _origins(top.map, query, origins)
    if not len(rows):
        raise ArenaError("exposure needs a position to be seen from, but got none")
    fits = top.map.fits(query.target)
    seen = count_observers(query, rows)
    share = np.where(fits & (seen > 0), seen / len(rows), np.nan)
    hidden = looks.HIDDEN._replace(name="seen by none"), fits & (seen == 0)
    paint = graded(share, f"share of {source} that see it", share=True, classes=[hidden])
    mean = seen.sum() / len(rows) / max(fits.sum(), 1)
    subtitle = (
        f"A position is seen by {mean:.0%} of {source} on average. "
        f"Rules: {query.variant.name}. {top.describe_units(query)}"
    )
    return top.draw(f"{query.arena.name}: exposure", subtitle, paint).finish()


def difference(top: TopView, old: Query, new: Query, origin: Position | None) -> Figure:
    """The picture of where two queries, which differ only in their rules, answer differently."""
    rows = old.positions("rows", None) if origin is None else _standing(old, origin)
    first, second, fits = old.variant.name, new.variant.name, top.map.fits(old.target)
    counts = np.zeros((3, len(fits)), np.int64)
    old = old._replace(progress=None)  # Each block is traced twice, but reported only once.
    for block, part in split_rows(new, len(rows), BLOCK_PAIRS // max(2 * len(fits), 1)):
        counts += _changes(old.matrix(rows[block]), part.matrix(rows[block]))
    gained, lost, altered = counts
    subtitle = (
        f"Lines of sight gained: {gained.sum():,}; lost: {lost.sum():,}; with other cover or "
        f"modifiers: {altered.sum():,}. {top.describe_units(old)}"
    )
    title, changed = f"{old.arena.name}: {first} against {second}", counts.sum(axis=0)
    if origin is None:
        same = looks.HIDDEN._replace(name="no difference", face="#e3e5e9"), fits & (changed == 0)
        name = "attackers for whom the answer differs"
        paint = graded(np.where(changed, changed, np.nan), name, ramp="cool", classes=[same])
        return top.draw(title, subtitle, paint).finish()
    los = old.matrix(rows)
    classes = [
        (Look(f"seen only under {first}", looks.LOST, layer=2), lost > 0),
        (Look(f"seen only under {second}", looks.GAINED, layer=2), gained > 0),
        (Look("cover or modifier differs", looks.ALTERED, layer=2), altered > 0),
        (looks.BOTH_SEE, (los.cells[0] != 0) & (changed == 0)),
        (looks.NEITHER_SEES, fits & (los.cells[0] == 0) & (changed == 0)),
    ]
    sheet = top.draw(f"{title}, from {los.rows[0]}", subtitle, Paint(classes), los.rows)
    top.mark(los.rows[0], looks.ATTACKER, "A")
    return sheet.finish()


def _standing(query: Query, origin: Position) -> Positions:
    """The attacker's place. One without room is refused, as all would look hidden from it."""
    at = query.position("the attacker", origin)
    if query.game.absent(query.arena, query.attacker, at) is not None:
        label = query.game.labels(query.arena, at)[0]
        raise ArenaError(f"the attacker has no room to stand at {label}: move it clear")
    return at


def _changes(old: Matrix, new: Matrix) -> NDArray[np.int64]:
    """Three counts for each target: the attackers that gain sight, lose it, and see differently."""
    counts = np.zeros((3, old.shape[1]), np.int64)
    for start in range(0, old.shape[0], STRIP):
        a, b = old.cells[start : start + STRIP], new.cells[start : start + STRIP]
        was, now = a != 0, b != 0
        modifiers = (
            unpack("modifier", a, provenance_of(old), None),
            unpack("modifier", b, provenance_of(new), None),
        )
        altered = was & now & ((a != b) | (modifiers[0] != modifiers[1]))
        counts += [count_columns(now > was), count_columns(now < was), count_columns(altered)]
    return counts


def _origins(arena_map: ArenaMap, query: Query, origins: Selection | None) -> tuple[Positions, str]:
    """The positions that an exposure is seen from, and a phrase for them. A zone's name will do."""
    if origins is None:
        return query.positions("origins", arena_map.fits(query.attacker)), "all positions"
    if isinstance(origins, str) and origins in arena_map.zones:
        inside = arena_map.fits(query.attacker, origins)
        return query.positions("origins", inside), f"the positions in the zone {origins}"
    try:
        rows = query.positions("origins", origins)
    except ArenaError as error:
        if not (arena_map.zones and isinstance(origins, str)):
            raise
        raise ArenaError(f"{error}. Or name a zone: {', '.join(arena_map.zones)}") from None
    return rows, f"the {len(rows):,} chosen positions"
