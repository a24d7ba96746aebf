"""Random matrices that need no kernel, with their four answers worked out the slow way."""

import numpy as np

from arenalos import Model, Rules, TableRules, Unit
from arenalos._core.matrix.encodings import Bits, Bytes, Entries, Form, Sparse
from arenalos._core.matrix.matrix import Matrix, Provenance, provenance_of
from arenalos._core.matrix.writer import Shelving, write_npz

LAYERS = ("visible", "cover", "hindrance", "modifier")
FORMS = [Form(), Form(True), Form(False, 9.0), Form(True, 9.0)]


def made(rows=7, columns=13, grid="hex", seed=0):
    """A matrix and its answers."""
    random = np.random.default_rng(seed)
    visible = random.random((rows, columns)) < 0.6
    cover = visible & (random.random((rows, columns)) < 0.3)
    count = visible * random.integers(0, 7, (rows, columns), np.uint8)
    own, covered = random.integers(0, 4, (2, columns), np.uint8)
    hexes = grid == "hex"
    source = Provenance(
        grid=grid,
        arena="yard ñ",
        fingerprint="ab12",
        rules=Rules.named("diagram", blocking_points=4) if hexes else TableRules(forest_slows=2.5),
        attacker=Unit(1) if hexes else Model(hull=(4.6, 3), facing=90),
        target=Unit(3) if hexes else Model(base="32mm"),
        rows=tuple(f"{n + 101:04}@0" if hexes else f"{n}.5,3@0" for n in range(rows)),
        columns=tuple(f"{n + 101:04}@4" if hexes else f"{n},3@5" for n in range(columns)),
        target_modifier=own,
        cover_modifier=covered,
    )
    answers = {
        "visible": visible,
        "cover": cover,
        "hindrance": count if hexes else count * 0,
        "modifier": np.where(visible, count + own + cover * covered, 0),
    }
    cells = (visible + 2 * cover + 4 * count).astype(np.uint8)
    return Matrix(cells, lambda: source), answers


def saved(path, los, form, blocks=3, compress=False):
    """Write it in any form, a few rows at a time."""

    def encoded(cells):
        if form.max_range is not None:
            return Sparse.of(Entries.of(cells), cells.shape[1], form)
        return Bits.of(cells) if form.visibility_only else Bytes(cells, cells.shape)

    parts = map(encoded, np.array_split(los.cells, blocks))
    write_npz(path, provenance_of(los), form, parts, Shelving(True, 3) if compress else None)
    return path


def assert_same(los, other, layers=LAYERS):
    for fact in ("shape", "rows", "columns", "rules", "attacker", "target", "fingerprint"):
        assert getattr(los, fact) == getattr(other, fact), fact
    for layer in layers:
        assert np.array_equal(getattr(los, layer), getattr(other, layer)), layer


def layers_of(form):
    return LAYERS[:1] if form.visibility_only else LAYERS
