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
    """Write a figure in the format "png" or "svg". `compact` keeps a PNG to 256 colours."""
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
    image = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1)
    image = in_256_colours(image) if compact else image.convert("RGB")
    with write_atomically(path) as file:
        image.save(file, "png", dpi=(figure.dpi, figure.dpi), optimize=compact)


def save_pages(figures: Iterable[Figure], path: StrPath) -> None:
    """Write a PDF with each figure at the top of an A4 page, or of a larger one of that shape."""
    from matplotlib.backends.backend_pdf import PdfPages

    with write_atomically(path) as file, PdfPages(file, metadata={"CreationDate": None}) as pages:
        for figure in figures:
            width, height = figure.get_size_inches()
            across, down = _A4 * max(1, *(figure.get_size_inches() / _A4))
            page = Bbox.from_bounds((width - across) / 2, height - down, across, down)
            figure.savefig(pages, format="pdf", bbox_inches=page)


def in_256_colours(image: Image.Image) -> Image.Image:
    """An RGBA image as one with a palette, which keeps the colours of small symbols.

    Pillow's own palettes turn those grey. This one is chosen greedily: each next entry is the
    colour whose pixels are, in total, worst served by the entries so far.
    """
    packed = np.asarray(image).view(np.uint32)[..., 0]
    distinct, counts = np.unique(packed, return_counts=True)
    colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
    errors, nearest = np.full(len(colours), 1 << 18), np.zeros(len(colours), np.uint8)
    palette = []
    for n in range(256):
        palette.append(colours[np.argmax(errors * counts)])
        gaps = ((colours - palette[-1].astype(np.int32)) ** 2).sum(axis=1)
        nearest[gaps < errors], errors = n, np.minimum(gaps, errors)
    indexed = Image.fromarray(nearest[distinct.searchsorted(packed)])
    indexed.putpalette(np.array(palette).tobytes())
    return indexed
