"""Numba's compiler, adjusted for kernels that are made of hundreds of small helpers.

The answers are Numba's own: its typing and its code for every operator are used as they are. What
changes is the work round them, which took most of a compilation.

    inference.py   A helper is typed once for each set of argument types, and so is an operator.
    lowering.py    Arrays, and tuples of them, are passed as one pointer, and never copied.
    aggregates.py  The means for that: structures that exist only while compiling.
    builtins.py    `min`, `max` and new arrays are emitted in place.
    entry.py       A call from Python reads its arguments in place.
    libraries.py   LLVM optimises a kernel and its helpers together, once.
    linking.py     A kernel calls another without compiling it again.
    pipeline.py    The passes that are run, and the compiling of one helper.

All of it overrides private parts of Numba, so pyproject.toml names the versions that are tested.
"""
