"""Compiling with Numba: decorators, the cache and the vector type."""
