"""Telling the user that a kernel has to be compiled, which takes seconds."""

import contextlib
import functools
from collections.abc import Callable, Iterator

compile_listeners: list[Callable[[], None]] = []
"""Each is called whenever a kernel is not in the cache, just before it is compiled."""


@contextlib.contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if any kernel has to be compiled inside the block."""
    once = functools.cache(notify)
    compile_listeners.append(once)
    try:
        yield
    finally:
        compile_listeners.remove(once)
