"""Named variants of a game's rules, which are frozen dataclasses."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from arenalos._base.errors import unknown

AnyRules = TypeVar("AnyRules", bound=Any)


def variant_named(
    what: str, variants: Mapping[str, AnyRules], name: object, changes: Mapping[str, Any]
) -> AnyRules:
    """The variant called `name`, with any fields changed. Messages call the rules `what`."""
    variant = variants.get(name.lower()) if isinstance(name, str) else None
    if variant is None:
        raise unknown(what, name, variants)
    for field in changes:
        if field not in vars(variant):
            raise unknown(f"field of the {what}", field, vars(variant))
    return dataclasses.replace(variant, **changes) if changes else variant


def variant_name(variants: Mapping[str, AnyRules], rules: AnyRules) -> str:
    """The name of the variant nearest to `rules`, with the differences."""
    differences = {
        name: [f"{key}={mine}" for key, mine in vars(rules).items() if vars(other)[key] != mine]
        for name, other in variants.items()
    }
    name, changes = min(differences.items(), key=lambda item: len(item[1]))
    return f"{name} with {', '.join(changes)}" if changes else name
