"""A mapped file is let go without the garbage collector: until then Windows cannot replace it."""

import gc
import math
import mmap
import weakref

import pytest

from arenalos import ArenaError, load_matrix
from arenalos._core.matrix import archive
from tests.matrix.made import made


@pytest.fixture(scope="module")
def large():
    """A matrix whose file is large enough to be mapped."""
    side = math.isqrt(archive.MAP_FROM) + 1
    return made(side, side)[0]


@pytest.fixture
def mappings(monkeypatch):
    """A weak reference to each mapping that is made."""
    found, real = [], mmap.mmap

    def watched(*arguments, **keywords):
        found.append(weakref.ref(mapping := real(*arguments, **keywords)))
        return mapping

    monkeypatch.setattr(mmap, "mmap", watched)
    gc.disable()
    yield found
    gc.enable()


def test_dropping_a_matrix_frees_its_file(tmp_path, large, mappings):
    large.save(path := tmp_path / "m.npz")
    los = load_matrix(path)
    assert los.visible.any() and los.rows and mappings[0]() is not None
    del los
    assert mappings[0]() is None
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
    tmp_path, large, mappings, damage
):
    large.save(path := tmp_path / "m.npz")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ArenaError, match="is damaged") as held:
        load_matrix(path)
    assert mappings[0]() is None, held
    made()[0].save(path)
