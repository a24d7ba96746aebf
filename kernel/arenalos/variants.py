"""Comparing rule variants, and the types of what is found. See docs/variants.md."""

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

__all__ = [
    "ArenaChange", "Comparison", "CustomRules", "Example", "Heights", "PositionChange",
    "RangeChange", "Spread", "StoreyChange", "Study", "Variant", "Voxels", "compare", "heights_of",
    "hexes_between", "study", "voxels_of",
]  # fmt: skip
