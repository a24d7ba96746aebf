"""The bodies that the kernel traces for one side of a matrix."""

import functools

import numpy as np
from numpy.typing import NDArray

from arenalos._table.kernel.arrays import BOTTOM, NEED, RADIUS, TOP, WHOLE, Bodies
from arenalos._table.model.places import SKIN, Spots
from arenalos._table.model.side import Side
from arenalos._table.sight import samples
from arenalos._table.sight.scene import NOWHERE, in_eights

_WHOLE_RING = 0xFF


def traced(side: Side) -> tuple[NDArray[np.int64], Bodies]:
    """The `_representatives` of a side and its `_bodies`, built once."""
    if side.traced is None:
        traced_as = _representatives(side)
        side.traced = traced_as, _bodies(side, traced_as)
    return side.traced


def _representatives(side: Side) -> NDArray[np.int64]:
    """For each spot, the first that sees exactly as it does, or -1 where the model is absent.

    All the models in a ruin share one body, which is traced once.
    """
    traced_as = np.where(side.absent, -1, np.arange(len(side.spots)))
    in_ruins = np.flatnonzero((side.proxy >= 0) & ~side.absent)
    first, group = groups(side.occupies[in_ruins])
    traced_as[in_ruins] = in_ruins[first][group]
    return traced_as


def _bodies(side: Side, traced_as: NDArray[np.int64]) -> Bodies:
    """A body for each spot that represents itself: the models by neighbourhood, then the ruins."""
    rules = side.rules
    slots = np.flatnonzero(traced_as == np.arange(len(traced_as)))
    slots = slots[_by_neighbourhood(side.spots[slots], side.proxy[slots] >= 0)]
    cylinders, forms, rings = _shapes(side, slots)
    ignores = side.among("forest") | (side.among("ruin") & rules.ruin_proxy)
    no_cover = side.among("walkway") & (not rules.own_walkway_cover)
    no_cover |= (side.table._areas.kinds == "forest") & (not rules.forest_cover)
    lanes = in_eights(cylinders, cylinders[-1] if len(slots) else NOWHERE)
    return Bodies(
        cylinders=lanes,
        tiles=in_eights(_bounds(lanes), NOWHERE),
        forms=forms,
        rings=np.ascontiguousarray(rings, np.float32),
        ignores=_as_bits(ignores[slots]),
        no_cover=_as_bits(no_cover[slots]),
        slots=slots.astype(np.uint32),
    )


def _shapes(
    side: Side, slots: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.uint32], NDArray[np.float64]]:
    model, (x, y, z), proxy = side.model, side.spots[slots].T, side.proxy[slots]
    rings = [samples.model_rings(model)]
    radius = np.full(len(slots), _radius(rings[0]))
    cylinders = np.column_stack([x, y, radius, z + SKIN, z + model.height - SKIN])
    base = samples.NEAR_HALF if side.rules.own_base_hidden else _WHOLE_RING
    forms = np.empty((len(slots), 4), np.uint32)
    forms[:] = 0, len(rings[0]), not model.hull, _WHOLE_RING | WHOLE if model.hull else base
    forms[(side.exposed | side.sheltered)[slots], NEED] = 0
    for ruin in set(proxy.tolist()) - {-1}:
        piece = side.table.pieces[ruin]
        build = functools.partial(samples.ruin_rings, piece.outline)
        middle, own = side.table._cache.get("ruin rings", ruin, build, most=len(side.table.pieces))
        cylinders[proxy == ruin] = *middle, _radius(own), SKIN, piece.height - SKIN
        forms[proxy == ruin] = sum(map(len, rings)), len(own), False, 0
        rings.append(own)
    return cylinders, forms, np.concatenate(rings)


def groups(flags: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first of each set of equal rows, and the set that each row is in."""
    if len(flags) < 2 or not flags.any():
        return np.zeros(min(len(flags), 1), np.int64), np.zeros(len(flags), np.int64)
    packed = np.ascontiguousarray(np.packbits(flags, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first, group


def _radius(rings: NDArray[np.float64]) -> float:
    return float(np.hypot(rings[:, 0], rings[:, 1]).max())


def _by_neighbourhood(spots: Spots, last: NDArray[np.bool_]) -> NDArray[np.int64]:
    """An order in which each eight spots lie close together: up and down strips, level by level."""
    if len(spots) <= 8:
        return np.argsort(last, kind="stable")
    x, y, z = spots.T
    width = max(np.sqrt(8 * np.ptp(x) * np.ptp(y) / len(spots)), 1e-3)
    strip = (x - x.min()) // width
    return np.lexsort((x, np.where(strip % 2, -y, y), strip, z > 0, last))


def _bounds(lanes: NDArray[np.float32]) -> NDArray[np.float64]:
    """The cylinder round each eight cylinders."""
    centres = lanes[:, :2].astype(np.float64)
    middle = (centres.min(axis=2) + centres.max(axis=2)) / 2
    offsets = centres - middle[:, :, None]
    radius = (np.hypot(offsets[:, 0], offsets[:, 1]) + lanes[:, RADIUS]).max(axis=1)
    return np.column_stack(
        [middle, radius, lanes[:, BOTTOM].min(axis=1), lanes[:, TOP].max(axis=1)]
    )


def _as_bits(flags: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(np.packbits(flags, axis=0, bitorder="little"))
