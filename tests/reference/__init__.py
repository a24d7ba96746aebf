"""Hex sight the slow, plain way: one pair at a time, straight from the rules.

Nothing here uses the package's geometry, readers or kernels. An arena is a `Scene`, which writes
the files that the package reads, so a comparison checks the readers too.
"""
