"""The manual's links lead somewhere, and its first pages run and print what they show."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import arenalos
from arenalos._cli.main import main
from tests.interface.surface import OPAQUE, python_surface

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = [page for page in PAGES if page.parent.name == "reference"]
GUIDES = [page for page in PAGES if page.parent.name == "guides"]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.stem}")
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    assert GUIDES
    for page in {*PAGES[1:]} - {*REFERENCE} | {ROOT / "docs" / "reference" / "README.md"}:
        assert f"({page.relative_to(ROOT).as_posix()})" in prose(PAGES[0])


def test_the_reference_has_every_public_name_and_no_private_one():
    text = "".join(page.read_text("utf-8") for page in REFERENCE)
    sections = dict(re.findall(r"(?ms)^## `(\S+)`$(.*?)(?=^## |\Z)", text))
    for name in python_surface().keys() - sections.keys():
        owner, _, member = name.rpartition(".")
        if owner.rpartition(".")[2] not in OPAQUE:
            assert re.search(rf"(?m)^(- .*`{member}`|### `{name}`)", sections[owner]), name
    assert not re.findall(r"\b_[A-Za-z]\w*", re.sub(r"(?ms)^```pycon.*?^```", "", text))


def check_console(block):
    """Run each command after a `$`, and compare what it prints with the lines under it."""
    commands = re.findall(r"\$ arenalos (.*)\n((?:.+\n)*)", block)
    assert commands
    for line, shown in commands:
        assert shown and CliRunner().invoke(main, shlex.split(line)).stdout == shown


@pytest.mark.parametrize("page", [PAGES[0], *GUIDES], ids=lambda page: page.stem)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, None
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif language == "text":
            assert printed == block
        elif language == "console":
            check_console(block)
            printed = block
        elif language == "toml":
            Path("club.toml").write_text(block)
        else:
            for line in re.findall(r"(?m)^arenalos (.*)", block):
                result = CliRunner().invoke(main, shlex.split(line, comments=True))
                assert result.exit_code == 0, (line, result.output)
    assert printed is not None


@pytest.mark.parametrize("name", ["editions", "reports", "live-games", "playouts", "two-segment"])
def test_other_pages_run_and_print_what_they_show(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = BLOCK.findall((ROOT / "docs" / f"{name}.md").read_text("utf-8"))
    assert blocks
    names = {}
    for language, block in blocks:
        if language == "python":
            exec(block, names)
        elif language == "console":
            check_console(block)


def test_the_table_of_weights():
    scores = prose(ROOT / "docs" / "moves.md").partition("## Scores")[2].partition("###")[0]
    rows = re.findall(r"(?m)^\| `(\w+)` \|.*\| (\S+) \|$", scores)
    assert [(name, Fraction(weight)) for name, weight in rows] == [*arenalos.moves.WEIGHTS.items()]


def test_the_figures_for_one_cut():
    factory = arenalos.load("factory")
    own, strict = (arenalos.los_matrix(factory, rules=r).visible for r in (None, "one-cut"))
    page = " ".join(prose(ROOT / "docs" / "two-segment.md").split())
    assert f"in {own.sum():,} ordered pairs" in page
    assert f"takes away {(own & ~strict).sum():,} of those, and adds none" in page
    assert not (strict & ~own).any()
