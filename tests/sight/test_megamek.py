"""Real boards with MegaMek's own answers, and the worked cases kept beside them."""

import csv
import random

import numpy as np
import pytest

import arenalos
from arenalos import Rules
from arenalos._core.matrix import cell
from tests.reference.plane import hex_range
from tests.reference.reading import read_place, read_scene
from tests.reference.sight import Answer, Reference
from tests.shared import SHARED, needs_shared
from tests.sight import fuzz

pytestmark = needs_shared

NOT_VISIBLE, NOT_COMPARED, COVER = 255, 254, 16
BOARDS = sorted((SHARED / "boards").glob("*.board"))
every_board = pytest.mark.parametrize("board", BOARDS, ids=lambda path: path.stem)


def megamek(board):
    """The labels, the attackers' indices, and the answers for each (rules, heights)."""
    with np.load(board.with_suffix(".npz")) as file:
        stored = dict(file)
    labels, attackers = stored.pop("labels").tolist(), stored.pop("attackers")
    keys = [key.split("_") for key in stored]
    answers = {(rules, (int(a), int(t))): stored[f"{rules}_{a}_{t}"] for rules, a, t in keys}
    assert len(answers) == 8
    return labels, attackers, answers


def encoded(sight):
    return np.where(sight.visible, sight.hindrance + COVER * np.uint8(sight.cover), NOT_VISIBLE)


def assert_same(given, expected, rows, columns, what):
    wrong = np.argwhere((given != expected) & (expected != NOT_COMPARED))
    first = [
        f"{rows[i]} -> {columns[j]}: {given[i, j]}, not {expected[i, j]}" for i, j in wrong[:5]
    ]
    assert not first, f"{what}: {len(wrong)} differ, such as {first}"


def test_all_the_boards_are_there():
    assert len(BOARDS) == 17


@every_board
def test_rows_equal_megamek(board):
    arena, (labels, attackers, answers) = arenalos.load(board), megamek(board)
    rows = [labels[i] for i in attackers]
    for key, expected in answers.items():
        matrix = arenalos.los_matrix(arena, rows=rows, columns=labels, **fuzz.keywords(*key))
        assert_same(encoded(matrix), expected, rows, labels, key)


@every_board
def test_whole_matrices_equal_megamek(board):
    arena, (labels, attackers, answers) = arenalos.load(board), megamek(board)
    columns = np.array([arena.index(label) for label in labels])
    chosen = np.ix_(columns[attackers], columns)
    # A whole matrix of the two largest boards takes seconds, so they get one each.
    for key in list(answers)[: 1 if len(labels) > 5000 else None]:
        cells = arenalos.los_matrix(arena, **fuzz.keywords(*key)).cells[chosen]
        given = encoded(
            Answer(cells & cell.VISIBLE, cells & cell.COVER > 0, cells >> cell.COUNT_SHIFT)
        )
        assert_same(given, answers[key], [labels[i] for i in attackers], labels, key)


@every_board
def test_the_reference_equals_megamek_on_a_sample(board):
    scene, (labels, attackers, answers) = read_scene(board), megamek(board)
    places, rng = [read_place(label) for label in labels], random.Random(board.stem)
    references = {name: Reference(scene, Rules.named(name)) for name, _ in answers}
    for _ in range(40):
        i = rng.randrange(len(attackers))
        origin = places[attackers[i]]
        # Most long lines are blocked, so take the nearest of a few.
        targets = rng.choices(range(len(places)), k=1 + len(places) // 300)
        j = min(targets, key=lambda j: hex_range(origin.hex, places[j].hex))
        for (rules, heights), expected in answers.items():
            given = encoded(references[rules].sight(origin, places[j], *heights))
            assert expected[i, j] in (given, NOT_COMPARED), (rules, heights, origin, places[j])


def worked_cases():
    if not SHARED.is_dir():
        return []
    texts = [(SHARED / "cases" / name).read_text() for name in ("hex.csv", "two-segment.csv")]
    return [row for text in texts for row in csv.DictReader(text.splitlines())]


@pytest.mark.parametrize("row", worked_cases(), ids=lambda r: f"{r['file']}:{r['from']}-{r['to']}")
@pytest.mark.parametrize("ask", [None, fuzz.whole_matrix, fuzz.one_cell, fuzz.one_line])
def test_worked_case(row, ask):
    path, ends = SHARED / "cases" / row["file"], (row["from"], row["to"])
    heights = int(row["attacker_height"]), int(row["target_height"])
    if ask is None:
        rules = row["rules"] or ("total-warfare" if path.suffix == ".board" else "two-segment")
        reference = Reference(read_scene(path), Rules.named(rules))
        given = reference.sight(*map(read_place, ends), *heights)
    else:
        given = ask(arenalos.load(path), *ends, **fuzz.keywords(row["rules"] or None, heights))
    assert given[:3] == tuple(int(row[key]) for key in ("visible", "cover", "hindrance")), row[
        "why"
    ]
