"""The public surface as plain data, and the part of it that a manual shows.

For a release, run `python -m tests.interface.surface . > tests/interface/released/COMMIT.jsonl`.
The argument is the folder that holds that release's README, docs and notebooks.
"""

import dataclasses
import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import click

from arenalos._cli.main import main

MODULES = [
    "arenalos",
    *(f"arenalos.{name}" for name in ("bulk", "events", "moves", "plot", "tabletop", "variants")),
]
OPAQUE = {"MoveTable", "SightTable", "TabletopTracer", "Tracer"}
"""These are only handed on to jitted functions, so their fields are private."""


def _default(value):
    """A default as JSON has it. Any other value only counts as there."""
    return value if isinstance(value, str | int | float | None) else "..."


def _parameters(function):
    try:
        found = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    except ValueError:  # an exception class
        return []
    return [
        f"{p.kind.name} {p.name}" + ("" if p.default is p.empty else f" {_default(p.default)!r}")
        for p in found
        if not p.name.startswith("_") and p.name != "self"
    ]


def _public():
    """(full name, the class that it is a member of or None, value) for all that is public."""
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, kind = f"{module.__name__}.{short}", getattr(module, short)
            yield name, None, kind
            if isinstance(kind, type):
                fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else []
                inherited = {*dir(tuple), *dir(ValueError)} - set(vars(kind))
                for member in sorted({*dir(kind), *(field.name for field in fields)} - inherited):
                    if not member.startswith("_"):
                        yield f"{name}.{member}", kind, getattr(kind, member, None)


def python_surface():
    """Each public name, with its parameters as "KIND name default", or None if it takes no call."""
    return {name: _parameters(value) if callable(value) else None for name, _, value in _public()}


def command_surface():
    """Each subcommand, with its arguments in order and its flags."""
    context = click.Context(main)
    found = {}
    for name in main.list_commands(context):
        parameters = main.get_command(context, name).params
        options = [p for p in parameters if isinstance(p, click.Option)]
        found[name] = {
            "arguments": [[p.nargs, p.required] for p in parameters if p not in options],
            "flags": {
                flag: {"values": 0 if p.is_flag or p.count else p.nargs, "required": p.required}
                for p in options
                for flag in p.opts + p.secondary_opts
            },
        }
    return found


def code_in_manual(folder):
    """All that the users' manual sets as code: blocks, words in backticks and notebooks' cells."""
    pages = [folder / "README.md", *folder.glob("docs/**/*.md")]
    texts = [page.read_text("utf-8") for page in pages if page.name != "internals.md"]
    code = []
    for notebook in folder.glob("notebooks/*.ipynb"):
        for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
            (code if cell["cell_type"] == "code" else texts).append("".join(cell["source"]))
    for text in texts:
        code += [found[1] for found in re.findall(r"(?s)(```|`)(.+?)\1", text)]
    return "\n".join(code)


def shown_names(code):
    """The entries of `python_surface` that `code` shows, with the parameters that it shows.

    Words are matched and types are not followed, so it errs towards keeping a name. A member is
    listed under its class, even if the manual never names the class.
    """
    words = set(re.findall(r"\w+", code + code.replace("-", "_")))

    def is_needed(parameter):
        kind, name, *default = parameter.split(" ", 2)
        return kind != "KEYWORD_ONLY" or name in words or not default

    surface, shown = python_surface(), {}
    for name, owner, value in _public():
        short = name.rpartition(".")[2]
        is_class_method = inspect.ismethod(value)
        if short not in words or getattr(owner, "__name__", None) in OPAQUE:
            continue
        if is_class_method and f"{owner.__name__}.{short}" not in code:
            continue
        is_only_returned = isinstance(value, type) and not re.search(rf"\b{short}\(", code)
        takes_no_call = is_only_returned or surface[name] is None
        shown[name] = None if takes_no_call else list(filter(is_needed, surface[name]))
    return shown


def shown_commands(code):
    """The entries of `command_surface`, with only the flags that `code` shows or that they need."""
    words, commands = set(re.findall(r"[\w-]+", code)), command_surface()
    for command in commands.values():
        flags = command["flags"].items()
        command["flags"] = {flag: use for flag, use in flags if flag in words or use["required"]}
    return commands


if __name__ == "__main__":
    manual = code_in_manual(Path(sys.argv[1]))
    for part, entries in ("python", shown_names(manual)), ("command", shown_commands(manual)):
        for name, content in entries.items():
            print(json.dumps([part, name, content]))
