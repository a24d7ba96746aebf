"""The sweep: 32 pairs of hexes with one offset at a time. docs/internals.md has the plan."""
