"""`playout`, its forces, its outputs and its command."""

import concurrent.futures
import csv
import functools
import json
import multiprocessing
import re

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Rules, Unit, plot
from arenalos._cli.main import main
from arenalos.moves import Weapon
from arenalos.variants import FORCES, Combatant

FACTORY, DEPOT = arenalos.load("factory"), arenalos.load("depot")
PAIR = [Combatant(jump=4, armour=40), Combatant(armour=40, unit=Unit(kind="tracked"))]
FORCE = """
name = "raiders"

[weights]
range = -2

[[units]]
count = 2
walk = 5
kind = "hover"
weapons = ["ppc", {damage = 5, ranges = [3, 6, 9], arc = "all"}]

[[units]]
armour = 30
"""


def traced(arena, attacker, target, rules=None):
    return arenalos.los_matrix(arena, attacker=attacker, target=target, rules=rules)


def run(*words):
    return CliRunner().invoke(main, ["playout", *map(str, words)])


@pytest.fixture(scope="module")
def played():
    rules = {"ours": None, "fog": Rules(sight_range=2), "same": Rules(smoke_height=5)}
    return arenalos.playout(DEPOT, [PAIR, PAIR], rules, games=200, seed=1)


def test_equal_forces_win_half_and_four_beat_two(played):
    wins = played.variants[0].estimates["win_rate"]
    assert 0.38 < wins.low < 0.5 < wins.high < 0.62
    assert arenalos.playout(DEPOT, [PAIR * 2, PAIR], games=40).variants[0].win_rate > 0.85
    assert arenalos.playout(DEPOT, [PAIR, PAIR * 2], games=40).variants[0].win_rate < 0.15


def test_the_report_opens_with_its_finding(played):
    ours, fog, same = played.variants
    assert fog.mean_range <= 2 < ours.mean_range
    assert fog.changes["mean_range"].value == fog.mean_range - ours.mean_range
    assert re.match(r"Against ours, fog .*lowers the firing range from", played.summary[0])
    assert str(played).startswith("Against ours, fog ")
    assert (same.estimates, same.games_changed, same.clear) == (ours.estimates, 0, ())
    assert "no clear difference" in played.summary[1]


def test_the_figures_are_those_of_the_logs():
    arena = FACTORY.with_terrain(woods=np.indices(FACTORY.size)[0] == 7)
    found = arenalos.playout(arena, ["lance", "snipers"], games=35, seed=3, turns=12)
    own, logs = found.variants[0], [found.log(game) for game in range(35)]
    text = "\n".join(logs)
    volleys = re.findall(r"fires at \w+: range (\d+), (.*)\n((?:    .*\n)+)", text)
    counts = [shots.count("\n") for *_, shots in volleys]
    assert own.shots == sum(counts) == sum(own.fired_from.values())
    assert own.mean_range == pytest.approx(np.average([int(v[0]) for v in volleys], weights=counts))
    assert own.into_cover == pytest.approx(
        np.average(["cover" in v[1] for v in volleys], weights=counts)
    )
    assert own.mean_turns == text.count("\nTurn ") / 35
    assert (own.wins, own.draws) == (text.count("A wins"), text.count("A draw"))
    assert sum(own.fell_at.values()) == text.count("is destroyed")

    woods = storeys = 0
    at, ground = {}, {label.partition("@")[0]: label for label in reversed(arena.labels)}
    for line in re.split(r"\n(?!    )", text):
        if move := re.match(r" *(\w+) \w+ (?:at|to) (\S+@\S+),", line):
            at[move[1]] = move[2]
        elif fire := re.match(r"  (\w+) fires at (\w+)", line):
            ends = at[fire[1]], at[fire[2]]
            levels = {end.partition("@")[2] * (end not in ground.values()) for end in ends}
            storeys += line.count("\n") * (len(levels) > 1)
            woods += line.count("\n") * (arenalos.line_of_sight(arena, *ends).hindrance > 0)
    assert woods and storeys
    assert (own.through_woods, own.between_storeys) == (woods / own.shots, storeys / own.shots)


