"""What can be told of the page without a browser."""

import re
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, plot
from arenalos._api.games import checked_query
from arenalos._cli.main import main
from arenalos._draw.games import map_of
from arenalos._draw.page import contents


def test_the_factory_is_small_and_needs_no_matplotlib(tmp_path):
    words = "show factory --attacker 2 --attacker 1 --target 2 --target 1 -o map.html"
    code = "import sys; sys.modules['matplotlib'] = None; from arenalos._cli.main import main; "
    code += f"main({words.split()})"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "map.html").stat().st_size < 2_000_000


@pytest.mark.parametrize("rules", ["house", "true-sight"])
@pytest.mark.parametrize("attacker", [Model(), Model(hull=(1, 0.5), height=1.2, facing=30)])
def test_ranges_on_a_table_are_those_of_single_shots(rules, attacker):
    table = arenalos.load("tournament", grid_step=2.5)
    query = checked_query(table, rules=rules, attacker=attacker, target=Model(base=1))
    indices = np.arange(len(table.labels))
    found = map_of(table).ranges(query, indices)
    for a, b in np.random.default_rng(3).choice(indices, (60, 2)).tolist():
        assert found[a, b] / 100 == pytest.approx(query.sight(a, b).range, abs=0.00501)


@pytest.mark.parametrize("name", ["factory", "tournament"])
def test_a_refusal_names_an_option_that_fits(name, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_POSITIONS", 200)
    words = ["show", name, "-o", str(tmp_path / "map.html")]
    refusal = CliRunner().invoke(main, words)
    assert refusal.exit_code == 2 and not list(tmp_path.iterdir())
    option = re.search(r"It would fit with (\S+) (\S+)", refusal.stderr).groups()
    assert CliRunner().invoke(main, [*words, *option]).exit_code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--dpi 90", "for a PNG"),
        ("--from 5555", "off the map"),
        ("--area 0101-0303 --from 0505", "not in the area"),
        ("--storey 9", "from 0 to 2"),
        ("--exposure --versus diagram", "choose one"),
    ],
)
def test_bad_input(words, message, tmp_path):
    result = CliRunner().invoke(main, ["show", "depot", *words.split(), "-o", f"{tmp_path}/a.html"])
    assert result.exit_code == 2 and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_unit_of_the_other_game_is_refused():
    with pytest.raises(ArenaError, match="an attacker must be a Unit"):
        plot.page(arenalos.load("depot"), attackers=[Model()])


def test_a_notebook_shows_an_arena_as_its_page_unless_it_is_too_large():
    depot = arenalos.load("depot")
    assert depot._repr_html_() == plot.page(depot)._repr_html_()
    assert arenalos.from_arrays(np.zeros((80, 80), int))._repr_html_() is None
