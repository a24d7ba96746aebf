"""`tracer`: an arena and two units, prepared for single shots from a user's jitted code."""

from __future__ import annotations

from arenalos._base.errors import ArenaError
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.kernel.live.shots import Tracer
from arenalos._hex.sight.numbers import body_of


def tracer(
    arena: HexArena,
    *,
    attacker: Unit | None = None,
    target: Unit | None = None,
    rules: str | Rules | None = None,
) -> Tracer:
    """What `shot` needs to trace one shot from jitted code, with no matrix behind it.

    The keywords are those of `los_matrix`. Threads may share it.

    >>> import arenalos
    >>> from arenalos.moves import shot
    >>> arena = arenalos.load("factory")
    >>> shot(tracer(arena), arena.index("0107"), arena.index("0110"))
    Shot(visible=True, cover=False, hindrance=0, modifier=0, range=3)
    """
    if not isinstance(arena, HexArena):
        raise ArenaError(f"tracer needs a hex arena, not {arena!r:.80}")
    played = checked_rules(HEXES, arena, rules)
    first = body_of(checked_unit(HEXES, "the attacker", attacker))
    second = body_of(checked_unit(HEXES, "the target", target))
    compiled, positions = compiled_for(arena, played).with_buildings, layout_of(arena).positions
    return Tracer(compiled.voxels, compiled.settings, positions, first, second)
