"""Imports run one way, and what stands above the two games never asks which one it has."""

import ast
import re
from pathlib import Path

import pytest

import arenalos

ROOT = Path(arenalos.__file__).parent
LAYERS = [
    {"_base"},
    {"_jit", "_core"},
    {"_hex", "_table"},
    {"_api"},
    {"_moves", "_bulk"},
    {"_compare"},
    {"_draw"},
    {"_report"},
    {"bulk", "events", "moves", "plot", "tabletop", "variants"},
    {"_compile"},
    {"_cli"},
    {"__init__", "__main__"},
]
"""A package imports only from itself and from earlier layers."""
HEIGHT = {package: height for height, layer in enumerate(LAYERS) for package in layer}
BEING_UNTANGLED = {(game, above) for game in ("_hex", "_table") for above in ("_moves", "_draw")}
MODULES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in sorted(ROOT.rglob("*.py"))
}


def package_of(module):
    return module.partition("/")[0].removesuffix(".py")


def imported(tree):
    """The packages of arenalos that a module imports, inside functions and for types too."""
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        for parts in (name.split(".") for name in names):
            if parts[0] == "arenalos" and parts[1:] and parts[1] in HEIGHT:
                yield parts[1]


def questions(tree):
    """The lines that ask which game they have, or read what `Arena` does not declare."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            pattern = r"grid\b.* '(hex|table)'|'(hex|table)' .*grid\b|\b(HEXES|TABLES)\b"
        elif isinstance(node, ast.Call):
            pattern = r"^isinstance\(.*\b(HexArena|Table)\b"
        elif isinstance(node, ast.Attribute):
            pattern = r"(arena|table|after)\._(?!cache)[a-z]\w*$"
        else:
            continue
        if re.search(pattern, text := ast.unparse(node)):
            yield text


def test_imports_run_one_way():
    wrong = {
        (module, other)
        for module, tree in MODULES.items()
        for other in imported(tree)
        if other != package_of(module)
        and HEIGHT[other] >= HEIGHT[package_of(module)]
        and (package_of(module), other) not in BEING_UNTANGLED
    }
    assert wrong == UPWARDS


def test_only_the_games_know_which_game_they_are():
    outside = [name for name in MODULES if package_of(name) not in ("_hex", "_table", "_api")]
    assert [(name, text) for name in outside for text in questions(MODULES[name])] == []


@pytest.mark.parametrize(
    "line", ["arena.grid == 'hex'", "isinstance(x, Table)", "self.arena._layout.positions"]
)
def test_each_kind_of_question_is_noticed(line):
    assert list(questions(ast.parse(line)))
