"""Comparing rule variants, and the types of what is found. See docs/variants.md."""

from arenalos._compare.compare import compare
from arenalos._compare.comparison import Comparison
from arenalos._compare.results import Example, PositionChange, RangeChange, StoreyChange, Variant

__all__ = [
    "Comparison", "Example", "PositionChange", "RangeChange", "StoreyChange", "Variant", "compare",
]  # fmt: skip
