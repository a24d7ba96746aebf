"""The decorators, and the disk cache of compiled kernels."""

import errno
import gc
import importlib.util
import itertools
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import llvmlite.binding as llvm
import numba
import pytest
from numba.core.registry import cpu_target

from arenalos import ArenaWarning
from arenalos._jit import cache, levels
from arenalos._jit.notices import on_first_compile

SOURCE = '''
from typing import NamedTuple
from arenalos._jit.decorators import inline, kernel

FACTOR = 2

class Pair(NamedTuple):
    first: int
    second: int

@inline
def times(n):
    """A multiple."""
    return FACTOR * n

@kernel
def scaled(n):
    return times(n)

@kernel
def first_of(pair):
    return pair.first
'''
UPGRADED = SOURCE.replace("FACTOR = 2", "FACTOR = 3")
CODEGEN = cpu_target.target_context.codegen()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a small module anew at each call, as another process would have it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_has_warned", [])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(source=SOURCE):
        (tmp_path / "tiny.py").write_text(source)
        spec = importlib.util.spec_from_file_location("tiny", tmp_path / "tiny.py")
        monkeypatch.setitem(sys.modules, "tiny", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module

    return load


def run(kernel, *arguments):
    """The kernel's answer, and whether it had to be compiled."""
    told = []
    with on_first_compile(lambda: told.append(True)):
        return kernel(*arguments), bool(told)


def fail_to_write(monkeypatch, number):
    def fail(*_, **__):
        raise OSError(number, errno.errorcode[number])

    monkeypatch.setattr(Path, "replace", fail)


def test_a_working_cache_is_silent(start):
    with warnings.catch_warnings(action="error"):
        assert [run(start().scaled, n) for n in (2, 3)] == [(4, True), (6, False)]
    assert gc.isenabled()


def test_helpers_and_kernels_also_run_as_plain_python(start):
    tiny = start()
    assert (tiny.times("a"), run(tiny.scaled.py_func, "b")) == ("aa", ("bb", False))


def test_a_kernel_can_be_called_from_jitted_code_and_pickled(start):
    scaled = start().scaled
    assert numba.njit(lambda n: scaled(n) + 1)(2) == 5
    assert pickle.loads(pickle.dumps(scaled)) is scaled


def test_a_saved_kernel_is_parsed_only_for_jitted_code_that_calls_it(start, monkeypatch):
    start().scaled(2)
    parse, parsed = llvm.parse_bitcode, []

    def noting(bitcode):
        module = parse(bitcode)
        parsed.extend(each.name for each in module.functions if "scaled" in each.name)
        return module

    monkeypatch.setattr(llvm, "parse_bitcode", noting)
    scaled = start().scaled
    assert (run(scaled, 3), parsed) == ((6, False), [])
    assert run(numba.njit(lambda n: scaled(n) + 1), 3) == (7, False)
    assert parsed


def test_loading_a_kernel_imports_none_of_numbas_library(tmp_path):
    """Its `arraymath` imports SciPy's linear algebra, which takes longer than a board's matrix."""
    source = SOURCE.replace("return times(n)", "return np.arange(n).max()")
    (tmp_path / "tiny.py").write_text(f"import numpy as np\n{source}")
    script = "import sys, tiny; print(tiny.scaled(5), 'numba.np.arraymath' in sys.modules)"
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for imports in True, False:
        command = [sys.executable, "-c", script]
        said = subprocess.check_output(command, cwd=tmp_path, env=settings, text=True)
        assert said == f"4 {imports}\n"


def test_marking_functions_does_not_import_numba():
    program = SOURCE + "import sys\nsys.exit(times(1) != 2 or 'numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("old", "new", "answer", "compiled"),
    [
        ("FACTOR = 2", "FACTOR = 3", 15, True),
        ("FACTOR * n", "FACTOR + n", 7, True),
        ("return times(n)", "return times(n + 1)", 12, True),
        ('"""A multiple."""', '"""Reworded,\n    at length."""  # and a comment', 10, False),
        ("pair.first", "pair.second", 10, False),
    ],
)
def test_the_key_follows_what_the_kernel_calls_and_no_more(start, old, new, answer, compiled):
    start().scaled(5)
    assert run(start(SOURCE.replace(old, new)).scaled, 5) == (answer, compiled)


def test_the_key_follows_the_fields_of_an_argument(start):
    swapped = SOURCE.replace("first: int\n    second: int", "second: int\n    first: int")
    for source in SOURCE, swapped:
        tiny = start(source)
        assert tiny.first_of(tiny.Pair(first=1, second=2)) == 1


def test_the_key_follows_bounds_checks(start, monkeypatch):
    start().scaled(5)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert run(start().scaled, 5) == (10, True)


