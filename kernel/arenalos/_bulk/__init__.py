"""Matrices too large for memory, and the matrices of many arenas at once."""
