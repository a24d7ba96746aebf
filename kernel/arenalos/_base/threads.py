"""The thread driver: `nogil` kernels over blocks, on plain Python threads.

Threads live for one call, so there is no pool to break under `fork` or to share between callers.
"""

import functools
import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from arenalos._base import container
from arenalos._base.errors import whole_number

Block = TypeVar("Block")
Progress = Callable[[int, int], None]
"""A callback for (done, total), in any unit of work. One thread calls it at a time."""

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """The caller's `threads`, checked, or one for each core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(cores or 1, _quota()))


@functools.cache  # reading it costs more than a small matrix
def _quota() -> float:
    return container.cores()


def run_blocks(
    work: Callable[[Block], object],
    blocks: Sequence[Block],
    threads: int,
    progress: Progress | None = None,
) -> None:
    """Call `work` on every block, taking them in order: put the costly ones first.

    The calling thread works too, and notices Ctrl-C between blocks, so keep blocks short.
    """
    if len(blocks) == 1 and progress is None:
        work(blocks[0])
        return
    waiting = iter(range(len(blocks)))
    lock = threading.Lock()
    failures: list[BaseException] = []
    done = 0

    def drain() -> None:
        nonlocal done
        try:
            while not failures:
                with lock:
                    turn = next(waiting, None)
                if turn is None:
                    return
                work(blocks[turn])
                if progress is not None:
                    with lock:
                        done += 1
                        progress(done, len(blocks))
        except BaseException as failure:
            failures.append(failure)

    workers = [
        threading.Thread(target=drain, daemon=True) for _ in range(min(threads, len(blocks)) - 1)
    ]
    for thread in workers:
        thread.start()
    drain()
    for thread in workers:
        thread.join()
    if failures:
        raise failures[0]
