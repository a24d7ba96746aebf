"""Results: matrices and single sights. Nothing here imports Numba."""
