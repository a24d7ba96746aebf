"""The same arguments choose the same positions, in both games."""

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError

ARENAS = [arenalos.load("depot"), arenalos.load("tournament", grid_step=4)]
CHOSEN = [2, 5, 8]
FORMS = {
    "tuple": lambda arena: tuple(CHOSEN),
    "slice": lambda arena: slice(2, 9, 3),
    "range": lambda arena: range(2, 9, 3),
    "generator": lambda arena: iter(CHOSEN),
    "labels": lambda arena: [arena.labels[n] for n in CHOSEN],
    "array of labels": lambda arena: np.array(arena.labels)[CHOSEN],
    "mixed": lambda arena: [np.uint8(2), arena.labels[5], np.array(8)],
    "big-endian": lambda arena: np.array(CHOSEN, ">u2"),
    "objects": lambda arena: np.array(CHOSEN, object),
    "mask": lambda arena: np.isin(np.arange(len(arena.labels)), CHOSEN),
    "list of flags": lambda arena: [n in CHOSEN for n in range(len(arena.labels))],
    "masked indices": lambda arena: np.ma.masked_equal([2, 999_999, 5, 8], 999_999),
    "masked flags": lambda arena: np.ma.array(
        np.arange(len(arena.labels)) < 9, mask=~np.isin(np.arange(len(arena.labels)), CHOSEN)
    ),
}
pytestmark = pytest.mark.parametrize("arena", ARENAS, ids=lambda arena: arena.name)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_selection_gives_the_same_answer(arena, form):
    whole, every = arenalos.los_matrix(arena), range(len(arena.labels))
    assert np.array_equal(arenalos.los_matrix(arena, rows=form(arena)).cells, whole.cells[CHOSEN])
    assert arenalos.los_matrix(arena, columns=form(arena)).columns == whole.rows[2:9:3]
    assert np.array_equal(arena.ranges(form(arena), every), arena.ranges(every, every)[CHOSEN])


def test_one_position_is_an_index_or_a_label(arena):
    by_label = arenalos.line_of_sight(arena, arena.labels[0], arena.labels[3])
    assert arenalos.line_of_sight(arena, 0, np.int16(3)) == by_label
    assert arenalos.los_matrix(arena, rows=3).rows == (by_label.target,)
    assert arena.ranges(0, by_label.target).shape == (1, 1)


@pytest.mark.parametrize("bad", [-1, 1.5, 10**30, True, None, b"1", np.ma.masked, slice(2)])
def test_a_bad_position_is_refused_everywhere(arena, bad):
    with pytest.raises(ArenaError, match="rows: "):
        arena.ranges([bad], [0])
    with pytest.raises(ArenaError, match="columns: "):
        arenalos.los_matrix(arena, columns=[0, bad])
    with pytest.raises(ArenaError, match="the target: "):
        arenalos.line_of_sight(arena, 0, bad)


def test_an_arena_is_never_saved_over_a_matrix(arena, tmp_path):
    (path := tmp_path / "mine.npz").write_text("mine")
    with pytest.raises(ArenaError, match=r"end.* in \.toml|End the name in \.toml"):
        arena.save(path)
    assert path.read_text() == "mine"
