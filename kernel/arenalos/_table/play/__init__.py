"""The rules of play beyond sight: ranges, moves, charges, units and the layout report."""
