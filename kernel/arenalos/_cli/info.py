"""`arenalos info`."""

import contextlib
from pathlib import Path
from typing import Any

import click

import arenalos
from arenalos._api.load import built_in_names
from arenalos._base.errors import ArenaError
from arenalos._base.files import is_folder
from arenalos._cli import options
from arenalos._cli.event_options import apply_events, event_options
from arenalos._cli.facts import (
    matrix_facts,
    print_arena_facts,
    print_library_facts,
    print_matrix_facts,
)
from arenalos._core.matrix.archive import SIGNATURE
from arenalos._core.matrix.matrix import provenance_of, store_of


@click.command("info")
@click.argument("source", metavar="ARENA|MATRIX|LIBRARY")
@click.option(
    "--labels", is_flag=True, help="List positions instead: a matrix's rows, or a library's arenas."
)
@options.json_option
@options.loading_options
@event_options
def command(
    source: str, labels: bool, as_json: bool, interiors: bool, grid_step: Any, **events: Any
) -> None:
    """Describe an arena, a saved matrix or a library.

    A matrix is read through, so this also tells whether it is damaged.
    """
    is_library = is_folder(source) and source.lower() not in built_in_names()
    if not is_library and not _is_matrix(Path(source)):
        arena = arenalos.load(source, interiors=interiors, grid_step=grid_step)
        arena = apply_events(arena, events)
        if labels:
            _print_labels(arena.labels, as_json)
        elif as_json:
            options.print_json(arena.describe())
        else:
            described = arena.describe().items()
            print_arena_facts({key: fact for key, fact in described if fact != 0})
        return
    if interiors or grid_step is not None or any(events.values()):
        what = "a library" if is_library else "a saved matrix"
        raise ArenaError(f"{source}: is {what}, and those options are for an arena")
    if is_library:
        _print_library(source, labels, as_json)
        return
    los = arenalos.load_matrix(source)
    if labels:
        _print_labels(los.rows, as_json)
    else:
        store = store_of(los)
        facts = matrix_facts(provenance_of(los), store.form, store.visible_pairs(), source)
        print_matrix_facts(facts, as_json)


def _print_library(folder: str, labels: bool, as_json: bool) -> None:
    from arenalos._bulk.contents import contents_of
    from arenalos._bulk.library import Library

    facts = contents_of(Library(folder))
    if labels:
        _print_labels(facts["names"], as_json)
    elif as_json:
        options.print_json(facts)
    else:
        print_library_facts(facts)


def _is_matrix(path: Path) -> bool:
    with contextlib.suppress(OSError):
        if path.suffix.lower() != ".npz" and path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return file.read(4) == SIGNATURE
    return path.suffix.lower() == ".npz"


def _print_labels(labels: tuple[str, ...], as_json: bool) -> None:
    if as_json:
        options.print_json(labels)
    else:
        click.echo("\n".join(labels))
