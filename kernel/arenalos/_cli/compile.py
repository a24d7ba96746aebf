"""`arenalos compile`."""

import time

import click

import arenalos
from arenalos._cli.console import long_work


@click.command("compile")
def command() -> None:
    """Compile every kernel now, so that no later run has to.

    Use it when building an image, or before starting workers. NUMBA_CACHE_DIR chooses the folder
    that the kernels are kept in.
    """
    start = time.perf_counter()
    with long_work("Compiling") as progress:
        arenalos.compile_kernels(progress=progress)
    click.echo(f"Every kernel is compiled ({time.perf_counter() - start:.0f} s).")
