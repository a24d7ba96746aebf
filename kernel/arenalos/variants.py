"""Comparing rule variants, in sight and in play. See docs/variants.md and docs/playouts.md."""

from arenalos._compare.compare import compare
from arenalos._compare.comparison import Comparison
from arenalos._compare.results import (
    ArenaChange,
    Example,
    PositionChange,
    RangeChange,
    Spread,
    StoreyChange,
    Variant,
)
from arenalos._compare.study import study
from arenalos._compare.totals import Study
from arenalos._core.rules.custom import CustomRules
from arenalos._hex.parts import Heights, Voxels, heights_of, hexes_between, voxels_of
from arenalos._moves.combatant import Combatant
from arenalos._playout.estimates import Estimate
from arenalos._playout.forces import FORCES, Force
from arenalos._playout.playout import playout
from arenalos._playout.result import Playout
from arenalos._playout.variant import PlayedVariant

__all__ = [
    "FORCES", "ArenaChange", "Combatant", "Comparison", "CustomRules", "Estimate", "Example",
    "Force", "Heights", "PlayedVariant", "Playout", "PositionChange", "RangeChange", "Spread",
    "StoreyChange", "Study", "Variant", "Voxels", "compare", "heights_of", "hexes_between",
    "playout", "study", "voxels_of",
]  # fmt: skip
