"""Rules and units as plain values. Nothing here imports Numba."""
