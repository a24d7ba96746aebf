"""The tracer: every rule, for one pair at a time. Read `trace.py`, and then `walk.py`."""
