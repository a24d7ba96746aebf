"""Sight on hexes: from a layout to arrays, and from kernels to results."""
