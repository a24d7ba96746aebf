"""The public functions for loading and for sight, which serve either game."""
