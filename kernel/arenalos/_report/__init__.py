"""Reports on where the sides start: for a table its deployment zones, and on hexes its starts."""
