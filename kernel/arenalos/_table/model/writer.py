"""A table's values as the text of a table file."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from arenalos._base.toml import toml_text
from arenalos._core.rules.tables import VARIANTS, TableRules
from arenalos._table.model.pieces import Piece

FORMAT = 1


def table_text(
    head: Mapping[str, Any], rules: TableRules, sections: Mapping[str, Sequence[Any]]
) -> str:
    """The top-level keys, then a `[[section]]` for each value. Defaults are left out."""
    top = {"format": FORMAT, "grid": "table", **head}
    if changes := changed_fields(rules):
        top["rules"] = rules.name if rules.name in VARIANTS else changes
    return toml_text(top, {name: map(_plain, values) for name, values in sections.items()})


def changed_fields(value: Any) -> dict[str, Any]:
    """The fields of a value that are not at their defaults. For a piece, "dense" is one."""
    defaults = {field.name: field.default for field in dataclasses.fields(value)}
    if isinstance(value, Piece) and value.category:
        defaults["category"] = "dense"
    return {
        name: getattr(value, name) for name in defaults if getattr(value, name) != defaults[name]
    }


def _plain(value: Any) -> Any:
    """A value as the dicts and lists of a table file, without the fields at their defaults."""
    if dataclasses.is_dataclass(value):
        plain = {key: _plain(field) for key, field in changed_fields(value).items()}
        if isinstance(value, Piece) and value.kind == "walkway" and value.category:
            plain["category"] = value.category  # even "dense", which makes its footprint block
        # A ruin that does not mention its walls gets a warning when it is read.
        return plain | {"walls": plain.get("walls", [])} if plain.get("kind") == "ruin" else plain
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
