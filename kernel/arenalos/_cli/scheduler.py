"""`--scheduler`, for the commands that work on many arenas."""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import Executor

import click

from arenalos._base.errors import ArenaError
from arenalos._bulk.tasks import ExecutorLost
from arenalos._cli.console import say
from arenalos._cli.options import Decorator

_TIMEOUT = 10  # seconds, for a scheduler to answer

scheduler_option: Decorator = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."
)


@contextlib.contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor | None]:
    """An executor for the Dask scheduler at this address, or None for no address."""
    if scheduler is None:
        yield None
        return
    if not scheduler.strip():
        raise ArenaError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        from distributed import Client
    except ImportError:
        raise ArenaError('--scheduler needs Dask: run `pip install ".[dask]"` in a clone') from None
    try:
        client = Client(scheduler, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArenaError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    logging.disable()  # Dask logs a traceback for each call that a lost scheduler breaks
    try:
        with client:
            if not client.nthreads():
                say(f"Waiting for a worker to join {scheduler}.")
            yield client.get_executor(pure=False)
    except BrokenPipeError:
        raise
    except (ExecutorLost, OSError):
        raise ArenaError(
            f"the Dask scheduler at {scheduler} was lost. Start it, and run again to finish"
        ) from None
    finally:
        logging.disable(logging.NOTSET)
