"""Reading a picture back: its legend, its words and its pixels."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex


def legend(figure):
    return [text.get_text() for box in figure.legends for text in box.get_texts()]


def words(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.texts)


def captions(figure):
    return [axes.get_title("left") for axes in figure.axes if axes.get_title("left")[0].isupper()]


def drawn(axes, name):
    """The patches and symbols that one panel shows under a name of the legend."""
    return [artist for artist in axes.get_children() if artist.get_label() == name]


def covers(axes, name, point):
    return any(patch.get_path().contains_point(point) for patch in drawn(axes, name))


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def colour(image, axes, point):
    x, y = axes.transData.transform(point)
    return to_hex(image[int(len(image) - y), int(x), :3] / 255)


def shades(figure):
    """The colour of each shaded cell, by its panel's number and the mean of its corners."""
    found = {}
    for n, axes in enumerate(figure.axes[:-1]):
        for tiles in (each for each in axes.collections if each.get_zorder() == 2):
            for path, face in zip(tiles.get_paths(), tiles.get_facecolors(), strict=False):
                found[n, *path.vertices[:-1].mean(axis=0).round(3) + 0.0] = tuple(face)
    return found
