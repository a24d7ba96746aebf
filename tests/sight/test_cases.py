"""Each point of the rules on a small arena, for the package and for the reference."""

import re

import pytest

import arenalos
from arenalos._cli.options import read_rules
from tests.reference.reading import read_place, read_scene
from tests.reference.sight import Answer, Reference
from tests.sight import fuzz
from tests.sight.cases import LESSONS


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.parametrize("ask", [None, fuzz.whole_matrix, fuzz.one_cell, fuzz.one_line])
def test_lesson(name, ask, tmp_path):
    lesson = LESSONS[name]
    path = tmp_path / f"lesson{lesson.suffix}"
    path.write_text(lesson.text)
    arena = arenalos.load(path, interiors=lesson.interiors)
    given, expected = {}, {}
    for line in lesson.answers.strip().splitlines():
        origin, to, heights, rules, verdict, _ = line.split(maxsplit=5)
        heights, rules = tuple(map(int, heights)), read_rules(arena, rules.strip("-"))
        if ask is fuzz.whole_matrix and not {origin, to} <= set(arena.labels):
            continue
        if ask is None:
            reference = Reference(read_scene(path, lesson.interiors), rules)
            given[line] = reference.sight(read_place(origin), read_place(to), *heights)
        else:
            given[line] = ask(arena, origin, to, **fuzz.keywords(rules, heights))
        expected[line] = Answer()
        if verdict != "no":
            hindrance, cover, modifier = re.fullmatch(r"(\d+)(c?)\+(\d+)", verdict).groups()
            expected[line] = Answer(True, bool(cover), int(hindrance), int(modifier))
    assert given == expected
