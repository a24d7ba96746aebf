"""An open file is let go without the garbage collector: until then Windows cannot replace it."""

import gc
import io
import math

import pytest

from arenalos import ArenaError, load_matrix
from arenalos._core.matrix import archive
from arenalos._core.matrix.encodings import Form
from tests.matrix.made import made, saved


@pytest.fixture(scope="module")
def large():
    """A matrix whose file is large enough to stay open."""
    side = math.isqrt(3 * archive.SMALL_FILE)
    return made(side, side)[0]


@pytest.fixture
def opened(monkeypatch):
    """Each file that a matrix opens."""
    found, real = [], io.FileIO

    def watched(*arguments, **keywords):
        found.append(real(*arguments, **keywords))
        return found[-1]

    monkeypatch.setattr(io, "FileIO", watched)
    gc.disable()
    yield found
    gc.enable()


@pytest.mark.parametrize("compress", [False, True])
def test_dropping_a_matrix_frees_its_file(tmp_path, large, opened, compress):
    path = saved(tmp_path / "m.npz", large, Form(), compress=compress)
    los = load_matrix(path)
    assert los.visible.any() and los.rows and not opened[0].closed
    del los
    assert opened[0].closed
    made()[0].save(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-30],
        lambda data: data.replace(b"checksums", b"checksumz"),
        lambda data: data.replace(b"'<i8'", b"'<i9'"),
    ],
)
def test_a_damaged_file_can_be_written_anew_while_its_error_is_held(
    tmp_path, large, opened, damage
):
    large.save(path := tmp_path / "m.npz")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ArenaError, match="is damaged") as held:
        load_matrix(path)
    assert opened[0].closed, held
    made()[0].save(path)
