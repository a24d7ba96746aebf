"""What the command prints. Results go to standard output, and all else to standard error."""

import contextlib
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from arenalos._base.threads import Progress
from arenalos._jit.notices import on_first_compile

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
_COMPILING = "Compiling kernels that this machine has not used before. Later runs start quickly."


def say(line: str) -> None:
    """One line on standard error, clear of any progress bar."""
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(line, file=sys.stderr)
    else:
        click.echo(line, err=True)


def print_json(value: object) -> None:
    """Print a JSON-ready value."""
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_facts(facts: Mapping[str, Any]) -> None:
    """Print one aligned line for each fact that has a value."""
    known = {name: fact for name, fact in facts.items() if fact not in (None, [], {}, ())}
    width = max(map(len, known), default=0)
    for name, fact in known.items():
        records = isinstance(fact, list) and isinstance(fact[0], Mapping)
        lines = f"\n{'':{width}}  ".join(map(_spell, fact if records else [fact]))
        click.echo(f"{name.replace('_', ' '):{width}}  {lines}")


def _spell(fact: object) -> str:
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    if isinstance(fact, int):
        return f"{fact:,}"
    if isinstance(fact, float):
        return f"{fact:g}"
    if isinstance(fact, Mapping):
        return "; ".join(f"{name}: {_spell(part)}" for name, part in fact.items())
    if isinstance(fact, list | tuple):
        return ", ".join(map(_spell, fact))
    return str(fact)


@contextlib.contextmanager
def long_work(description: str = "Tracing") -> Iterator[Progress]:
    """Wrap whatever runs a kernel.

    It says when the run has to compile, and gives a `progress` callback that draws a bar on a
    terminal after half a second.
    """
    from tqdm import tqdm

    bar = tqdm(desc=description, total=1, bar_format=_BAR, delay=0.5, leave=False, disable=None)

    def progress(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    with bar, on_first_compile(lambda: say(_COMPILING)):
        yield progress
