"""The byte that a matrix keeps for each pair. It is stored in files, so it never changes.

0 means no sight. Otherwise VISIBLE is set, COVER may be, and the bits from COUNT_SHIFT up hold
a count: the hindrance on hexes, the penalty to hit on a table.
"""

VISIBLE = 1
COVER = 2
COUNT_SHIFT = 2
