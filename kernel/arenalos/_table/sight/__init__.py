"""Sight, cover and range on a table.

`layout` and `scene` turn a table, its rules and some models into arrays, and `shots` runs the
kernels on them. Matrices, explained shots, units and live games all go that one way.
"""
