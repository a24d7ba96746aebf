"""Jitted sight among convex prisms. It sees only arrays and numbers.

Every question goes through the same steps, which `steps.py` strings together:

    placing.stand      which pieces each model is in or on                      -> Crowd
    ranges.measure     the inches between models, if they are wanted
    bodies.embody      the shapes that look and are looked at, in tiles         -> Figures
    trace.trace        sight and cover by geometry: `shadows` first, and then searches
    rules.apply_rules  the cover, penalties and hiding that need no geometry
    trace.trace        second looks: for forests that screen, and for going to ground

None of these kernels calls another, so the tracer is compiled once for all of them.
"""
