"""The bodies that the kernel traces for one side of a matrix."""

import functools
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.places import Spots, near_envelopes
from arenalos._table.model.table import areas_of
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight import samples
from arenalos._table.sight.kernel.arrays import (
    BOTTOM,
    COUNT,
    FIRST,
    NEED,
    RADIUS,
    TOP,
    WHOLE,
    Bodies,
)
from arenalos._table.sight.scene import NOWHERE, in_eights
from arenalos._table.sight.side import Side

Built = TypeVar("Built")
_WHOLE_RING = 0xFF


def _once(build: Callable[[Side], Built]) -> Callable[[Side], Built]:
    """Keep on each side what `build` makes of it."""

    @functools.wraps(build)
    def kept(side: Side) -> Built:
        if build.__name__ not in side.traced:
            side.traced[build.__name__] = build(side)
        return side.traced[build.__name__]

    return kept


def need(model: Model, rules: TableRules) -> int:
    """The NEED of a model whose cover geometry decides."""
    if not (model.hull or rules.whole_body or rules.cover_share):
        return samples.NEAR_HALF if rules.own_base_hidden else _WHOLE_RING
    return WHOLE | (samples.NEAR_HALF if rules.own_base_hidden and model.is_round else _WHOLE_RING)


@_once
def as_targets(side: Side) -> Bodies:
    """A body for each spot that represents itself: the models by neighbourhood, then the ruins."""
    rules, kinds = side.rules, areas_of(side.table).kinds
    traced_as = representatives(side)
    ignores = side.among("forest") | (side.among("ruin") & rules.ruin_proxy)
    no_cover = side.among("walkway") & (not rules.own_walkway_cover)
    no_cover |= (kinds == "forest") & (not rules.forest_cover)
    bodies = _bodies(side, np.flatnonzero(traced_as == np.arange(len(traced_as))), side.proxy)
    slots = bodies.slots
    bodies.forms[:, NEED] = need(side.model, rules)
    bodies.forms[(side.exposed | side.sheltered | (side.proxy >= 0))[slots], NEED] = 0
    if rules.hidden_in != "none" and not rules.ruin_proxy:
        bodies.hidden[:] = np.packbits(side.hidden_by[slots].any(axis=1), bitorder="little")
    return bodies._replace(
        ignores=_by_owner(slots, ignores, *_open_footprints(side)),
        no_cover=_by_owner(slots, no_cover, no_cover, no_cover),
    )


@_once
def as_shooters(side: Side) -> Bodies:
    """The same, with the footprints that each sees out of: fewer, if it is only partly inside."""
    bodies = as_targets(side)
    if side.rules.footprints == "none" or side.sees_out is side.touching:
        return bodies
    out = np.where(side.proxy[:, None] >= 0, side.occupies, side.sees_out)
    everything = np.ones_like(out)
    return bodies._replace(
        ignores=bodies.ignores & _by_owner(bodies.slots, everything, out, everything)
    )


@_once
def bare(side: Side) -> Bodies:
    """Each model itself, which must be seen whole and ignores nothing."""
    return _bodies(side, np.flatnonzero(~side.absent), np.full(len(side.spots), -1))


@_once
def hidden(side: Side) -> Bodies:
    """`bare`, only where the model is hidden."""
    slots = np.flatnonzero(side.hidden_by.any(axis=1) & ~side.absent)
    return _bodies(side, slots, np.full(len(side.spots), -1))


@_once
def in_forests(side: Side) -> Bodies:
    """`bare`, but ignoring the forests that each is in."""
    bodies, forests = bare(side), side.among("forest")
    return bodies._replace(ignores=_by_owner(bodies.slots, forests, forests, forests))


@_once
def evenly_sampled(side: Side) -> Bodies:
    """`as_targets`, with the verticals that `hidden_share` needs."""
    bodies, rings = as_targets(side), samples.even_rings(side.model)
    forms = bodies.forms.copy()
    forms[:, FIRST], forms[:, COUNT] = 0, len(rings)
    return bodies._replace(forms=forms, rings=np.ascontiguousarray(rings, np.float32))


def _open_footprints(side: Side) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """[spot, piece]: whether that footprint lets in shots at it, and whether its envelope does."""
    if side.rules.footprints == "none":
        return np.zeros_like(side.occupies), np.zeros_like(side.occupies)
    # A ruin that stands for its models is one body, wherever in it they are.
    proxied = side.proxy[:, None] >= 0
    near = near_envelopes(areas_of(side.table), side.spots, side.model, side.touching)
    return np.where(proxied, side.occupies, side.touching), near | proxied


@_once
def representatives(side: Side) -> NDArray[np.int64]:
    """For each spot, the first that sees exactly as it does, or -1 where the model is absent.

    All the models in a ruin share one body, which is traced once.
    """
    traced_as = np.where(side.absent, -1, np.arange(len(side.spots)))
    in_ruins = np.flatnonzero((side.proxy >= 0) & ~side.absent)
    first, group = groups(side.occupies[in_ruins])
    traced_as[in_ruins] = in_ruins[first][group]
    return traced_as


def _bodies(side: Side, slots: NDArray[np.int64], proxy: NDArray[np.int64]) -> Bodies:
    """The bodies at some spots, which must be seen whole and ignore nothing."""
    slots = slots[_by_neighbourhood(side.spots[slots], proxy[slots] >= 0)]
    cylinders, forms, rings = _shapes(side, slots, proxy[slots])
    lanes = in_eights(cylinders, cylinders[-1] if len(slots) else NOWHERE)
    nothing = np.zeros((len(lanes), 3 * len(side.table.pieces) + 1), np.uint8)
    nothing[:, -1] = 0xFF
    return Bodies(
        cylinders=lanes,
        tiles=in_eights(_bounds(lanes), NOWHERE),
        forms=forms,
        rings=np.ascontiguousarray(rings, np.float32),
        ignores=nothing,
        no_cover=nothing,
        hidden=np.zeros(len(lanes), np.uint8),
        slots=slots.astype(np.uint32),
    )


def _shapes(
    side: Side, slots: NDArray[np.int64], proxy: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.uint32], NDArray[np.float64]]:
    model, (x, y, z) = side.model, side.spots[slots].T
    rings = [samples.model_rings(model)]
    radius = np.full(len(slots), ring_radius(rings[0]))
    cylinders = np.column_stack([x, y, radius, z + SKIN, z + model.height - SKIN])
    forms = np.empty((len(slots), 4), np.uint32)
    forms[:] = 0, len(rings[0]), model.is_round, _WHOLE_RING | WHOLE
    for ruin in set(proxy.tolist()) - {-1}:
        piece = side.table.pieces[ruin]
        middle, own = samples.ruin_rings(piece.outline)
        cylinders[proxy == ruin] = *middle, ring_radius(own), SKIN, piece.height - SKIN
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


def ring_radius(rings: NDArray[np.float64]) -> float:
    """How far the farthest vertical is from the centre."""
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


def _by_owner(slots: NDArray[np.uint32], *flags: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """[spot, piece] flags for solids, footprints and envelopes, as the bits of `Bodies.ignores`."""
    owners = np.hstack([*flags, np.ones((len(flags[0]), 1), np.bool_)])[slots]
    return np.ascontiguousarray(np.packbits(owners, axis=0, bitorder="little"))
