"""The lines of text under a picture's title."""

from __future__ import annotations

from typing import Any

from arenalos._matrix.matrix import Matrix
from arenalos._matrix.sight import Sight
from arenalos._rules.hexes import Unit


def extent(arena: Any) -> str:
    measure = "hexes" if arena.grid == "hex" else "inches"
    return (
        f"{arena.size[0]:g} by {arena.size[1]:g} {measure}, {len(arena.coordinates):,} positions."
    )


def terms(los: Matrix) -> str:
    """The rules and the units of a matrix."""
    return f"Rules: {los.rules.name}. {units(los.attacker, los.target)}"


def units(attacker: Any, target: Any) -> str:
    if attacker == target:
        return f"Both units: {_unit(attacker)}."
    return f"Attacker: {_unit(attacker)}. Target: {_unit(target)}."


def _unit(unit: Any) -> str:
    if isinstance(unit, Unit):
        return f"height {unit.height}"
    body = '{:.3g} by {:.3g}" hull'.format(*unit.hull) if unit.hull else f'{unit.base:.3g}" base'
    return f'{"aircraft, " * unit.aircraft}{body}, {unit.height:.3g}" tall'


def verdict(sight: Sight, grid: str) -> str:
    if not sight.visible:
        return "No line of sight."
    cover = "in cover" if sight.cover else "no cover"
    if grid == "hex":
        return f"Visible, {cover}, hindrance {sight.hindrance}, modifier +{sight.modifier}."
    return f"Visible, {cover}" + (f", -{sight.modifier} to hit." if sight.modifier else ".")


def sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].removesuffix(".") + "."
