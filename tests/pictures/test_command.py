"""`arenalos show`."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import arenalos
from arenalos import Unit, events, plot
from arenalos._cli.main import main
from tests.pictures.reading import pixels

DEPOT = arenalos.load("depot")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words, status=0):
    result = CliRunner().invoke(main, ["show", *words.split()])
    assert result.exit_code == status, result.output
    return result.stderr


def read(name):
    with Image.open(name) as image:
        return np.asarray(image.convert("RGBA"))


@pytest.mark.parametrize(
    ("words", "draw"),
    [
        ("--area 0303-0806 --storey 1", lambda: plot.arena(DEPOT, area="0303-0806", storeys=1)),
        (
            "--from 0310 --target vehicle --smoke 0409 --storey 0",
            lambda: plot.view(
                events.place_smoke(DEPOT, "0409").arena, "0310", target=Unit(1), storeys=0
            ),
        ),
        (
            "--from 0310 --to 0503@3 --rules geometric",
            lambda: plot.line(DEPOT, "0310", "0503@3", rules="geometric"),
        ),
        ("--exposure --storey 2", lambda: plot.exposure(DEPOT, storeys=2)),
        (
            "--rules diagram --versus geometric --from 0101 --storey 1",
            lambda: plot.difference(DEPOT, "diagram", "geometric", origin="0101", storeys=1),
        ),
    ],
)
def test_the_command_draws_what_the_function_does(words, draw):
    run(f"depot {words} -o out.png")
    np.testing.assert_array_equal(read("out.png"), pixels(draw()))


def test_svg(tmp_path):
    run("tournament -o OUT.SVG")
    assert ElementTree.parse(tmp_path / "OUT.SVG").getroot().tag.endswith("svg")


def test_compact_is_smaller_and_looks_the_same(tmp_path):
    run("depot --exposure --dpi 50 -o full.png")
    run("depot --exposure --dpi 50 --compact -o small.png")
    assert (tmp_path / "small.png").stat().st_size < (tmp_path / "full.png").stat().st_size / 2
    errors = np.abs(read("full.png").astype(int) - read("small.png"))
    assert errors.mean() < 1 and errors.max() < 48


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("depot -o out.jpg", "end the name in .png, .svg or .pdf"),
        ("depot -o nowhere/out.png", "cannot be written"),
        ("depot --to 0101 -o out.png", "--to needs --from"),
        ("depot --exposure --versus diagram -o out.png", "different pictures"),
        ("depot --from 0101 --to 0202 --storey 1 -o out.png", "leave out --storey"),
        ("depot --versus diagramm -o out.png", "Did you mean 'diagram'"),
        ("depot --from 5555 -o out.png", "off the map"),
        ("depot --storey 7 -o out.png", "from 0 to 2"),
        ("tournament --from 0101 -o out.png", "names a hex"),
    ],
)
def test_bad_input_leaves_an_old_picture_alone(words, message, tmp_path):
    (tmp_path / "out.png").write_text("old")
    error = run(words, status=2)
    assert message in error and error.count("\n") == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.png", "old")]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_without_matplotlib():
    result = python(
        "import sys; sys.modules['matplotlib'] = None\n"
        "import arenalos.plot, arenalos._cli.main\n"
        "try: arenalos.plot.arena(arenalos.load('depot'))\n"
        "except arenalos.ArenaError as error: print(error)\n"
        "arenalos._cli.main.main(['show', 'depot', '-o', 'out.png'])"
    )
    assert result.returncode == 2
    assert 'pip install ".[plot]"' in result.stdout and result.stderr == f"Error: {result.stdout}"


def test_an_arena_is_drawn_without_pyplot_or_numba():
    result = python(
        "import sys, arenalos._cli.main\n"
        "arenalos._cli.main.main(['show', 'depot', '-o', 'out.png'], standalone_mode=False)\n"
        "print([name for name in ('matplotlib.pyplot', 'numba') if name in sys.modules])"
    )
    assert result.stdout == "[]\n", result.stderr
