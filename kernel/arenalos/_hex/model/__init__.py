"""A hex arena as plain values."""
