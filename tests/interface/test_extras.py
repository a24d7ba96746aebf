"""The `bench` extra holds all that the benchmarks import, since `make bench` installs no other."""

import ast
import re
import sys
import tomllib
from pathlib import Path

from tests.interface.test_imports import imports

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def installed(requirements):
    """The names of some requirements, and of those in the extras of arenalos that they name."""
    for requirement in requirements:
        name, *extras = re.findall(r"[\w-]+", requirement)
        yield name
        for extra in extras if name == "arenalos" else ():
            yield from installed(PROJECT["optional-dependencies"][extra])


def packages_imported(files):
    """The outside packages that some files import, themselves or through helpers in `tests`."""
    found, files = set(), list(files)
    for file in files:  # it grows
        for dotted, _ in imports(ast.parse(file.read_text("utf-8"))):
            parts = dotted.split(".")
            found.add(parts[0])
            helpers = (ROOT.joinpath(*each).with_suffix(".py") for each in (parts, parts[:-1]))
            if parts[0] == "tests":
                files += [helper for helper in helpers if helper.exists() and helper not in files]
    return found - {"bench", "tests", *sys.stdlib_module_names}


def test_the_bench_extra_has_what_the_benchmarks_import():
    needed = packages_imported((ROOT / "bench").glob("*.py"))
    needed.add("wh40kdc")  # `import_layout` imports it
    assert needed - set(installed([*PROJECT["dependencies"], "arenalos[bench]"])) == set()
