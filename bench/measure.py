"""Timing and checksums."""

import gc
import hashlib
import statistics
import subprocess
import time

import numpy as np
import psutil

THREADS = 2
BASELINE = "4f117d9"  # the release that some rows are timed against


def median_time(work, *, setup=None, rounds=5):
    """The median seconds of `work`. `setup` is not timed, and gives it its one argument."""
    times = []
    for _ in range(rounds):
        arguments = () if setup is None else (setup(),)
        gc.collect(0)
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turn(*works, setup, rounds, spell=1):
    """`median_time` for each of `works`, taking turns, so that all meet the same busy moments.

    `setup` is one for all, or a list with one for each. Each turn is a `spell` of so many calls,
    for work that is to be timed with warm caches.
    """
    setups = setup if isinstance(setup, list) else [setup] * len(works)
    turns = list(zip(works, setups, strict=True))
    times = [
        [median_time(work, setup=own, rounds=spell) for work, own in turns] for _ in range(rounds)
    ]
    return np.median(times, axis=0).tolist()


def processes_in_turn(commands, shares):
    """The seconds that each of some long processes takes, with only one running at a time.

    Each of `commands` is the words and the environment of a process. It is paused after each of its
    turns, which last its `shares` of a second, so that all meet the same busy moments.
    """
    started, seconds = {}, [0.0] * len(commands)
    try:
        while not started or any(process.poll() is None for process in started.values()):
            for n, (words, environment) in enumerate(commands):
                began = time.perf_counter()
                if n not in started:
                    started[n] = psutil.Popen(words, env=environment, stdout=subprocess.DEVNULL)
                elif started[n].poll() is None:
                    started[n].resume()
                else:
                    continue
                while started[n].poll() is None and time.perf_counter() - began < shares[n]:
                    time.sleep(0.01)
                if started[n].poll() is None:
                    started[n].suspend()
                seconds[n] += time.perf_counter() - began
    finally:
        for process in started.values():
            if process.poll() is None:
                process.kill()
    assert not any(process.returncode for process in started.values())
    return seconds


def timed(benchmark, work, *, setup=None, rounds=5):
    """As `median_time`, after one round to warm up, through the `benchmark` fixture.

    Returns the seconds and what `work` returned. A test can use the fixture only once.
    """
    if benchmark.disabled:
        result = work() if setup is None else work(setup())
        return median_time(work, setup=setup, rounds=1), result
    prepare = None if setup is None else lambda: ((setup(),), {})
    result = benchmark.pedantic(work, setup=prepare, rounds=rounds, warmup_rounds=1)
    return benchmark.stats.stats.median, result


def with_memory(setup, size):
    """As `setup`, having just used and freed `size` bytes, for work that needs as many.

    A virtual machine may give idle memory back to its host, and then takes thirty times as long to
    touch it. Small work never meets that, since it reuses what the last round freed.
    """

    def prepared():
        made = setup()
        np.empty(size, np.uint8)[::4096] = 1
        return made

    return prepared


def checksum(*arrays):
    """Eight hex digits that change if a result does."""
    digest = hashlib.blake2b(digest_size=4)
    for array in arrays:
        digest.update(np.ascontiguousarray(array))
    return digest.hexdigest()
