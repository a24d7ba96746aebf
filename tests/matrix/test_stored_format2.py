"""A library of format 2, as first written. It must open for ever: never rewrite it."""

import zlib
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import Model, Unit
from arenalos._api.games import checked_query
from arenalos._bulk.blocks import checked_form
from arenalos._bulk.keys import Filing
from arenalos.bulk import Library, write_matrix
from tests.matrix.made import assert_same, layers_of
from tests.matrix.test_format1 import ASKED
from tests.matrix.test_format1 import HERE as ARENAS

HERE = Path(__file__).parent / "format2"
CRC_OF_CELLS = {
    "89694626f6af700d63b4": 734965345,
    "9f1c0a8918a2953651f4": 1985980996,
    "70c6079175b8f1d1db3b": 3447697014,
    "93e237532c6b7932623f": 2116672416,
    "dcdaf26d87ab83c19449": 3050096852,
}
UNITS = {
    "yard": {"target": Unit(kind="infantry")},
    "table": {"attacker": Model(fly=True), "target": Model(base=3)},
}


def test_every_file_opens_whole():
    entries = Library(HERE).entries()
    assert (len(entries), {entry.key for entry in entries}) == (9, set(CRC_OF_CELLS))
    for entry in entries:
        los = arenalos.load_matrix(HERE / entry.file)
        assert (los.encoding, los.fingerprint) == (entry.encoding, entry.fingerprint)
        assert zlib.crc32(los.cells) == CRC_OF_CELLS[entry.key]
        assert np.ma.is_masked(los.visible) == (entry.arena == "table")


@pytest.mark.parametrize(("name", "options"), ASKED)
def test_every_file_is_found_by_its_key(tmp_path, name, options):
    arena, units = arenalos.load(ARENAS / f"{name}.toml"), UNITS[name]
    form = checked_form(options.get("visibility_only", False), options.get("max_range"))
    filing = Filing(checked_query(arena, **units), form)
    assert len({*filing.keys, *filing.outdated_keys()} & set(CRC_OF_CELLS)) == 1
    traced = write_matrix(arena, tmp_path / "now.npz", **units, **options)
    assert_same(Library(HERE).matrix(arena, **units, **options), traced, layers_of(form))
