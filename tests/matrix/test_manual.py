"""The recipes of docs/matrices.md, in NumPy, DuckDB and a browser, against arenalos itself."""

import base64
import collections
import contextlib
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import Unit
from arenalos._cli.main import main
from tests.interface.test_manual import BLOCK, ROOT
from tests.matrix.made import FORMS, saved
from tests.matrix.test_format2 import banded

BLOCKS = BLOCK.findall((ROOT / "docs" / "matrices.md").read_text("utf-8"))
every_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.encoding)
READ_PAIRS = """async ([file, pairs]) => {
  const los = await openMatrix(new Blob([Uint8Array.from(atob(file), (c) => c.charCodeAt(0))]));
  return Promise.all(pairs.map((pair) => los.pair(...pair)));
}"""


def block(language, word=""):
    (found,) = [text for name, text in BLOCKS if name == language and word in text]
    return found


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path):
    with contextlib.chdir(tmp_path):
        yield


@every_form
def test_numpy_alone_reads_both_formats(form):
    original, names = banded(800, 1500), {}
    Path("matrices").mkdir()
    saved("factory.npz", original, form)
    saved("matrices/factory.a.npz", original, form, compress=True)
    for recipe in 'file["starts"]', 'file["runs"]':
        exec(block("python", recipe), names)
        expected = original.visible if form.visibility_only else original.cells
        assert np.array_equal(names.pop("cells"), expected)


def test_the_query_runs_in_duckdb():
    duckdb = pytest.importorskip("duckdb")
    pytest.importorskip("pyarrow")
    for line in block("sh", "sight.parquet").splitlines():
        assert CliRunner().invoke(main, shlex.split(line)[1:]).exit_code == 0
    shots = collections.Counter()
    for arena in map(arenalos.load, ["depot", "factory"]):
        los = arenalos.los_matrix(arena, target=Unit(kind="tracked"))
        is_open = los.visible & (los.modifier == 0) & (arena.ranges(None, None) <= 6)
        shots.update((arena.name, los.rows[row]) for row in is_open.nonzero()[0])
    best = sorted(shots, key=lambda place: (-shots[place], place))[:5]
    with duckdb.connect() as database:
        assert database.sql(block("sql")).fetchall() == [(*place, shots[place]) for place in best]


@pytest.fixture(scope="module")
def read_pairs():
    """A function that gives a file, and pairs of labels, to the manual's reader in Chromium."""
    pytest.importorskip("playwright", reason="needs Playwright")
    from tests.page.browser import CHROMIUM, chromium

    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH or in $CHROMIUM")
    with chromium() as browser:
        tab = browser.new_page()
        tab.add_script_tag(content=block("js"))
        yield lambda file, pairs: tab.evaluate(READ_PAIRS, [base64.b64encode(file).decode(), pairs])


@every_form
def test_a_browser_reads_format_2(read_pairs, form):
    los = arenalos.load_matrix(saved("m.npz", banded(800, 1500), form, compress=True))
    picks = np.random.default_rng(0).integers(los.shape, size=(600, 2))
    pairs = [(los.rows[row], los.columns[column]) for row, column in picks]
    names = ["visible"] if form.visibility_only else ["visible", "cover", "modifier"]
    expected = [{name: getattr(los.pair(*pair), name) for name in names} for pair in pairs]
    assert read_pairs(Path("m.npz").read_bytes(), pairs) == expected
    assert 20 < sum(answers["visible"] for answers in expected) < 580


def test_a_browser_reads_a_librarys_file_and_notices_damage(read_pairs):
    from playwright.sync_api import Error

    file = bytearray(Path(arenalos.precompute("factory", ".").written[0].file).read_bytes())
    pairs = [("0610@8", "0512@4"), ("0101@0", "0102@0")]
    assert read_pairs(file, pairs)[0] == {"visible": True, "cover": False, "modifier": 0}
    file[file.rindex(b"cells_0.npy") - 30] ^= 1  # its CRC-32, in the directory
    with pytest.raises(Error):
        read_pairs(file, pairs)
