"""Files that each release wrote, in `stored/COMMIT`. They must open for ever: never rewrite them.

`arenas.json` has what the release itself made of each arena file. The matrices, library and rules
file of b864029 are in `format1` and `tests/compare`.
"""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import Model, Unit
from arenalos._api.games import checked_query
from arenalos._bulk.blocks import checked_form
from arenalos._bulk.inputs import settings_by_game
from arenalos._bulk.keys import key_of
from arenalos._core.matrix.encodings import Form
from arenalos.bulk import Library
from tests.matrix.made import assert_same, layers_of

STORED = Path(__file__).with_name("stored")
SECOND = STORED / "4f117d9"
ARENAS = {
    f"{path.parent.name}/{name}": facts
    for path in sorted(STORED.glob("*/arenas.json"))
    for name, facts in json.loads(path.read_text()).items()
}
HEX_UNITS = {"attacker": Unit(kind="hover", height=2), "target": Unit(kind="infantry")}
MODELS = {
    "attacker": Model(base="60x35mm", towering=True, kind="monster"),
    "target": Model(has_shot=True),
}


@pytest.mark.parametrize("name", ARENAS)
def test_an_arena_opens_as_its_release_knew_it(name):
    arena, facts = arenalos.load(STORED / f"{name}.toml"), ARENAS[name]
    assert arena.fingerprint == facts["fingerprint"]
    assert " ".join(arena.labels) == facts["labels"]
    assert {field: getattr(arena.rules, field) for field in facts["rules"]} == facts["rules"]


@pytest.mark.parametrize("name", ["hexes", "ground", "table"])
def test_no_key_of_an_arena_is_lost(name, tmp_path):
    """A fingerprint covers only sight, so this checks what movement and events read."""
    stored, again = SECOND / f"{name}.toml", tmp_path / "again.toml"
    arenalos.load(stored).save(again)
    assert tomllib.loads(again.read_text("utf-8")) == tomllib.loads(stored.read_text("utf-8"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "units", "options"),
    [
        ("ground", HEX_UNITS, {}),
        ("ground", HEX_UNITS, {"max_range": 2, "visibility_only": True}),
        ("table", MODELS, {}),
    ],
)
def test_a_library_has_its_matrices_under_the_same_keys(name, units, options, tmp_path):
    arena = arenalos.load(SECOND / f"{name}.toml")
    library = Library(SECOND / "library")
    form = checked_form(options.get("visibility_only", False), options.get("max_range"))
    key = key_of(checked_query(arena, **units), form, 2)
    (entry,) = [entry for entry in library.entries() if entry.key == key]
    stored = arenalos.load_matrix(library.folder / entry.file)
    traced = arenalos.bulk.write_matrix(arena, tmp_path / "now.npz", **units, **options)
    assert_same(library.matrix(arena, **units, **options), traced, layers_of(form))
    assert_same(stored, traced, layers=())
    assert 0 < stored.visible.mean() < 1
    assert np.mean(stored.cells == traced.cells) > 0.9  # the rest have been corrected since


@pytest.mark.parametrize(
    ("name", "rules", "units"),
    [("ground", "hex-rules", HEX_UNITS), ("table", "table-rules", MODELS)],
)
def test_rules_files_with_every_field_name_the_stored_matrices(name, rules, units):
    arena = arenalos.load(SECOND / f"{name}.toml")
    (setting,) = settings_by_game(SECOND / f"{rules}.toml", None)[arena.grid]
    query = checked_query(arena, rules=setting.rules.on(arena)[1], **units)
    assert key_of(query, Form(), 2) in [e.key for e in Library(SECOND / "library").entries()]
