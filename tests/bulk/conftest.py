import pytest

from tests.bulk.boards import write_board


@pytest.fixture
def boards(tmp_path):
    """A folder of four boards, two of which share a name."""
    for seed, name in enumerate(["a.board", "b.BOARD", "x/same.board", "y/same.board"]):
        write_board(tmp_path / "boards" / name, seed)
    return tmp_path / "boards"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
