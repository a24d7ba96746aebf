"""`arenalos export`."""

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._core.matrix.export import save_sparse
from arenalos._core.matrix.layers import LAYERS
from arenalos._core.matrix.matrix import provenance_of


@click.command("export")
@click.argument("matrix")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv or an .npz.")
@click.option(
    "--layer",
    type=click.Choice(list(LAYERS), case_sensitive=False),
    help="The values of a sparse matrix.  [default: visible]",
)
def command(matrix: str, output: str, layer: str | None) -> None:
    """Turn a saved matrix into CSV or a SciPy sparse matrix.

    A .csv gets a line for each visible pair. An .npz is for scipy.sparse.load_npz.
    """
    los = arenalos.load_matrix(matrix)
    suffix = options.check_output(output, matrix).suffix.lower()
    if suffix == ".npz":
        save_sparse(output, los.to_sparse(layer or "visible"), provenance_of(los))
    elif suffix != ".csv":
        raise ArenaError(f"{output}: must end in .csv, or in .npz for a SciPy sparse matrix")
    elif layer is not None:
        raise ArenaError("--layer is for a sparse matrix: a .csv holds every layer")
    else:
        los.to_csv(output)
