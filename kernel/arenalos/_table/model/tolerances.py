"""How near is near enough on a table, in inches."""

SKIN = 0.005
"""Models are this much smaller all round, so that touching a solid is not being inside it."""
LEVEL = 0.05
"""A base this close above a surface stands on it."""
ON_EDGE = 2e-6
"""A point this close to an outline is on it: points and corners are rounded to millionths."""
