"""What a change of rules, or of an arena's state, does to sight."""
