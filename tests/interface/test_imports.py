"""The shape of the package: imports run one way, and each part keeps its private names."""

import ast
import functools
import graphlib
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
    {"_playout"},
    {"_draw"},
    {"_report"},
    {"bulk", "events", "moves", "plot", "tabletop", "variants"},
    {"_compile"},
    {"__init__"},
    {"_cli"},
    {"__main__"},
]
"""A package imports only from itself and from earlier layers."""
HEIGHT = {package: height for height, layer in enumerate(LAYERS) for package in layer}
NAMED_TUPLE = {"_asdict", "_field_defaults", "_fields", "_make", "_replace"}  # these are public


@functools.cache
def sources():
    """The syntax tree of each file, by its path within the package."""
    return {
        path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
        for path in sorted(ROOT.rglob("*.py"))
    }


def package_of(file):
    return file.partition("/")[0].removesuffix(".py")


def imports(tree):
    """(dotted name, local name) for each import, those in functions and for types too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias.asname) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from ((f"{node.module}.{alias.name}", alias.asname) for alias in node.names)


def imported_files(files, tree):
    """(file, the name taken from it or "") for each import from the package itself."""
    for dotted, _ in imports(tree):
        top, *parts = dotted.split(".")
        if top == "arenalos":
            for module, name in (parts, ""), (parts[:-1], "".join(parts[-1:])):
                paths = "/".join(module) + ".py", "/".join([*module, "__init__.py"])
                if found := [path for path in paths if path in files]:
                    yield found[0], name
                    break


def upward_imports(files):
    for file, tree in files.items():
        for other, _ in imported_files(files, tree):
            here, there = package_of(file), package_of(other)
            if here != there and HEIGHT[there] >= HEIGHT[here]:
                yield f"{file} imports {other}"


def circles(files):
    graph = {
        file: {other for other, _ in imported_files(files, tree)} for file, tree in files.items()
    }
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield " imports ".join(circle)
            graph[circle[0]].remove(circle[1])
        else:
            return


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE


def defined_names(tree):
    """The functions, classes, variables and attributes that a file defines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield from [node.attr] * (ast.unparse(node.value) == "self")


def private_uses(files):
    """The private names that a file takes from another package.

    Types are not followed: an attribute belongs to the packages that define one of its name.
    Those of later layers do not count, since their objects cannot be imported.
    """
    owners = {}
    for file, tree in files.items():
        for name in defined_names(tree):
            owners.setdefault(name, set()).add(package_of(file))
    for file, tree in files.items():
        own = package_of(file)
        for other, name in imported_files(files, tree):
            if is_private(name) and package_of(other) != own:
                yield f"{file} imports {name} from {other}"
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and is_private(node.attr):
                text = ast.unparse(node)
                of_an_arena = re.search(r"(arena|table)\.\w+$", text) and own not in LAYERS[2]
                known = {each for each in owners.get(node.attr, ()) if HEIGHT[each] <= HEIGHT[own]}
                if of_an_arena or (known and own not in known):
                    yield f"{file} reads {text}"


def one_letter_imports(files):
    for file, tree in files.items():
        for dotted, local in imports(tree):
            if local and len(local.strip("_")) < 2:
                yield f"{file} imports {dotted} as {local}"


def choices_of_game(files):
    """The lines above the games that ask which they have, outside a package's `games.py`."""
    patterns = {
        ast.Compare: r"grid\b.* '(hex|table)'|'(hex|table)' .*grid\b|\b(HEXES|TABLES)\b",
        ast.Call: r"^isinstance\(.*\b(HexArena|Table)\b",
    }
    for file, tree in files.items():
        if package_of(file) not in ("_hex", "_table", "_api") and not file.endswith("/games.py"):
            for node in ast.walk(tree):
                if type(node) in patterns and re.search(patterns[type(node)], ast.unparse(node)):
                    yield f"{file} asks {ast.unparse(node)}"


@pytest.mark.parametrize(
    "faults", [upward_imports, circles, private_uses, one_letter_imports, choices_of_game]
)
def test_the_package_has_no(faults):
    found = sorted(set(faults(sources())))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("faults", "file", "source"),
    [
        (upward_imports, "_core/new.py", "def f():\n from arenalos._hex.old import Old"),
        (upward_imports, "_table/new.py", "from arenalos._hex import old"),
        (upward_imports, "_draw/new.py", "import arenalos"),
        (circles, "_hex/helper.py", "if TYPE_CHECKING:\n from arenalos._hex.old import Old"),
        (private_uses, "_draw/new.py", "thing._secret"),
        (private_uses, "_draw/new.py", "self._secret = self.arena._secret"),
        (private_uses, "_draw/new.py", "from arenalos._hex.old import _secret"),
        (one_letter_imports, "_hex/new.py", "from arenalos._hex import old as o"),
        (choices_of_game, "_draw/new.py", "arena.grid == 'hex'"),
        (choices_of_game, "_draw/new.py", "isinstance(x, Table)"),
    ],
)
def test_each_kind_of_fault_is_noticed(faults, file, source):
    good = {
        "__init__.py": "",
        "_hex/helper.py": "",
        "_hex/old.py": "from arenalos._hex import helper\nclass Old:\n _secret = 1",
    }
    files = {name: ast.parse(text) for name, text in good.items()}
    assert not list(faults(files))
    assert list(faults(files | {file: ast.parse(source)}))
