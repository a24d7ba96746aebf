"""Files of format 1, as first released. They must open for ever: never rewrite them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import Model, Rules, TableRules, Unit
from arenalos.bulk import Library

HERE = Path(__file__).parent / "format1"
ASKED = [
    ("yard", {}),
    ("yard", {"visibility_only": True}),
    ("yard", {"max_range": 2}),
    ("yard", {"max_range": 2, "visibility_only": True}),
    ("table", {}),
]


def test_each_encoding_opens_with_its_facts():
    entries = Library(HERE).entries()
    encodings = ["bits", "bytes", "bytes", "sparse-bits", "sparse-bytes"]
    assert sorted(entry.encoding for entry in entries) == encodings
    for entry in entries:
        los = arenalos.load_matrix(HERE / entry.file)
        assert (los.encoding, los.fingerprint) == (entry.encoding, entry.fingerprint)
        if entry.arena == "table":
            assert (los.rules, los.attacker, los.target) == (TableRules(), Model(), Model())
            assert not los.pair("2,2", "6,2")  # the container
            assert los.pair("10,4", "8,4").modifier == 1  # the forest
            continue
        assert (los.rules, los.attacker, los.target) == (Rules(), Unit(), Unit())
        assert los.pair("0101", "0103") and not los.pair("0304w", "0304e")
        assert los.pair("0101", "0104").visible == (los.max_range is None)
        if "bytes" in los.encoding:
            assert los.pair("0201", "0203").hindrance == 1
            assert los.pair("0102", "0104").modifier == 1  # wading


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "options"), ASKED)
def test_a_library_is_still_found_and_its_outdated_files_are_redone(tmp_path, name, options):
    arena = arenalos.load(HERE / f"{name}.toml")
    library = Library(shutil.copytree(HERE, tmp_path / "library"))
    then = library.matrix(arena, **options).cells
    assert len(arenalos.precompute(arena, library.folder, **options).written) == 1
    assert np.array_equal(library.matrix(arena, **options).cells, then)  # no correction bears on it
    versions = sorted(entry.results_version for entry in library.entries())
    assert versions[:-1] == [1] * 4 and versions[-1] > 1
    assert {e.file for e in library.entries()} == {p.name for p in library.folder.glob("*.npz")}
