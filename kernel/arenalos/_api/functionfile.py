"""A function in a Python file, as the commands name one: `my_rules.py:name`."""

import functools
import hashlib
import inspect
import re
import sys
import types
from dataclasses import dataclass, field
from typing import Any

from arenalos._base.errors import ArenaError, unknown
from arenalos._base.files import as_path, read_text
from arenalos._core.function import told
from arenalos._core.rules.custom import is_function

_SPELLING = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class FileFunction:
    """A function that pickles as the text of its file, so that a worker needs no copy of that."""

    path: str
    name: str
    source: str = field(repr=False)

    @property
    def __name__(self) -> str:
        return self.name

    def __call__(self, arena: Any, attacker: Any, target: Any) -> Any:
        return _run(self.path, self.source)[self.name](arena, attacker, target)

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"


def names_function(text: str) -> bool:
    """Whether typed text is meant as a function in a file.

    >>> [names_function(text) for text in ("my_rules.py:fog", "my_rules.py", "diagram")]
    [True, True, False]
    """
    return _SPELLING.fullmatch(text) is not None


def read_function(text: str) -> FileFunction:
    """Run the file that `text` names, and check that it has the function."""
    found = _SPELLING.fullmatch(text)
    assert found, "see `names_function`"
    path, name = found.groups()
    source = read_text(as_path(path))
    contents = _run(path, source)
    own = [
        key
        for key, value in contents.items()
        if inspect.isfunction(value) and value.__module__ == contents["__name__"]
    ]
    if not name:
        raise ArenaError(f"{path}: name a function after a colon, as in {path}:{[*own, 'name'][0]}")
    if name not in contents:
        raise ArenaError(f"{path}: {unknown('function', name, own)}")
    if not is_function(contents[name]):
        raise ArenaError(f"{path}: {name} must be a function of (arena, attacker, target)")
    return FileFunction(path, name, source)


@functools.lru_cache(32)
def _run(path: str, source: str) -> dict[str, Any]:
    """The names that a file defines. Each process runs it once."""
    digest = hashlib.sha256(repr((path, source)).encode()).hexdigest()[:12]
    module = types.ModuleType(f"rules_{digest}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses and Numba look for it there
    try:
        code = compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise ArenaError(f"{path}: is not valid Python: {error}") from None
    try:
        exec(code, vars(module))
    except Exception as error:
        raise ArenaError(f"{path}: {told(error)}") from error
    return vars(module)