def test_a_save_that_fails_after_an_upgrade_leaves_no_old_code_to_run(start, monkeypatch):
    start().scaled(5)
    with monkeypatch.context() as full_disk:
        fail_to_write(full_disk, errno.ENOSPC)
        with pytest.warns(ArenaWarning, match="ENOSPC.*NUMBA_CACHE_DIR") as caught:
            assert (start(UPGRADED).scaled(5), start(UPGRADED).scaled(0.5)) == (15, 1.5)
    assert len(caught) == 1
    assert run(start(UPGRADED).scaled, 5) == (15, True)


def test_a_process_that_outlives_an_upgrade_saves_its_code_as_its_own(start):
    old, new = start(), start(UPGRADED)
    assert old.scaled(5) == 10
    assert run(new.scaled, 5) == (15, True)
    assert run(start().scaled, 5) == (10, False)


def test_two_processors_that_share_a_folder_never_get_each_others_code(
    start, monkeypatch, tmp_path
):
    start().scaled(5)
    (ours,) = tmp_path.rglob("*.kernel")
    content, (triple, _, features) = ours.read_bytes(), CODEGEN.magic_tuple()
    monkeypatch.setattr(CODEGEN, "magic_tuple", lambda: (triple, "another", features))
    assert run(start().scaled, 5) == (10, True)
    # They write no file in common, so there is nothing to race for.
    (theirs,) = set(filter(Path.is_file, (tmp_path / "cache").rglob("*"))) - {ours}
    assert ours.read_bytes() == content
    theirs.write_bytes(content)
    assert run(start().scaled, 5) == (10, True)


def test_a_folder_that_cannot_be_written_is_still_read(start, monkeypatch):
    start().scaled(5)
    fail_to_write(monkeypatch, errno.EROFS)
    for name in "mkdir", "touch":
        monkeypatch.setattr(Path, name, Path.replace)
    with warnings.catch_warnings(action="error"):
        assert run(start().scaled, 5) == (10, False)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[::-1], lambda _: b""])
def test_a_damaged_file_is_replaced(start, tmp_path, damage):
    start().scaled(2)
    (saved,) = tmp_path.rglob("*.kernel")
    saved.write_bytes(damage(saved.read_bytes()))
    with warnings.catch_warnings(action="error"):
        assert [run(start().scaled, n) for n in (2, 3)] == [(4, True), (6, False)]


def test_shipped_kernels_serve_the_processors_that_reach_their_level(start, monkeypatch, tmp_path):
    triple, name, features = levels.level_for(CODEGEN.magic_tuple()[0])
    folders = (str(tmp_path / str(n)) for n in itertools.count())

    def compiles_on(*processor):
        monkeypatch.setattr(numba.config, "CACHE_DIR", next(folders))
        monkeypatch.setattr(CODEGEN, "magic_tuple", lambda: processor)
        return run(start().scaled, 5)[1]

    assert compiles_on(triple, name, features)
    monkeypatch.setattr(cache, "SHIPPED", tmp_path / "0" / "arenalos")
    assert not compiles_on(triple, "newer", f"{features},+more")
    assert compiles_on(f"{triple}-elsewhere", "newer", features)
    assert compiles_on(triple, "older", features.replace("+avx2", "-avx2")) == bool(features)
    monkeypatch.setattr(numba, "__version__", "0.1")
    assert compiles_on(triple, "newer", features)


def test_trailing_zeros_is_the_same_compiled_and_plain(start):
    source = SOURCE.replace("FACTOR * n", "trailing_zeros(n)")
    tiny = start(source + "from arenalos._jit.bits import trailing_zeros")
    for count in (tiny.scaled, tiny.scaled.py_func):
        assert [count(n) for n in (1, 12, -(2**63))] == [0, 2, 63]


def test_a_kernel_shares_the_compiled_copy_of_one_that_it_calls(tmp_path):
    """A user's own cached function calls the outer kernel, so three cached objects must link."""
    more = "@kernel\ndef outer(n):\n    return scaled(n) + 1\n"
    (tmp_path / "tiny.py").write_text(SOURCE + more)
    (tmp_path / "user.py").write_text(
        "import numba, sys, tiny\n"
        "@numba.njit(cache=True)\ndef own(n):\n    return tiny.outer(n)\n"
        "print((own if sys.argv[1:] else tiny.outer)(5), tiny.scaled(1))\n"
    )
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for words in [], ["own"], ["own"]:
        command = [sys.executable, tmp_path / "user.py", *words]
        assert subprocess.check_output(command, env=settings, text=True) == "11 2\n"
    assert sorted(path.name[:5] for path in tmp_path.rglob("*.kernel")) == ["outer", "scale"]
