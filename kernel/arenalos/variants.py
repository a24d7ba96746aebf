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

__all__ = [
    "ArenaChange", "Comparison", "CustomRules", "Example", "PositionChange", "RangeChange",
    "Spread", "StoreyChange", "Study", "Variant", "compare", "study",
]  # fmt: skip
