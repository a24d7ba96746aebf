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
        heights, *kinds = heights.split(",")
        heights, rules = (*map(int, heights), *kinds), read_rules(arena, rules.strip("-"))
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


def test_the_foot_of_the_factory_wall_does_not_see_over_the_first_floor():
    upstairs = ["1412@4", "1408@4", "1413n@4"]
    los = arenalos.los_matrix(arenalos.load("factory"), rows=["1414", "1415"], columns=upstairs)
    assert los.visible[0].tolist() == [False, False, True] and los.visible[1].all()


@pytest.mark.parametrize("ends", [("0509@0", "0509@8"), ("1713@4", "1713@0")])
def test_a_lift_shaft_parts_its_storeys(ends):
    arena = arenalos.load("factory")
    assert "different storeys" in str(arenalos.line_of_sight(arena, *ends))
    assert not arenalos.los_matrix(arena, rows=ends, columns=ends).visible[0, 1]
    assert arenalos.line_of_sight(arena, *ends, rules="total-warfare").visible


def test_a_saved_matrix_keeps_what_a_kind_adds_and_the_reasons_name_it(tmp_path):
    arena = arenalos.from_arrays([[0, 0, 0]], fields=[[0, 0, 1]], industry=[[0, 0, 2]])
    infantry = arenalos.Unit(kind="infantry")
    arenalos.los_matrix(arena, target=infantry).save(tmp_path / "los.npz")
    saved = arenalos.load_matrix(tmp_path / "los.npz")
    assert (saved.target, saved.modifier[0].tolist()) == (infantry, [0, 0, 2])
    assert arenalos.line_of_sight(arena, 0, 2, target=infantry).reasons[-4:-2] == (
        "The target stands in heavy industry: +1.",
        "The target is infantry in a planted field: +1.",
    )
