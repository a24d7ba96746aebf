import pytest

from arenalos import ArenaError
from arenalos._base.toml import read_toml


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("level\u00a0= 1", "Retype the no-break space"),
        ("grid = \u201chex\u201d", "Retype the left double quotation mark"),
        ("hexes = 0101", "'hexes = 0101'. Put a hex's number in quotes"),
        ("level = ", "column 9): 'level = '"),
        ("path = [" + "1, " * 500 + "?]", "1, ?]'"),
    ],
)
def test_a_syntax_error_shows_its_cause(tmp_path, line, said):
    path = tmp_path / "arena.toml"
    path.write_text(f"format = 1\n{line}\n", "utf-8")
    with pytest.raises(ArenaError) as refusal:
        read_toml(path)
    assert said in str(refusal.value)
    assert len(str(refusal.value)) < len(str(path)) + 200
