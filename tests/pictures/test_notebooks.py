"""Every notebook runs from top to bottom, in an empty folder, and shows its pictures."""

import pytest

from tests.pictures.notebooks import NOTEBOOKS, executed, outputs_of


def test_there_are_notebooks():
    assert {"factory", "variants", "table-layout"} <= {path.stem for path in NOTEBOOKS}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    outputs = outputs_of(executed(path, tmp_path))
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output.text for output in outputs if "Warning:" in output.get("text", "")]
