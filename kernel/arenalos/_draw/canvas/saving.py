"""Writing a picture to a file, whole or not at all."""

from collections.abc import Iterable

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from arenalos._base import memory
from arenalos._base.files import StrPath, write_atomically

_BYTES_PER_PIXEL = 24  # the canvas, and the copies made on the way to a file
_A4 = np.array([210, 297]) / 25.4


def save(
    figure: Figure,
    path: StrPath,
    file_format: str,
    *,
    dpi: float | None = None,
    compact: bool = False,
) -> None:
    """Write a figure as "png", "svg" or "pdf". `compact` keeps a PNG to 256 colours."""
    if file_format == "pdf":
        return save_pages([figure], path)
    if file_format == "svg":
        with write_atomically(path) as file:
            figure.savefig(file, format=file_format, dpi=dpi or figure.dpi, metadata={"Date": None})
        return
    figure.set_dpi(dpi or figure.dpi)
    canvas = FigureCanvasAgg(figure)
    width, height = canvas.get_width_height()
    what = f"a picture of {width:,} by {height:,} pixels"
    memory.require(width * height * _BYTES_PER_PIXEL, what, "Lower --dpi")
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).convert("RGB")
    if compact:
        image = in_256_colours(image)
    with write_atomically(path) as file:
        image.save(file, "png", dpi=(figure.dpi, figure.dpi), optimize=compact)


def save_pages(figures: Iterable[Figure], path: StrPath) -> None:
    """Write a PDF with each figure at the top of an A4 page, or of a larger one of that shape.

    A figure that is too wide for an upright page, and wider than it is tall, gets one on its side.
    """
    from matplotlib.backends.backend_pdf import PdfPages

    with write_atomically(path) as file, PdfPages(file, metadata={"CreationDate": None}) as pages:
        for figure in figures:
            width, height = figure.get_size_inches()
            paper = _A4[::-1] if width > max(height, _A4[0]) else _A4
            across, down = paper * max(1, *(figure.get_size_inches() / paper))
            page = Bbox.from_bounds((width - across) / 2, height - down, across, down)
            figure.savefig(pages, format="pdf", bbox_inches=page)


def in_256_colours(image: Image.Image) -> Image.Image:
    """An RGB image as one with a palette.

    Pillow's default method spends the palette on large areas, and turns small symbols grey. Maximum
    coverage keeps every hue, and k-means then moves the entries towards the commonest colours.
    """
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1000)
