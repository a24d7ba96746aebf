"""Where a unit can go, and what it sees and shows there."""
