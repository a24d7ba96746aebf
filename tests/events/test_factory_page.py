"""Each command of docs/factory.md gives the answer that its rule says."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from arenalos._cli.main import main

PAGE = (Path(__file__).parents[2] / "docs" / "factory.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"\| `((?:info|los|moves) factory.*)` \|", PAGE)
# A pattern that the output holds or, after `not`, one that it does not.
ANSWERS = {
    "info factory --starts 4": "Player 4 starts at",
    "los factory 0513 0515@4": "cut at the hole in 0514",
    "los factory 0512@0 0512@4": "on different storeys",
    "moves factory 0513@4 --facing 4": r"^0514@0 +4 +walk +3 ",
    "los factory 1308@12 0809@8": "nothing to stand on at 1308@12",
    "moves factory 0510@8 --tons 105": r"not ^0610@8",
    "info factory --damage 0710=110 --destroy 0809": "The whole bridge falls",
    "info factory --damage 0613@0=100": "CF 60 left",
    "info factory --damage east=15": "It was (full|empty)",
    "info factory --destroy east --physical": "Tank east is destroyed.$",
    "los factory 0301 0305": "visible, no cover, hindrance 0",
    "info factory --call small=0510@8 --end-turn": "car: 4",
    "los factory 0813 0513@4": r"visible, no cover(.|\n)*through the window",
    "moves factory 0613e --jump 4": r"^0513@4 +\d +jump",
    "moves factory 0510 --jump 3": r"not ^0509@[48] +\d +jump",
    "info factory --load large=125 --lift large=8": "car: 8",
    "moves factory 0613e --jump 3": r"not @4 +\d +jump",
    "los factory 0613w 0613e": "Blocked by a wall",
    "moves factory 1203 --facing 4": r"^1206@3 +4 +walk +3 ",
    "los factory 1106 1205": "Blocked by a wall",
    "los factory 0511 0509 --lift small=8": "closed door of lift small",
    "info factory --fire 0613e --wind 6": "Smoke fills 0513@4 0514@8 0612e@0",
    "info factory --fire 0909@8": "Smoke fills 0808@0 0809@8 0910@0",
    "moves factory 0605 --jump 3": r"^0604@0 +1 +\w+ +1 ",
    "los factory 0610@8 0512@4": ": visible",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_answers_its_rule(command):
    result = CliRunner().invoke(main, command.split() + ["--top", "999"] * ("moves" in command))
    answer = ANSWERS[command]
    assert result.exit_code == 0
    found = re.search(answer.removeprefix("not "), result.output, re.MULTILINE)
    assert bool(found) != answer.startswith("not "), result.output


def test_every_numbered_question_has_a_command():
    assert set(COMMANDS) == set(ANSWERS)
    assert set(re.findall(r"Q(\d+)", PAGE)) == {str(n) for n in range(1, 16)}


def test_the_two_turns_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^arenalos (.*)", PAGE, re.MULTILINE)
    _, second = (CliRunner().invoke(main, line.split()) for line in lines)
    assert "explodes" in second.stderr
    assert (tmp_path / "turn-2.toml").exists()
