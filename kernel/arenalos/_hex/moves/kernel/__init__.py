"""The jitted search for moves on hexes."""
