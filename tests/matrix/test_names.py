"""No writer replaces an arena, or puts one format under another's name."""

import pytest

import arenalos
from arenalos import ArenaError
from arenalos.bulk import write_matrix

ARENA = arenalos.from_arrays([[0, 1]])
WRITERS = {
    "save": (".csv", lambda path: arenalos.los_matrix(ARENA).save(path)),
    "write_matrix": (".csv", lambda path: write_matrix(ARENA, path)),
    "to_csv": (".npz", lambda path: arenalos.los_matrix(ARENA).to_csv(path)),
    "comparison": (".npz", lambda path: arenalos.compare(ARENA, "diagram").to_csv(path)),
}


@pytest.mark.parametrize(("other", "write"), WRITERS.values(), ids=WRITERS)
def test_a_name_of_another_kind_is_refused(tmp_path, other, write):
    for suffix in (".toml", ".BOARD", other):
        (path := tmp_path / f"mine{suffix}").write_text("mine")
        with pytest.raises(ArenaError, match="is named as"):
            write(path)
        assert path.read_text() == "mine"


def test_visibility_only_is_true_or_false(tmp_path):
    with pytest.raises(ArenaError, match="true or false"):
        arenalos.los_matrix(ARENA).save(tmp_path / "m.npz", visibility_only="no")
