"""Digests of an arena's content: the stored fingerprint, and the one that `==` compares."""

import hashlib
import json

from arenalos._core.rules.hexes import Rules
from arenalos._hex.model.plan import Plan

_DEFAULT_RULES = vars(Rules())
_SIGHT_PLANES = 10  # how many of the first planes of a `Terrain` sight reads


def fingerprint(plan: Plan) -> str:
    """A digest of all of a plan but the terrain that only movement reads.

    Saved matrices and libraries hold it, so it must never change for content that a release could
    read. That is why fields at their defaults are left out: a new one then changes no fingerprint.
    It is also why a few planes that sight does not read stay in, and why building hexes that only
    abut count here as joined: `unjoined` tells those apart.
    """
    content = {
        key: sorted(value) if isinstance(value, frozenset) else value
        for key, default in Plan._field_defaults.items()
        if (value := getattr(plan, key)) != default and key != "unpriced"
    }
    rules = {key: new for key, new in vars(plan.rules).items() if new != _DEFAULT_RULES[key]}
    digest = hashlib.sha256(json.dumps([plan.size, rules, content], sort_keys=True).encode())
    land = plan.terrain
    others = land.rough > 0, land.rubble > 0, land.impassable, land.exits | land.abuts
    for plane in *land[:_SIGHT_PLANES], *others:
        digest.update(plane.astype("<i2", copy=False).data)
    return digest.hexdigest()


def unjoined(plan: Plan) -> str:
    """A digest of all that decides a plan's matrix and is not in its fingerprint, or else "".

    That is the building hexes that abut without being joined, and only if units can be inside them.
    """
    land = plan.terrain
    if not land.abuts.any():
        return ""
    inside = plan.interiors or any(
        land.building[at[:2]] and at[3] < land.level[at[:2]] + land.building[at[:2]]
        for at in (*plan.floors, *((*spot, 0, b.level) for b in plan.bridges for spot in b.hexes))
    )
    return hashlib.sha256(land.abuts.astype("<i2").data).hexdigest()[:16] if inside else ""


def identity(plan: Plan, its_fingerprint: str) -> bytes:
    """A digest of a plan's fingerprint and of the terrain that it leaves out, never stored."""
    digest = hashlib.sha256(its_fingerprint.encode())
    for plane in plan.terrain[_SIGHT_PLANES:]:
        digest.update(plane.data)
    return digest.digest()
