"""The pictures that colour each position: one view, exposure, and a change of rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from matplotlib.figure import Figure
from numpy.typing import NDArray

from arenalos._api import los_matrix
from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress
from arenalos._canvas import looks
from arenalos._canvas.looks import Look
from arenalos._canvas.paint import Mask, Paint, graded
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._matrix.layers import unpack
from arenalos._matrix.matrix import Matrix
from arenalos._plot import words
from arenalos._plot.maps import Maps
from arenalos._table.model import places
from arenalos._table.play.report import fits

Options = dict[str, Any]  # keywords of `los_matrix`
_BLOCK_PAIRS = 48 << 20
_STRIP = 255  # rows: their count fits in a byte


def view(maps: Maps, arena: Any, origin: Any, options: Options) -> Figure:
    los = los_matrix(arena, rows=[origin], **options)
    cells, stands = los.cells[0], _stands(arena, los.target)
    cover, count = cells & COVER > 0, np.minimum(cells >> COUNT_SHIFT, len(looks.HINDERED))
    classes = [(looks.CLEAR, cells == VISIBLE), (looks.COVERED, cells == VISIBLE | COVER)]
    for n, colour in enumerate(looks.HINDERED, 1):
        name = f"seen, hindrance +{n}" if arena.grid == "hex" else f"seen, -{n} to hit"
        more = " or more" * (n == len(looks.HINDERED))
        classes.append((Look(name + more, colour, layer=2), count == n))
    classes += [(looks.STRIPES, cover & (count > 0)), (looks.HIDDEN, (cells == 0) & stands)]
    seen = np.count_nonzero(cells)
    subtitle = (
        f"{seen:,} of {stands.sum():,} positions, {cover.sum():,} of them in cover. "
        f"{words.terms(los)}"
    )
    sheet = maps.draw(f"{arena.name}: what {los.rows[0]} sees", subtitle, Paint(classes), los.rows)
    maps.mark(los.rows[0], looks.ATTACKER, "A")
    return sheet.finish()


def exposure(
    maps: Maps, arena: Any, origins: Any, options: Options, progress: Progress | None
) -> Figure:
    terms = los_matrix(arena, rows=[], **options)
    rows, source = _origins(arena, origins, terms.attacker)
    seen = np.zeros(terms.shape[1], np.int64)
    for block in _blocks(rows, len(seen), progress):
        cells = los_matrix(arena, rows=block, **options).cells
        for start in range(0, len(cells), _STRIP):
            seen += _count(cells[start : start + _STRIP] != 0)
        del cells  # before the next block is traced
    stands = _stands(arena, terms.target)
    share = np.where(stands & (seen > 0), seen / len(rows), np.nan)
    hidden = looks.HIDDEN._replace(name="seen by none"), stands & (seen == 0)
    paint = graded(share, f"share of {source} that see it", share=True, classes=[hidden])
    mean = seen.sum() / len(rows) / max(stands.sum(), 1)
    subtitle = f"A position is seen by {mean:.0%} of {source} on average. {words.terms(terms)}"
    return maps.draw(f"{arena.name}: exposure", subtitle, paint).finish()


def difference(
    maps: Maps,
    arena: Any,
    variants: tuple[Any, Any],
    origin: Any,
    options: Options,
    progress: Progress | None,
) -> Figure:
    rows = [] if origin is None else [origin]
    old, new = (los_matrix(arena, rows=rows, rules=rules, **options) for rules in variants)
    first, second, stands = old.rules.name, new.rules.name, _stands(arena, old.target)
    counts = np.zeros((3, old.shape[1]), np.int64)
    everyone = np.arange(old.shape[1]) if origin is None else rows
    for block in _blocks(everyone, 2 * old.shape[1], progress):
        counts += _changes(*(los_matrix(arena, rows=block, rules=r, **options) for r in variants))
    gained, lost, altered = counts.sum(axis=1).tolist()
    subtitle = (
        f"Lines of sight gained: {gained:,}; lost: {lost:,}; with other cover or modifiers: "
        f"{altered:,}. {words.units(old.attacker, old.target)}"
    )
    title, changed = f"{arena.name}: {first} against {second}", counts.sum(axis=0)
    if origin is None:
        same = looks.HIDDEN._replace(name="no difference", face="#e3e5e9"), stands & (changed == 0)
        name = "attackers for whom the answer differs"
        paint = graded(np.where(changed, changed, np.nan), name, ramp="cool", classes=[same])
        return maps.draw(title, subtitle, paint).finish()
    classes = [
        (Look(f"seen only under {first}", looks.LOST, layer=2), counts[1] > 0),
        (Look(f"seen only under {second}", looks.GAINED, layer=2), counts[0] > 0),
        (Look("cover or modifier differs", looks.ALTERED, layer=2), counts[2] > 0),
        (looks.BOTH_SEE, old.visible[0] & (changed == 0)),
        (looks.NEITHER_SEES, stands & ~old.visible[0] & (changed == 0)),
    ]
    sheet = maps.draw(f"{title}, from {old.rows[0]}", subtitle, Paint(classes), old.rows)
    maps.mark(old.rows[0], looks.ATTACKER, "A")
    return sheet.finish()


def _changes(old: Matrix, new: Matrix) -> NDArray[np.int64]:
    """For each column, the rows that gain sight of it, lose it, and see it differently."""
    counts = np.zeros((3, old.shape[1]), np.int64)
    for start in range(0, old.shape[0], _STRIP):
        a, b = old.cells[start : start + _STRIP], new.cells[start : start + _STRIP]
        was, now = a != 0, b != 0
        modifiers = unpack("modifier", a, old._provenance), unpack("modifier", b, new._provenance)
        altered = was & now & ((a != b) | (modifiers[0] != modifiers[1]))
        counts += [_count(now > was), _count(now < was), _count(altered)]
    return counts


def _count(strip: Mask) -> NDArray[np.uint8]:
    return np.add.reduce(strip.view(np.uint8), axis=0, dtype=np.uint8)


def _blocks(rows: Any, columns: int, progress: Progress | None) -> Iterator[Any]:
    """`rows` in blocks that bound the memory."""
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r}")
    step = max(1, _BLOCK_PAIRS // max(columns, 1))
    for start in range(0, len(rows), step):
        yield rows[start : start + step]
        if progress is not None:
            progress(min(start + step, len(rows)), len(rows))


def _stands(arena: Any, unit: Any) -> Mask:
    return fits(arena, unit) if arena.grid == "table" else np.ones(len(arena.coordinates), bool)


def _origins(arena: Any, origins: Any, attacker: Any) -> tuple[Any, str]:
    """The rows that look, and what to call them."""
    zones = {zone.name: zone.outline for zone in getattr(arena, "zones", ())}
    rows: Any
    if origins is None:
        rows, source = np.flatnonzero(_stands(arena, attacker)), "all positions"
    elif isinstance(origins, str) and origins in zones:
        inside = places.within(shapely.Polygon(zones[origins]), arena.coordinates, attacker)
        rows = np.flatnonzero(inside & _stands(arena, attacker))
        source = f"the positions in the zone {origins}"
    else:
        try:
            rows = los_matrix(arena, rows=origins, columns=[], attacker=attacker).rows
        except ArenaError as error:
            if not (zones and isinstance(origins, str)):
                raise
            raise ArenaError(f"{error}. Or name a zone: {', '.join(zones)}") from None
        source = f"the {len(rows):,} chosen positions"
    if not len(rows):
        raise ArenaError("exposure needs a position to be seen from, but got none")
    return rows, source
