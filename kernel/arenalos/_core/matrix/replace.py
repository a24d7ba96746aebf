"""The cells and the provenance of a matrix in which some answers are replaced."""

import dataclasses
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import plain
from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.provenance import Provenance
from arenalos._core.rules.custom import CustomRules

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

MOST = 255 >> COUNT_SHIFT  # the greatest count in a cell


def replaced(
    cells: Bytes,
    source: Provenance,
    visible: object,
    cover: object,
    hindrance: object,
    modifier: object,
) -> tuple[Bytes, Provenance]:
    """The work of `Matrix.replace`. An answer that is None is kept."""
    if hindrance is not None and not source.counts_hindrance:
        raise ArenaError("a table has no hindrance: give modifier")
    seen = cells != 0 if visible is None else _flags("visible", visible, cells.shape)
    if source.absent_rows is not None:  # no rule gives sight to or from a place with no room
        seen = seen & ~source.absent_rows[:, None]
    if source.absent_columns is not None:
        seen = seen & ~source.absent_columns
    covered = seen & (cells & COVER != 0 if cover is None else _flags("cover", cover, cells.shape))
    count = cells >> COUNT_SHIFT
    points = (count if source.hindrance is None else source.hindrance) * seen
    if hindrance is not None:
        rest, points = (
            count.astype(np.int8) - points.astype(np.int8),
            _counts("hindrance", hindrance, seen),
        )
        count = (rest + points.astype(np.int8)).clip(0, MOST).astype(np.uint8)
    if modifier is not None:
        whole = _counts("modifier", modifier, seen)
        if source.counts_hindrance:
            source = _with_fitted_terms(source, whole - np.minimum(points, whole), seen, covered)
        count = whole - source.target_modifier - covered * source.cover_modifier
    is_apart = source.counts_hindrance and (count * seen != points).any()
    source = dataclasses.replace(source, hindrance=points if is_apart else None)
    if not isinstance(source.rules, CustomRules):
        source = dataclasses.replace(source, rules=CustomRules(f"{source.rules.name}, edited"))
    return (count << COUNT_SHIFT | covered * np.uint8(COVER) | VISIBLE) * seen, source


def _with_fitted_terms(source: Provenance, wanted: Bytes, seen: Mask, covered: Mask) -> Provenance:
    """`source` with the modifiers of each target that explain the most of `wanted`, and no more.

    What they leave unexplained goes in the counts, and hindrance then has to be kept apart. A
    target that nobody sees in the open keeps what it can of its own modifier.
    """
    in_open, in_cover = (
        np.where(pairs, wanted, np.uint8(255)).min(axis=0, initial=255)
        for pairs in (seen & ~covered, covered)
    )
    own = np.minimum(np.where(in_open < 255, in_open, source.target_modifier), in_cover)
    cover = np.where(in_cover < 255, in_cover - own, source.cover_modifier)
    return dataclasses.replace(source, target_modifier=own, cover_modifier=cover)


def _spread(what: str, given: object, shape: tuple[int, ...]) -> NDArray[Any]:
    """`given` as an array of the matrix's shape. A masked entry is 0."""
    array = plain(given, False)
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ArenaError(f"{what} has the shape {array.shape}, and the matrix {shape}") from None


def _flags(what: str, given: object, shape: tuple[int, ...]) -> Mask:
    array = _spread(what, given, shape)
    if array.dtype.kind in "iu" and ((array == 0) | (array == 1)).all():
        return array.astype(np.bool_)
    if array.dtype.kind != "b":
        raise ArenaError(f"{what} must hold true or false, not {reprlib.repr(given)}")
    return array


def _counts(what: str, given: object, seen: Mask) -> Bytes:
    """Whole numbers that fit in a cell, and 0 for each pair that is not `seen`."""
    array = _spread(what, given, seen.shape)
    if array.dtype.kind not in "biuf":
        raise ArenaError(f"{what} must hold whole numbers, not {reprlib.repr(given)}")
    array = np.where(seen, array, False)
    wrong = (array < 0) | (array > MOST)
    if array.dtype.kind == "f":
        wrong |= array != array.round()
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise ArenaError(
            f"{what} must be a whole number from 0 to {MOST} for each visible pair, and is "
            f"{array[row, column]} at [{row}, {column}]"
            + ". Unsigned bytes wrap round: subtract after astype(int)"
            * (array.dtype == np.uint8)
        )
    return array.astype(np.uint8)
