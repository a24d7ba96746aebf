"""A table's values as the text of a table file."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

from arenalos._rules.tables import TableRules

FORMAT = 1


def table_text(
    head: Mapping[str, Any], rules: TableRules, sections: Mapping[str, Sequence[Any]]
) -> str:
    """The top-level keys, then a `[[section]]` for each value. Defaults are left out."""
    lines = _assignments({"format": FORMAT, "grid": "table", **head})
    if changes := changed_fields(rules):
        lines += ["", "[rules]", *_assignments(changes)]
    for section, values in sections.items():
        for value in values:
            lines += ["", f"[[{section}]]", *_assignments(changed_fields(value))]
    return "\n".join(lines) + "\n"


def changed_fields(value: Any) -> dict[str, Any]:
    """The fields of a value that are not at their defaults."""
    fields = dataclasses.fields(value)
    return {f.name: getattr(value, f.name) for f in fields if getattr(value, f.name) != f.default}


def _assignments(entry: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in entry.items()]


def _toml(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        return f"{{ {', '.join(_assignments(changed_fields(value)))} }}"
    if isinstance(value, tuple) and dataclasses.is_dataclass(value[0]):
        return "[\n" + "".join(f"    {_toml(item)},\n" for item in value) + "]"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False)
