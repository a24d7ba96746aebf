"""What happens to a hex arena during a game."""