def test_a_function_plays_as_the_variant_that_it_copies():
    twin = functools.partial(traced, rules="master-rules")
    found = arenalos.playout(FACTORY, [PAIR, PAIR], ["master-rules", twin, None], games=20)
    assert [each.games_changed > 0 for each in found.variants] == [False, False, True]
    assert found.log(3, 0).splitlines()[1:] == found.log(3, 1).splitlines()[1:]


def test_what_a_function_adds_to_the_modifier_is_no_woods():
    def patchy(arena, attacker, target):
        los = traced(arena, attacker, target)
        return los.replace(modifier=los.modifier + np.indices(los.shape).sum(axis=0) % 2)

    field = arenalos.from_arrays(np.zeros((8, 8), int))
    found = arenalos.playout(field, [PAIR, PAIR], patchy, games=10).variants[1]
    assert found.games_changed and found.through_woods == 0


def test_each_side_has_its_own_weights():
    timid = {"damage_dealt": -1, "damage_taken": 1}
    rates = [
        arenalos.playout(DEPOT, [PAIR, PAIR], games=60, weights=weights).variants[0].win_rate
        for weights in ([None, timid], [timid, None])
    ]
    assert rates[0] > 0.7 and rates[1] < 0.3


def test_each_side_may_anticipate():
    logs = {
        arenalos.playout(DEPOT, games=1, anticipate=each).log()
        for each in (False, True, [True, False], [False, True], [True, True])
    }
    assert len(logs) == 4


def test_a_seed_gives_one_result_however_it_is_shared_out(tmp_path):
    DEPOT.save(tmp_path / "depot.toml")
    arenalos.from_arrays(np.eye(9, dtype=int), name="ridge").save(tmp_path / "ridge.toml")
    arenalos.load("tournament").save(tmp_path / "table.toml")
    (tmp_path / "force.toml").write_text(FORCE)
    given = [tmp_path / "force.toml", PAIR], ["total-warfare", "diagram"]
    play, steps = functools.partial(arenalos.playout, tmp_path, *given, games=70, seed=5), []
    found = play(threads=1, progress=lambda *step: steps.append(step))
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1] and len(steps) > 4
    assert "playouts are on hexes" in found.failures.pop(str(tmp_path / "table.toml"))
    assert not found.failures
    spawn = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, spawn) as pool:
        for other in play(threads=3), play(executor=pool):
            assert (other.variants, other.arenas) == (found.variants, found.arenas)
    assert play(seed=6).variants != found.variants
    assert arenalos.playout(DEPOT, *given, games=70, seed=5).variants == found.arenas[0].variants
    assert found.variants[1].shots == sum(each.variants[1].shots for each in found.arenas)
    assert "ridge" in str(found) and found.arenas[1].log().startswith("ridge")
    with pytest.raises(ArenaError, match="choose one"):
        found.log()


def test_a_single_variant_is_compared_with_the_arenas_own():
    for rules, names in (None, 1), ("two-segment", 1), (["diagram"], 2), (traced, 2):
        found = arenalos.playout(DEPOT, [PAIR, PAIR], rules, games=2)
        assert (len(found.variants), found.variants[0].name) == (names, "two-segment")
        assert found.variants[-1].name in found.log(0, names - 1).partition("\n")[0]


