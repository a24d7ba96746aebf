"""Sheets, panels and paint for pictures, on matplotlib.

Matplotlib is optional and slow to import, so callers import this package only when they draw.
"""

from arenalos._base.errors import ArenaError

try:
    import matplotlib  # noqa: F401
except ImportError:
    raise ArenaError(
        'pictures need matplotlib. In a clone of arenalos, run: pip install ".[plot]"'
    ) from None
