"""Each kind of picture, for either game. They need matplotlib: import them only to draw."""

import arenalos._draw.canvas  # noqa: F401  (first, since it explains a missing matplotlib)
