"""`arenalos export`."""

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._base.files import is_folder
from arenalos._bulk.library import Library
from arenalos._bulk.parquet import write_parquet
from arenalos._cli import options
from arenalos._core.matrix.export import save_sparse
from arenalos._core.matrix.layers import LAYERS
from arenalos._core.matrix.matrix import provenance_of


@click.command("export")
@click.argument("source", metavar="MATRIX|LIBRARY")
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .csv, a .parquet or an .npz."
)
@click.option(
    "--layer",
    type=click.Choice(list(LAYERS), case_sensitive=False),
    help="The values of a sparse matrix.  [default: visible]",
)
@click.option("--arena", help="The matrix's table, if its ruins decide the ranges in a .parquet.")
def command(source: str, output: str, layer: str | None, arena: str | None) -> None:
    """Turn a saved matrix into CSV, Parquet or a SciPy sparse matrix.

    A .csv gets a line for each visible pair. So does a .parquet, which adds the range and can hold
    a whole library. An .npz is for scipy.sparse.load_npz.
    """
    saved = Library(source) if is_folder(source) else arenalos.load_matrix(source)
    suffix = options.check_output(output, source).suffix.lower()
    if suffix not in (".csv", ".parquet", ".npz"):
        raise ArenaError(f"{output}: must end in .csv, .parquet, or .npz for a SciPy sparse matrix")
    if layer is not None and suffix != ".npz":
        raise ArenaError(f"--layer is for a sparse matrix: a {suffix} holds every layer")
    if suffix == ".parquet":
        with options.long_work():
            write_parquet(saved, output, arena=None if arena is None else arenalos.load(arena))
    elif isinstance(saved, Library):
        raise ArenaError(f"{source}: is a library, which only a .parquet can hold")
    elif arena is not None:
        raise ArenaError("--arena is for the ranges in a .parquet")
    elif suffix == ".csv":
        saved.to_csv(output)
    else:
        sparse = saved.to_sparse(layer or "visible", no_room_as_unseen=True)
        save_sparse(output, sparse, provenance_of(saved))  # which lists the places with no room
