"""Arenas for tests, from text."""

import tempfile
from pathlib import Path

import arenalos

FIXTURES = Path(__file__).parent / "fixtures"
HEAD = 'format = 1\ngrid = "hex"\nsize = [8, 8]\n'


def from_text(text, name="test.toml", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return arenalos.load(path, **options)


def arena(body="", **options):
    return from_text(HEAD + body, **options)


def board(*hexes, columns=1, **options):
    """Each hex is its terrain, or its level and terrain."""
    pairs = [spot if isinstance(spot, tuple) else (0, spot) for spot in hexes]
    lines = [f'hex 0000 {level} "{features}" ""' for level, features in pairs]
    text = "\n".join([f"size {columns} {len(hexes) // columns}", *lines, "end"])
    return from_text(text, "test.board", **options)


def wall(path, levels=(0, 4), more="", kind="wall"):
    return f'[[{kind}]]\npath = "{path}"\nlevels = {list(levels)}\n{more}\n'


def saved_and_read(original):
    with tempfile.TemporaryDirectory() as folder:
        original.save(Path(folder, "copy.toml"))
        return arenalos.load(Path(folder, "copy.toml"))


def geometry(made):
    """All that sight reads of an arena, in a form that compares."""
    layout = made._layout
    arrays = (*layout.terrain, layout.split, layout.floors, layout.smoke, layout.positions)
    return [array.tolist() for array in arrays], layout.walls
