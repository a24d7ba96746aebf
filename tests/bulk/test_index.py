"""What a rerun makes of a folder that is not as this release left it."""

import json
import re
import tempfile
import warnings
from pathlib import Path

import pytest

import arenalos
from arenalos import ArenaWarning, Rules, precompute
from arenalos._bulk import index
from arenalos.bulk import Library


@pytest.fixture
def board():
    """Not in `tmp_path`: one flipped bit of that can name the real board of another test."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.toml").resolve()
        arenalos.from_arrays([[0, 1], [2, 0]], rules="total-warfare").save(path)
        yield path


@pytest.mark.parametrize("checksum", [True, False])
def test_any_flipped_bit_is_mended(board, out, checksum, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    entries = list(precompute(board, out).written)
    data = (out / index.NAME).read_bytes()
    if not checksum:  # as the first release wrote it
        data = re.sub(rb' "arenalos_crc32": \d+,', b"", data)
    bits = [*range(8 * 40), *range(8 * 40, 8 * len(data), 7)]
    for bit in bits:
        flipped = bytearray(data)
        flipped[bit // 8] ^= 1 << bit % 8
        (out / index.NAME).write_bytes(flipped)
        with warnings.catch_warnings(action="ignore", category=ArenaWarning):
            index.add_to_index(out, entries)
        assert index.read_index(out) == entries, flipped
    assert precompute(board, out).unchanged == tuple(entries)


def test_a_false_entry_of_another_run_is_noticed_and_spacing_is_not(board, out):
    precompute([board, "depot"], out)
    path = out / index.NAME
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), newline="\r\n")
    assert len(Library(out).entries()) == 2
    path.write_text(path.read_text().replace('"arena": "depot"', '"arena": "depos"'))
    with pytest.warns(ArenaWarning, match="was damaged"):
        precompute(board, out)
    assert [entry.source for entry in Library(out).entries()] == [str(board)]


def test_a_matrix_named_after_another_variant_is_not_redone(board, out):
    rules = Rules.named("core", backward_levels=2)
    (entry,) = precompute(board, out, rules=rules).written
    older = entry.file.replace(".core.", ".total-warfare.")
    (out / entry.file).rename(out / older)
    (out / index.NAME).unlink()
    assert Library(out).matrix(board, rules=rules).rules == rules
    assert [each.file for each in precompute(board, out, rules=rules).unchanged] == [older]


def test_a_rules_file_changes_each_arenas_own_rules(board, out):
    (club := board.with_name("club.toml")).write_text(
        '[[rules]]\nblocking_points = 5\n[[rules]]\nbase = "diagram"'
    )
    summary = precompute([board.parent, "depot"], out, rules=club)
    assert not summary.failures
    assert {entry.rules for entry in summary.written} == {
        "diagram", "total-warfare with blocking_points=5", "two-segment with blocking_points=5",
    }  # fmt: skip
