"""Writing a picture to a file, whole or not at all."""

from __future__ import annotations

import io

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from arenalos._base import memory
from arenalos._base.files import StrPath, write_atomically

_BYTES_A_PIXEL = 24  # the canvas, and the copies made on the way to a file


def save(
    figure: Figure, path: StrPath, form: str, *, dpi: float | None = None, compact: bool = False
) -> None:
    """`form` is "png" or "svg". `compact` keeps a PNG to 256 colours."""
    dpi = dpi or figure.dpi
    width, height = (int(side * dpi) for side in figure.get_size_inches())
    if form == "png":
        what = f"a picture of {width:,} by {height:,} pixels"
        memory.require(width * height * _BYTES_A_PIXEL, what, "Lower --dpi")
    with write_atomically(path) as file:
        if form == "png" and compact:
            pixels = io.BytesIO()
            figure.savefig(pixels, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
            _in_256_colours(Image.open(pixels).convert("RGBA")).save(file, "png", optimize=True)
        else:
            figure.savefig(file, format=form, dpi=dpi, metadata={"Date": None})


def _in_256_colours(image: Image.Image) -> Image.Image:
    """Each next colour is the one most missed. Pillow's palettes turn small symbols grey."""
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
