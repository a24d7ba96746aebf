"""What can be told of the page without a browser."""

import base64
import re
import subprocess
import sys
import zlib

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, plot
from arenalos._api.games import checked_query
from arenalos._cli.main import main
from arenalos._draw.games import map_of


def test_the_factory_is_small_and_needs_no_matplotlib(tmp_path):
    words = "show factory --attacker 2 --attacker 1 --target 2 --target 1 -o map.html"
    code = "import sys; sys.modules['matplotlib'] = None; from arenalos._cli.main import main; "
    code += f"main({words.split()})"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "map.html").stat().st_size < 4_000_000


@pytest.mark.parametrize("rules", ["house", "true-sight"])
@pytest.mark.parametrize("attacker", [Model(), Model(hull=(1, 0.5), height=1.2, facing=30)])
def test_ranges_on_a_table_are_those_of_single_shots(rules, attacker):
    table = arenalos.load("tournament", grid_step=2.5)
    query = checked_query(table, rules=rules, attacker=attacker, target=Model(base=1))
    indices = np.arange(len(table.labels))
    found = map_of(table).ranges(query, indices)
    for a, b in np.random.default_rng(3).choice(indices, (60, 2)).tolist():
        assert found[a, b] / 100 == pytest.approx(query.sight(a, b).range, abs=0.00501)


def test_a_refusal_names_an_option_that_fits(tmp_path):
    arenalos.from_arrays(np.zeros((75, 75), int)).save(tmp_path / "plain.toml")
    for arena, option in (
        ([str(tmp_path / "plain.toml")], "--area 0101-7070"),
        (["tournament", "--grid-step", "0.5"], "--grid-step 0.75"),
    ):
        refusal = CliRunner().invoke(main, ["show", *arena, "-o", str(tmp_path / "map.html")])
        assert refusal.exit_code == 2 and not (tmp_path / "map.html").exists()
        assert refusal.stderr.endswith(f"It would fit with {option}\n")


@pytest.mark.parametrize("most", [50, 200])
def test_the_option_that_is_named_leaves_few_enough_positions(most):
    factory, table = arenalos.load("factory"), arenalos.load("tournament")
    area, step = (
        map_of(arena).option_to_shrink(len(arena.labels), most).split()[1]
        for arena in (factory, table)
    )
    assert most / 2 < map_of(factory, area).inside.sum() <= most
    assert most / 2 < len(table.with_grid(float(step)).labels) <= most


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--dpi 90", "for a PNG"),
        ("--from 5555", "off the map"),
        ("--area 0101-0303 --from 0505", "not in the area"),
        ("--exposure --from west", "not a label"),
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


def contents_of(html):
    return zlib.decompress(base64.b64decode(re.search('id="contents">(.*?)<', html)[1])).decode()


def test_a_page_names_no_folder_of_its_author(tmp_path):
    arena, rules, page = (tmp_path / name for name in ("yard.toml", "mine.py", "a.html"))
    arenalos.load("depot").save(arena)
    rules.write_text("import arenalos\ndef fog(a, *units): return arenalos.los_matrix(a)")
    words = ["show", arena, "--rules", f"{rules}:fog", "--save", tmp_path / "b.toml", "-o", page]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0
    whole = page.read_text("utf-8") + contents_of(page.read_text("utf-8"))
    assert "los yard.toml" in whole and "mine.py:fog" in whole and tmp_path.name not in whole


def test_a_page_too_large_for_reasons_says_so():
    plain = arenalos.from_arrays(np.zeros((5, 700), int))
    assert "too large to hold this reason" in contents_of(plot.page(plain, rules="diagram").html)


def test_it_uses_nothing_that_browsers_of_mid_2023_lack():
    html = plot.page(arenalos.from_arrays([[0]])).html
    late = r":has\(|\.aria[A-Z]\w+ =|\.role =|\.groupBy\(|\.toSorted\(|\.withResolvers\("
    assert not re.findall(late, html)
    assert html.count(" user-select:") == html.count("-webkit-user-select:")
