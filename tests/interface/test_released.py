"""A program that follows a release's manual keeps working.

Each release has a file in `released/`, which `surface.py` writes, of what its manual shows.
"""

import json
from pathlib import Path

import pytest

from tests.interface.surface import command_surface, python_surface, shown_commands, shown_names

RELEASES = sorted(Path(__file__).with_name("released").glob("*.jsonl"))
# A default that has changed, but means what it did in every call that a release allowed. Without
# `groups`, None is False: `tests/tables/test_groups.py` checks that.
SAME_MEANING = {("arenalos.sight_among", "models_block"): (" False", " None")}


def released(path, part):
    entries = map(json.loads, path.read_text().splitlines())
    return {name: content for own, name, content in entries if own == part}


def broken_calls(old, new):
    """The parameters by which a call that suited `old` would now fail or mean something else."""
    old, new = ([parameter.split(" ", 2) for parameter in side] for side in (old, new))
    now = {name: (place, kind, default) for place, (kind, name, *default) in enumerate(new)}
    for place, (kind, name, *default) in enumerate(old):
        place_now, kind_now, default_now = now.pop(name, (None, None, None))
        moved = kind.startswith("POSITIONAL") and place_now != place
        narrowed = kind_now not in (kind, "POSITIONAL_OR_KEYWORD")
        if moved or narrowed or (default and default != default_now):
            yield name
    for name, (_, kind, default) in now.items():
        if not default and not kind.startswith("VAR"):
            yield name


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_takes_its_released_arguments(release):
    old, new = released(release, "python"), python_surface()
    assert old.keys() - new.keys() == set()
    for (name, parameter), (was, now) in SAME_MEANING.items():
        if name in old:
            old[name] = [each.replace(parameter + was, parameter + now) for each in old[name]]
    called = [name for name in old if old[name] is not None]
    assert [(name, p) for name in called for p in broken_calls(old[name], new[name])] == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_command_takes_its_released_flags(release):
    now = command_surface()
    for name, old in released(release, "command").items():
        flags, arguments = now[name]["flags"], now[name]["arguments"]
        for flag, was in old["flags"].items():
            assert flags[flag]["values"] == was["values"], (name, flag)
        for flag in (flag for flag in flags if flags[flag]["required"]):
            assert old["flags"][flag]["required"], (name, flag)
        for (count, required), (count_now, required_now) in zip(
            old["arguments"], arguments[: len(old["arguments"])], strict=True
        ):
            assert count_now in (count, -1) and required_now <= required, name
        assert not any(required for _, required in arguments[len(old["arguments"]) :]), name


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (["POSITIONAL_OR_KEYWORD a", "KEYWORD_ONLY b 1", "KEYWORD_ONLY c 2"], []),
        (["POSITIONAL_OR_KEYWORD a"], ["b"]),
        (["KEYWORD_ONLY a", "KEYWORD_ONLY b 1"], ["a"]),
        (["POSITIONAL_OR_KEYWORD a", "KEYWORD_ONLY b 2"], ["b"]),
        (["POSITIONAL_OR_KEYWORD a", "KEYWORD_ONLY b 1", "KEYWORD_ONLY c"], ["c"]),
    ],
)
def test_each_kind_of_break_is_noticed(new, broken):
    assert RELEASES
    assert list(broken_calls(["POSITIONAL_OR_KEYWORD a", "KEYWORD_ONLY b 1"], new)) == broken


def test_only_what_a_manual_shows_is_frozen():
    code = "arenalos.los_matrix(arena, rows=[0]).visible\narenalos matrix depot --rows 0101"
    names = shown_names(code)
    assert names["arenalos.los_matrix"] == ["POSITIONAL_OR_KEYWORD arena", "KEYWORD_ONLY rows None"]
    assert "arenalos.Matrix.visible" in names
    assert not {"arenalos.Matrix.cover", "arenalos.line_of_sight"} & names.keys()
    assert list(shown_commands(code)["matrix"]["flags"]) == ["--rows"]
