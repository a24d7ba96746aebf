"""What the commands tell of an arena, a matrix or a library."""

from pathlib import Path
from typing import Any

from arenalos._base.memory import spell_bytes
from arenalos._cli.console import print_facts, print_json
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.provenance import Provenance, spell_unit


def print_arena_facts(facts: dict[str, Any]) -> None:
    """Print what an arena's `describe` gives."""
    print_facts(facts | {"size": "{:g} x {:g}".format(*facts["size"])})


def print_library_facts(facts: dict[str, Any]) -> None:
    """Print what `contents_of` gives for a library."""
    again = "Run `arenalos precompute` again"
    settings = facts["settings"].items()
    print_facts(
        {
            "library": facts["folder"],
            "arenas": facts["arenas"],
            "matrices": facts["matrices"],
            "files": f"{facts['files']:,} ({spell_bytes(facts['bytes'])})",
            "settings": [{setting: count} for setting, count in settings],
            "missing": f"{facts['missing']:,}. {again}" if facts["missing"] else None,
            "may be outdated": f"{facts['outdated']:,}. {again}" if facts["outdated"] else None,
        }
    )


def matrix_facts(source: Provenance, form: Form, visible: int, file: str | None) -> dict[str, Any]:
    """What is told of a matrix with `visible` visible pairs, saved in `file`, ready for JSON."""
    return source.about() | {
        "rules": source.rules.name,
        "shape": [len(source.rows), len(source.columns)],
        "pairs": len(source.rows) * len(source.columns),
        "visible": visible,
        "encoding": form.encoding,
        "max_range": form.max_range,
        "file": file,
        "bytes": None if file is None else Path(file).stat().st_size,
    }


def print_matrix_facts(facts: dict[str, Any], as_json: bool) -> None:
    """Print what `matrix_facts` gives, as JSON or as aligned lines."""
    if as_json:
        print_json(facts)
        return
    (rows, columns), pairs, file = facts["shape"], facts["pairs"], facts["file"]
    print_facts(
        {
            "arena": facts["arena"],
            "rules": facts["rules"],
            "attacker": spell_unit(facts["attacker"]),
            "target": spell_unit(facts["target"]),
            "positions": f"{rows:,} by {columns:,}",
            "range limit": facts["max_range"],
            "visible": f"{facts['visible']:,} of {pairs:,} ({facts['visible'] / (pairs or 1):.1%})",
            "encoding": facts["encoding"],
            "fingerprint": facts["fingerprint"],
            "file": file and f"{file} ({spell_bytes(facts['bytes'])})",
            "seconds": facts.get("seconds"),
        }
    )
