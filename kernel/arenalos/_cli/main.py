"""The top-level command: subcommands loaded on demand, and how a run ends."""

import atexit
import contextlib
import gc
import importlib
import io
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Sequence
from typing import Any

import click

from arenalos import __version__
from arenalos._base.errors import ArenaError, ArenaWarning, unknown
from arenalos._base.files import abandon_temporaries
from arenalos._cli.console import say

# The summaries stand here so that `--help` imports no subcommand.
_COMMANDS = {
    "matrix": "Compute who sees whom, for every pair of positions.",
    "los": "Explain the line of sight between two positions.",
    "shots": "List every shot among some units.",
    "info": "Describe an arena, a saved matrix or a library.",
    "show": "Draw an arena, what a position sees, or one line.",
    "compare": "Compare rule variants.",
    "playout": "Play many games under each variant, and compare them.",
    "moves": "Rank the moves open to a unit.",
    "report": "Judge a table's layout or a map's starts, or rank many.",
    "charge": "Measure a charge on a table, with the target's reactions.",
    "shoot": "Judge one unit's shot at another on a table.",
    "precompute": "Save the matrices of many arenas in one folder.",
    "export": "Turn a saved matrix into CSV, Parquet or a SciPy sparse matrix.",
    "join": "Join boards side by side into one map.",
    "import-layout": "Turn a public table layout into a table file.",
    "compile": "Compile every kernel now, so that no later run has to.",
}


class _Refusal(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:
                return None
            raise unknown("command", cmd_name, _COMMANDS)
        module = importlib.import_module(f"{__package__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(_COMMANDS.items())

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours: nobody is calling the command from Python
            _stop_on_signals()
            # Numba and matplotlib import a great many objects that never become garbage.
            gc.set_threshold(20_000)
            atexit.register(gc.freeze)
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("default", ArenaWarning)
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except ArenaError as error:
                raise _Refusal(str(error)) from None
            except MemoryError as error:
                raise _Refusal(f"out of memory. {error}".strip()) from None
            except BrokenPipeError:
                raise  # click ends the run quietly
            except OSError as error:
                raise _Refusal(str(error)) from None
            except KeyboardInterrupt:
                ctx.exit(128 + signal.SIGINT)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"Warning: {' '.join(str(message).split())}")


def _stop_on_signals() -> None:
    """End the process at once on Ctrl-C or a polite kill, leaving no temporary file behind.

    A Python handler would wait for LLVM to return, and its exception can be swallowed there.
    So a thread listens to the interpreter's wake-up socket instead.
    """
    if threading.current_thread() is not threading.main_thread():
        return
    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [signal.Signals[name] for name in names]
    stops = [stop for stop in stops if signal.getsignal(stop) != signal.SIG_IGN]  # as under nohup
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def listen() -> None:
        while (number := reader.recv(1)[0]) not in stops:
            pass
        abandon_temporaries()
        with contextlib.suppress(OSError):
            os.write(2, b"\nStopped.\n" if os.isatty(2) else b"Stopped.\n")
        os._exit(128 + number)

    threading.Thread(target=listen, daemon=True).start()
    for stop in stops:
        signal.signal(stop, lambda *_: time.sleep(5))  # the main thread goes no further


@click.group("arenalos", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="arenalos %(version)s")
def main() -> None:
    """Exact line of sight for wargame arenas: hex maps and tables.

    An ARENA is a built-in name (factory, depot, tournament), a MegaMek .board or a .toml file.

    \b
      arenalos matrix factory -o factory.npz
      arenalos los factory 0610@8 0512@4
    """
