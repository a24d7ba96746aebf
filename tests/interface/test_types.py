"""The types help: the manual's examples pass `mypy --strict`, and plain mistakes fail it."""

import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arenalos
from tests.interface.surface import MODULES

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("docs/guides/*.md")),
]
MISTAKES = [
    "arenalos.los_matrix(hexes, rows=3.5)",
    "arenalos.los_matrix(hexes, attacker=arenalos.Model())",
    "arenalos.los_matrix(table, rules=arenalos.Rules())",
    "arenalos.los_matrix(table).rules.blocking_points",
    "arenalos.line_of_sight(hexes, (1.0, 2.0), 3)",
    "arenalos.line_of_sight(hexes, 0, 1).save_bonus",
    "arenalos.rank_moves(hexes, 0, unit=arenalos.Model())",
    "arenalos.compare(table, attacker=arenalos.Unit())",
]
OPAQUE = {"Tracer", "TabletopTracer"}  # only handed on to jitted code: their fields are private
SET_UP = "import arenalos; hexes, table = arenalos.load('depot'), arenalos.load('tournament')"


def examples(page):
    """A page's Python blocks as one program, in which each line keeps its number."""
    parts = re.split(r"(?ms)(?<=^```python\n)(.*?)(?=^```)", page.read_text("utf-8"))
    return "".join(part if n % 2 else "\n" * part.count("\n") for n, part in enumerate(parts))


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """(file's stem, line, message) for each error, from one run of mypy."""
    pytest.importorskip("mypy")
    folder = tmp_path_factory.mktemp("examples")
    for page in PAGES:
        (folder / f"page_{page.stem.replace('-', '_')}.py").write_text(examples(page), "utf-8")
    (folder / "mistakes.py").write_text("\n".join([SET_UP, *MISTAKES]))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(folder)]
    command += ["--cache-dir", str(ROOT / ".mypy_cache" / "examples")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    return re.findall(r"(\w+)\.py:(\d+): error: (.*)", done.stdout)


def test_the_manuals_examples_pass(errors):
    assert "los_matrix" in examples(PAGES[0])
    assert [error for error in errors if error[0] != "mistakes"] == []


def test_each_mistake_fails(errors):
    failed = {int(line) for name, line, _ in errors if name == "mistakes"}
    assert failed == set(range(2, len(MISTAKES) + 2))


def public_annotations():
    """(name, parameter or "return", annotation's text) for all that is public."""
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            found = {name: getattr(module, name)}
            if isinstance(found[name], type):
                members = vars(found[name]).items()
                found |= {f"{name}.{key}": value for key, value in members if key[0] != "_"}
            for full, value in found.items():
                for wrapped in ("fget", "func", "__func__"):
                    value = getattr(value, wrapped, value)
                if inspect.isfunction(value) or inspect.isclass(value):
                    for part, text in inspect.get_annotations(value).items():
                        if part[0] != "_":
                            kind = "return" if inspect.isclass(value) else part
                            yield full, kind, getattr(text, "__forward_arg__", str(text))


def test_no_public_signature_is_untyped():
    untyped = {
        (name, part)
        for name, part, text in public_annotations()
        if re.match(r"(typing\.)?Any\b", text)
    }
    assert untyped == {("Rules.named", "changes"), ("TableRules.named", "changes")}


def test_every_returned_class_can_be_imported():
    modules = map(importlib.import_module, MODULES)
    public = {name for module in modules for name in module.__all__}
    sources = Path(arenalos.__file__).parent.rglob("*.py")
    classes = {
        n for path in sources for n in re.findall(r"(?m)^class (\w+)", path.read_text("utf-8"))
    }
    returned = {
        (name, word)
        for name, part, text in public_annotations()
        for word in re.findall(r"\w+", text)
        if part == "return" and word in classes - public and name not in OPAQUE
    }
    assert returned == set()
