"""The pictures, for any game. They need matplotlib, so callers import them late."""

import arenalos._draw.canvas  # noqa: F401  (first, since it explains a missing matplotlib)