def test_a_force_from_a_file(tmp_path):
    (path := tmp_path / "force.toml").write_text(FORCE)
    first, second = arenalos.playout(DEPOT, [path, "Snipers"], games=1).forces
    weapons = ["ppc", Weapon(5, (3, 6, 9), arc="all")]
    hover = Combatant(walk=5, unit=Unit(kind="hover"), weapons=weapons)
    assert first == ("raiders", (hover, hover, Combatant(armour=30)), {"range": -2})
    assert second.units == FORCES["snipers"]
    for old, new, message in (
        ("armour", "armor", r"force.toml: \[\[units\]\] number 2: .*Did you mean 'armour'"),
        ("count = 2", "count = 0", "count must be"),
        ("ranges", "range", "Did you mean 'ranges'"),
        ('"ppc"', '"pcc"', "unknown weapon"),
        ("range = -2", "rnage = 1", "unknown feature"),
    ):
        path.write_text(FORCE.replace(old, new))
        with pytest.raises(ArenaError, match=f"the first force: .*{message}"):
            arenalos.playout(DEPOT, path)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"forces": [PAIR]}, "a list of two"),
        ({"forces": [PAIR, []]}, "the second force: expected from 1"),
        ({"forces": "lanse"}, "Did you mean 'lance'"),
        ({"games": 0}, "games must be"),
        ({"seed": -1}, "the seed must be"),
        ({"rules": "10th"}, "unknown rules"),
        ({"weights": [None, {"x": 1}]}, "the second force: unknown feature"),
        ({"starts": [["0101"], ["9999"]], "forces": [Combatant()] * 2}, "9999"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(ArenaError, match=message):
        arenalos.playout(DEPOT, **keywords)


def test_a_playout_without_a_shot_says_so():
    found = arenalos.playout(DEPOT, [Combatant(weapons=[])] * 2, "diagram", games=4, turns=2)
    assert np.isnan(found.variants[0].mean_range) and found.variants[0].draws == 4
    assert "No shot is fired" in str(found)
    assert (
        json.loads(json.dumps(found.to_dict(), allow_nan=False))["variants"][1]["mean_range"]
        is None
    )
    assert plot.playout(found).axes and plot.fighting(found).axes


def test_the_pictures_show_the_figures(played):
    lines = plot.playout(played).axes[1].lines
    change = played.variants[1].changes["mean_range"]
    assert list(lines[0].get_xdata()) == [change.low, change.high]
    panels = plot.fighting(played, storeys=0).axes[:3]
    for panel, variant in zip(panels, played.variants, strict=True):
        assert panel.get_title("left").startswith(variant.name)
        dots = [line for line in panel.lines if line.get_label().startswith("units fell")]
        spots = {tuple(spot) for line in dots for spot in line.get_xydata()}
        wanted = {tuple(DEPOT.coordinates[DEPOT.index(label), :2]) for label in variant.fell_at}
        assert spots and spots <= wanted


def test_the_command(tmp_path):
    words = (
        "depot",
        "--forces",
        "lance",
        "snipers",
        "--rules",
        "diagram",
        "--games",
        10,
        "--seed",
        2,
    )
    found = arenalos.playout(DEPOT, ["lance", "snipers"], "diagram", games=10, seed=2)
    assert run(*words).stdout == f"{found}\n"
    assert json.loads(run(*words, "--json").stdout) == json.loads(json.dumps(found.to_dict()))
    assert run(*words, "--log", 7).stdout == f"{found.log(7)}\n\n{found.log(7, 'diagram')}\n"
    files = [tmp_path / name for name in ("a.csv", "chart.svg", "map.png")]
    assert run(*words, "-o", files[0], "--chart", files[1], "--picture", files[2]).exit_code == 0
    assert all(file.stat().st_size for file in files)
    rows = {
        (r["variant"], r["measure"]): r for r in csv.DictReader(files[0].read_text().splitlines())
    }
    change = found.variants[1].changes["mean_turns"]
    assert float(rows["diagram", "mean_turns"]["change_high"]) == change.high
    starts = "--start", "0101 0201 0301 0401", "--start", "0110 0210 0310 0410"
    assert "A2 starts at 0201@" in run("depot", *starts, "--log", 0).stdout
    assert run("depot", "tournament", "--games", 2).exit_code == 1
    for bad in [], ["tournament"], ["depot", "--start", "0101"], ["depot", "factory", "--log", 0]:
        assert run(*bad).exit_code == 2


def test_the_help_names_every_built_in_force():
    assert ", ".join(FORCES) in " ".join(
        CliRunner().invoke(main, ["playout", "--help"]).output.split()
    )
