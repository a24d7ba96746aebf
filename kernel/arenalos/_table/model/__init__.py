"""A table as plain values, and its geometry. Nothing here imports Numba."""
