"""The disk cache of compiled kernels."""

import gc
import importlib.util
import pickle
import warnings

import numba
import pytest

from arenalos import ArenaWarning
from arenalos._jit import decorators

SOURCE = "from arenalos._jit.decorators import kernel\n@kernel\ndef double(n):\n    return 2 * n\n"


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Gives the same kernel anew at each call, as another process would have it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(decorators, "_warned", False)
    (tmp_path / "tiny.py").write_text(SOURCE)

    def load():
        spec = importlib.util.spec_from_file_location("tiny", tmp_path / "tiny.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.double

    return load


def test_a_working_cache_is_silent(new_kernel):
    with warnings.catch_warnings(action="error"):
        assert new_kernel()(2) == 4
        assert (again := new_kernel())(3) == 6
    assert len(again.stats.cache_hits) == 1
    assert gc.isenabled()


@pytest.mark.parametrize("damage", [b"garbled", pickle.dumps(numba.__version__) + b"cos\nGone\n."])
def test_a_cache_that_is_damaged_or_names_a_lost_class_is_replaced(new_kernel, tmp_path, damage):
    new_kernel()(2)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(damage)
    with warnings.catch_warnings(action="error"):
        assert new_kernel()(2) == 4
        assert (again := new_kernel())(3) == 6
    assert len(again.stats.cache_hits) == 1


def test_a_cache_that_cannot_be_saved_gives_one_warning_and_the_same_answers(new_kernel, tmp_path):
    new_kernel()(2)
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    with pytest.warns(ArenaWarning, match="NUMBA_CACHE_DIR") as caught:
        assert (new_kernel()(2), new_kernel()(0.25)) == (4, 0.5)
    assert len(caught) == 1


def test_the_key_follows_the_kernel_folders_that_are_imported(tmp_path, monkeypatch):
    def digest_with(name, source):
        (tmp_path / name / "kernel").mkdir(parents=True, exist_ok=True)
        (tmp_path / name / "kernel" / "code.py").write_text(source)
        return decorators._digest.__wrapped__(tmp_path / "top" / "kernel")

    monkeypatch.setattr(decorators, "_PACKAGE", tmp_path)
    digest_with("top", "from arenalos.middle.kernel.code import f")
    before = digest_with("middle", "from arenalos.bottom.kernel import code")
    assert digest_with("unrelated", "x = 1") == before
    assert digest_with("bottom", "x = 1") != before


@pytest.mark.parametrize("line", ["kernel.exact.walk import f", "kernel.exact import walk"])
def test_the_key_follows_folders_inside_a_kernel(tmp_path, monkeypatch, line):
    monkeypatch.setattr(decorators, "_PACKAGE", tmp_path)
    for name in ("live", "exact"):
        (tmp_path / "kernel" / name).mkdir(parents=True)
    (tmp_path / "kernel" / "live" / "code.py").write_text(f"from arenalos.{line}")
    digests = set()
    for source in ("x = 1", "x = 2"):
        (tmp_path / "kernel" / "exact" / "walk.py").write_text(source)
        digests.add(decorators._digest.__wrapped__(tmp_path / "kernel" / "live"))
    assert len(digests) == 2
