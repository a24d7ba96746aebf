"""Runs each notebook, and saves it with its output: python -m tests.pictures.notebooks."""

import base64
import io
import tempfile
from pathlib import Path

import nbclient
import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from PIL import Image

from arenalos._draw.canvas.saving import in_256_colours

NOTEBOOKS = sorted((Path(__file__).resolve().parents[2] / "notebooks").glob("*.ipynb"))
MOST_PIXELS = 600_000


def executed(path, folder):
    """The notebook at `path`, after a run from top to bottom in `folder`."""
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    # With no folders to search, "python3" is this interpreter and not one that a user registered.
    kernels = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = nbclient.NotebookClient(
        notebook, kernels, timeout=600, record_timing=False, coalesce_streams=True
    )
    return client.execute(cwd=str(folder), cleanup_kc=True)


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def smaller(png):
    """A picture in base64, with at most `MOST_PIXELS`, in 256 colours."""
    picture, data = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    scale = (MOST_PIXELS / (picture.width * picture.height)) ** 0.5
    picture.thumbnail((picture.width * scale, picture.height), Image.Resampling.BOX)
    in_256_colours(picture).save(data, "png", optimize=True)
    return base64.b64encode(data.getvalue()).decode()


def trim(notebook):
    """Leave out what belongs to one run or one machine, and make the rest small."""
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    for data in (output.data for output in outputs_of(notebook) if "data" in output):
        if "image/png" in data:
            data["image/png"] = smaller(data["image/png"])
        # An arena's map to click on takes megabytes, and no viewer of saved notebooks runs it.
        data.pop("text/html", None)


if __name__ == "__main__":
    for each in NOTEBOOKS:
        with tempfile.TemporaryDirectory() as empty:
            result = executed(each, empty)
        trim(result)
        nbformat.write(result, each)
