"""Compiling with Numba.

decorators.py, forward.py   Marking kernels and helpers. Start here.
compiler/, dispatch.py      Turning them into machine code.
cache.py, digest.py         Keeping that on disk, and in a wheel (`levels.py`).
lanes.py                    32 integers at a time, for the hex kernels. `floats.py`,
                            `gather.py`, `rounding.py`, `shuffle.py`, `transpose.py` and
                            `unsigned.py` add to it.
vectors.py                  8 floats at a time, for the kernels of tables.
"""
