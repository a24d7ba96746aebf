"""The public surface as plain data. For a release, run `python -m tests.interface.surface`."""

import dataclasses
import importlib
import inspect
import json

import click

import arenalos
from arenalos._cli.main import main

MODULES = ["arenalos", *(f"arenalos.{n}" for n in ("bulk", "events", "moves", "plot", "tabletop"))]


def _default(value):
    """A default as JSON has it. Any other value only counts as there."""
    return value if isinstance(value, str | int | float | None) else "..."


def _parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # an exception class
        return []
    return [
        f"{p.kind.name} {p.name}" + ("" if p.default is p.empty else f" {_default(p.default)!r}")
        for p in found
        if not p.name.startswith("_") and p.name != "self"
    ]


def _members(name, kind):
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    inherited = {*dir(tuple), *dir(ValueError)} - set(vars(kind))
    for member in sorted({*dir(kind), *fields} - inherited):
        if not member.startswith("_"):
            value = getattr(kind, member, None)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield f"{name}.{member}", _parameters(value) if is_method else []


def _results():
    """A value of each type that a released function returns under no public name."""
    arena = arenalos.load("depot")
    los = arenalos.los_matrix(arena, rows=[0])
    comparison = arenalos.compare(arena, "total-warfare")
    variant = comparison.variants[1]
    return {
        "Matrix.pair()": los.pair(0, 0),
        "Matrix.row()": los.row(0),
        "compare()": comparison,
        "compare().variants[]": variant,
        "compare().variants[].examples[]": variant.examples[0],
        "compare().variants[].by_range[]": variant.by_range[0],
        "compare().variants[].by_storey[]": variant.by_storey[0],
        "compare().variants[].most_affected[]": variant.most_affected[0],
    }


def python_surface():
    """Each public name, with its parameters as "KIND name default"."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            found[name] = _parameters(getattr(value, "py_func", value)) if callable(value) else []
            if isinstance(value, type):
                found.update(_members(name, value))
    for name, value in _results().items():
        found.update(_members(name, type(value)))
    return found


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
                flag: {"values": 0 if p.is_flag else p.nargs, "required": p.required}
                for p in options
                for flag in p.opts + p.secondary_opts
            },
        }
    return found


if __name__ == "__main__":
    for part, entries in {"python": python_surface(), "command": command_surface()}.items():
        for name, content in entries.items():
            print(json.dumps([part, name, content]))
