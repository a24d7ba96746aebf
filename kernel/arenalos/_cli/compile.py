"""`arenalos compile`."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, as_completed

import click

from arenalos._base import memory
from arenalos._base.threads import thread_count
from arenalos._cli.console import long_work

_BYTES_A_WORKER = 1 << 30


@click.command("compile")
@click.option(
    "--workers",
    type=click.IntRange(1),
    help="The most processes to compile in. By default one for each core, as memory allows.",
)
def command(workers: int | None) -> None:
    """Compile every kernel now, so that no later run has to.

    Use it when building an image, or before starting workers. NUMBA_CACHE_DIR chooses the folder
    that the kernels are kept in.
    """
    from arenalos._compile import STEPS, compile_kernels

    start = time.perf_counter()
    workers = workers or min(thread_count(None), memory.available() // _BYTES_A_WORKER)
    with long_work("Compiling") as progress:
        if workers > 1:
            context = multiprocessing.get_context("spawn")
            with ProcessPoolExecutor(min(workers, len(STEPS)), context) as pool:
                for done, _ in enumerate(as_completed(map(pool.submit, STEPS)), 1):
                    progress(done, len(STEPS))
        # After the workers this only loads their kernels, and meets any error that they met.
        compile_kernels(progress=progress)
    click.echo(f"Every kernel is compiled ({time.perf_counter() - start:.0f} s).")
