"""The jitted loops that count differences."""
