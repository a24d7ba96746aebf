"""Files that each release wrote, in `stored/COMMIT`. They must open for ever: never rewrite them.

`arenas.json` has what the release itself made of each arena file. The matrices, library and rules
file of b864029 are in `format1` and `tests/compare`.
"""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

import arenalos
from arenalos import Model, Unit
from arenalos.bulk import Library
from tests.matrix.made import LAYERS, assert_same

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
    stored = Library(SECOND / "library").matrix(arena, **units, **options)
    traced = arenalos.bulk.write_matrix(arena, tmp_path / "now.npz", **units, **options)
    assert_same(stored, traced, LAYERS[:1] if options else LAYERS)
    assert 0 < stored.visible.mean() < 1


def test_rules_files_with_every_field_name_the_stored_matrices(tmp_path):
    summary = arenalos.precompute(
        [SECOND / "ground.toml", SECOND / "table.toml"],
        shutil.copytree(SECOND / "library", tmp_path / "library"),
        rules=[SECOND / "hex-rules.toml", SECOND / "table-rules.toml"],
        units=[tuple(HEX_UNITS.values()), tuple(MODELS.values())],
    )
    assert str(summary) == "0 written, 2 unchanged, 0 failed"
