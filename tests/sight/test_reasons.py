"""The words of an explanation, as a referee reads them."""

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import Model, Unit, events, line_of_sight, plot
from arenalos._cli.main import main
from tests.pictures.reading import drawn

FACTORY, TOURNAMENT = arenalos.load("factory"), arenalos.load("tournament")


@pytest.mark.parametrize(
    ("origin", "to", "first"),
    [
        ("0713", "0513@4", "Blocked by the edge of the window at 0613"),
        ("0513@4", "0913", "Blocked by the edge of the window at 0613"),
        ("0713", "0513", "Blocked by a wall at 0613."),
        ("0610@8", "0512@0", "Blocked by the wall under the doorway at 0610."),
        ("0708", "0509", "Blocked by the shaft of lift small"),
        ("0703", "0705", "Blocked by the fuel tank in 0704, which reaches level 2, above both"),
        ("0613e", "0513@4", "The line is cut at the window in 0613, where it passes level 4."),
        ("0513", "0515@4", "The line is cut at the hole in 0514, where it passes level 4."),
        ("0910", "0610@8", "The line is cut in open air in 0810, where it passes level 8."),
        ("0811", "0411", "The line goes through the doorway at 0611."),
        ("0511", "0509", "The line goes through the open door of lift small"),
    ],
)
def test_the_verdict_and_the_range_come_first_and_then_the_cause(origin, to, first):
    sight = line_of_sight(FACTORY, origin, to)
    headline, cause, *_ = str(sight).split("\n  ")
    assert headline.endswith(f"at range {FACTORY.ranges(origin, to).item()}")
    assert cause.startswith(first)


def test_the_rule_against_rising_is_given_only_where_it_matters():
    assert "cannot rise until" in str(line_of_sight(FACTORY, "1707@8", "1213s@0"))
    assert "cannot rise until" not in str(line_of_sight(FACTORY, "1813@0", "1004e@4"))


def test_gaps_follow_events():
    lifted = events.move_lift(FACTORY, "small", 8).arena
    door = "Blocked by the closed door of lift small at 0509: its car is at level 8."
    assert line_of_sight(lifted, "0511", "0509").reasons[0] == door
    breached = events.destroy(FACTORY, "0613@0").arena
    assert "goes through the breach at 0613" in str(line_of_sight(breached, "0613e", "0513"))
    assert "the edge of the breach" in str(line_of_sight(breached, "0713", "0513"))


def test_every_line_into_a_building_names_its_way_in():
    outside, inside = ["0813@0", "0118@0", "0810@0", "0710@8"], FACTORY.labels
    inside = [label for label in inside if "0310" <= label[:4] <= "0515" and label[-1] != "8"]
    inside = [label for label in inside if "10" <= label[2:4] <= "15"]
    pairs = np.argwhere(arenalos.los_matrix(FACTORY, rows=outside, columns=inside).visible)
    assert len(pairs) > 20
    for row, column in pairs.tolist():
        text = str(line_of_sight(FACTORY, outside[row], inside[column]))
        assert "window" in text or "doorway" in text, text


def test_the_cross_is_on_the_edge_of_the_window():
    figure = plot.line(FACTORY, "0713", "0513@4")
    middle = FACTORY.coordinates[[FACTORY.index("0713"), FACTORY.index("0513")], :2].mean(axis=0)
    for above in figure.axes[1:]:
        (cross,) = drawn(above, "blocked here")
        assert cross.get_xydata()[0] == pytest.approx(middle)


def test_storeys_typed_as_levels_are_answered_with_the_positions_of_the_hex():
    result = CliRunner().invoke(main, ["los", "factory", "0610@2", "0512@1"])
    _, first, second, *_ = result.stdout.splitlines()
    assert result.exit_code == 0
    assert "nothing to stand on at 0610@2. That hex has 0610@0, 0610@8" in first
    assert "nothing to stand on at 0512@1. That hex has 0512@0, 0512@4, 0512@8" in second


LAKE = arenalos.from_arrays([[0, 0, 0]], water=[[0, 2, 0]], building=[[0, 0, 3]])


@pytest.mark.parametrize(
    ("arena", "place", "unit", "floats"),
    [
        (FACTORY, "0514@4", Unit(), True),  # a hole
        (FACTORY, "0509@4", Unit(), True),  # the lift's car is at 0
        (FACTORY, "0610@2", Unit(kind="vtol"), False),
        (LAKE, "0102@0", Unit(), True),
        (LAKE, "0102@0", Unit(kind="hover"), False),
        (LAKE, "0103@1", Unit(), False),  # inside the building
        (LAKE, "0103@4", Unit(), True),
        (TOURNAMENT, "26,31@6", Model(), True),  # over a walkway
        (TOURNAMENT, "26,31@4", Model(), False),
        (TOURNAMENT, "26,33@4", Model(), False),  # overhanging it
        (TOURNAMENT, "26,35@4", Model(), True),
        (TOURNAMENT, "26,31@6", Model(aircraft=True), False),
    ],
)
def test_only_a_unit_with_nothing_under_it_is_said_to_have(arena, place, unit, floats):
    for sight in (
        line_of_sight(arena, place, 0, attacker=unit),
        line_of_sight(arena, 0, place, target=unit),
    ):
        assert (f"has nothing to stand on at {place}" in sight.reasons[0]) == floats


@pytest.mark.parametrize(
    ("words", "offer"),
    [
        ("shoot tournament 26,31@6/26,31@4 2,20", "it can stand at 26,31@0 or 26,31@4"),
        ("matrix factory --rows 0610@2 -o m.npz", "That hex has 0610@0, 0610@8"),
        ("show factory --from 0610@2 -o m.svg --area 0509-0711", "That hex has 0610@0, 0610@8"),
    ],
)
def test_other_commands_warn_of_mid_air(words, offer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, words.split())
    assert (result.exit_code, result.stderr.count("nothing to stand on")) == (0, 1)
    assert offer in result.stderr
