"""One task for each of many arenas, on this process's threads or on an executor."""

import concurrent.futures
import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Generic, NamedTuple, TypeVar

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, run_blocks, thread_count
from arenalos._bulk import relay
from arenalos._bulk.inputs import Source, board_bytes
from arenalos._core.query import checked_progress

Result = TypeVar("Result")
Task = Callable[[Source, int, Progress | None], Iterator[Result]]
"""The work for one arena: a function of (source, threads, progress) that yields results.

An executor may have to pickle it.
"""

STEPS = 1000  # of progress, for each arena
_SMALL_BOARD = 1 << 15  # bytes: a few hundred hexes


class Attempt(NamedTuple, Generic[Result]):
    """What a task yielded, the error that then ended it, if any, and its warnings to pass on."""

    results: list[Result]
    error: str | None = None
    warned: tuple[relay.Warned, ...] = ()


class Workers:
    """The checked `threads`, `executor` and `progress` of one run."""

    def __init__(self, threads: int | None, executor: Executor | None, progress: object) -> None:
        if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
            raise ArenaError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
        self._executor, self._progress = executor, checked_progress(progress)
        self._threads = thread_count(1 if executor is not None and threads is None else threads)

    def run(
        self,
        task: Task[Result],
        arenas: list[Source],
        record: Callable[[int, list[Result]], None],
        *,
        side_by_side: bool = True,
    ) -> dict[str, str]:
        """Give `record` each arena's number and results, from one thread at a time.

        One arena's fault does not cost the others. Returns a message for each that failed.
        """
        lock, failures = threading.RLock(), {}
        steps, done = [0] * len(arenas), 0

        def advance(number: int, part: int, whole: int) -> None:
            nonlocal done
            if self._progress is not None:
                with lock:
                    done += STEPS * part // whole - steps[number]
                    steps[number] = STEPS * part // whole
                    self._progress(done, STEPS * len(arenas))

        def finish(number: int, attempt: Attempt[Result]) -> None:
            with lock:
                if (error := attempt.error) is not None:
                    name = source_name(arenas, number)
                    failures[name] = error if error.startswith(name) else f"{name}: {error}"
                record(number, attempt.results)
                advance(number, 1, 1)

        def work(threads: int, number: int) -> None:
            progress = self._progress and functools.partial(advance, number)
            finish(number, attempt_task(task, arenas[number], threads, progress))

        if self._executor is not None:
            _run_on(self._executor, task, arenas, self._threads, finish)
            return failures
        alone = _best_alone(arenas) if side_by_side else [True] * len(arenas)
        large = [number for number, is_alone in enumerate(alone) if not is_alone]
        workers = max(1, min(self._threads, len(large)))
        run_blocks(functools.partial(work, self._threads // workers), large, workers)
        for number, is_alone in enumerate(alone):
            if is_alone:
                work(self._threads, number)
        return failures


def _best_alone(arenas: list[Source]) -> list[bool]:
    """Whether each arena is best worked on by itself, with all the threads.

    Most go side by side, so that one is traced while another is written or counted. But a small
    board is mostly Python's work, and threads would only fight over the interpreter. And a board
    with more pairs than all the others together would be left running on one thread.
    """
    sizes = [board_bytes(arena) for arena in arenas]
    pairs = sum(size**2 for size in sizes)
    return [0 < size < _SMALL_BOARD or 2 * size**2 > pairs for size in sizes]


def source_name(arenas: list[Source], number: int) -> str:
    """The name in messages of `arenas[number]`: its path, or its own name and its number."""
    arena = arenas[number]
    return arena if isinstance(arena, str) else f"{arena.name} (arena {number + 1})"


def attempt_task(
    task: Task[Result], source: Source, threads: int, progress: Progress | None
) -> Attempt[Result]:
    """Run a task on one arena, and catch any error."""
    results: list[Result] = []
    try:
        results.extend(task(source, threads, progress))  # keeps what came before an error
    except ArenaError as error:
        return Attempt(results, str(error))
    except Exception as error:
        return Attempt(results, repr(error))
    return Attempt(results)


def _attempt_for(
    caller: str, run_id: str, task: Task[Result], source: Source, threads: int
) -> Attempt[Result]:
    """`attempt_task` on an executor's worker, for the process `caller`.

    `run_id` is not read. It differs in each run, since Dask answers a call that it has seen before
    from its memory of the last result.
    """
    if caller == relay.this_process():
        return attempt_task(task, source, threads, None)
    with relay.collected() as warned:
        return attempt_task(task, source, threads, None)._replace(warned=tuple(warned))


def _run_on(
    executor: Executor,
    task: Task[Result],
    arenas: list[Source],
    threads: int,
    finish: Callable[[int, Attempt[Result]], None],
) -> None:
    def lost(error: Exception) -> Attempt[Result]:
        return Attempt([], f"its task was lost ({error!r}). Run again to finish")

    numbers, caller, run = {}, relay.this_process(), os.urandom(8).hex()
    try:
        for number, arena in enumerate(arenas):
            try:
                numbers[executor.submit(_attempt_for, caller, run, task, arena, threads)] = number
            except concurrent.futures.BrokenExecutor as error:
                finish(number, lost(error))
            except Exception as error:
                raise _stopped(f"takes no more tasks ({error})") from None
        for future in concurrent.futures.as_completed(numbers):
            if future.cancelled():
                raise _stopped("cancelled its tasks")
            try:
                attempt = future.result()
            except Exception as error:
                attempt = lost(error)
            finish(numbers[future], attempt)
            for message, category in attempt.warned:
                warnings.warn(message, category, stacklevel=4)
    finally:
        for future in numbers:
            future.cancel()


class ExecutorLost(ArenaError):
    """The executor as a whole has stopped, and not only one of its workers."""


def _stopped(how: str) -> ExecutorLost:
    return ExecutorLost(f"the executor {how}: it was shut down, or has lost its scheduler")
