"""What every picture is drawn on and with. It needs matplotlib, so callers import it late."""

from arenalos._base.errors import ArenaError

try:
    import matplotlib  # noqa: F401
except ImportError:
    raise ArenaError(
        'pictures need matplotlib. In a clone of arenalos, run: pip install ".[plot]"'
    ) from None
