"""Named variants of a game's rules, which are frozen dataclasses."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError, unknown, whole_number

Variant = TypeVar("Variant", bound=Any)


def added(default: Any) -> Any:
    """Declare a field that stored files and library keys leave out while it is at its default.

    Every new field must be one, so that the files and keys of earlier releases stay the same.
    """
    return dataclasses.field(default=default, metadata={"added": True})


def check_fields(
    rules: Any, choices: Mapping[str, tuple[str, ...]], ranges: Mapping[str, tuple[int, int]]
) -> None:
    """Check the fields of rules that are being made: `choices` of words, whole numbers and flags.

    Numbers and flags are stored as Python's own, so that NumPy's compare, hash and save alike.
    """
    for own in dataclasses.fields(rules):
        name, value = own.name, getattr(rules, own.name)
        if name in choices and (not isinstance(value, str) or value not in choices[name]):
            raise unknown(f"value of {name}", value, choices[name])
        if name in ranges:
            object.__setattr__(rules, name, whole_number(name, value, *ranges[name]))
        elif isinstance(own.default, bool):
            object.__setattr__(rules, name, flag(name, value))


def variant_named(
    what: str, variants: Mapping[str, Variant], name: object, changes: Mapping[str, Any]
) -> Variant:
    """The variant called `name`, with any fields changed. Messages call the rules `what`."""
    variant = variants.get(name.lower()) if isinstance(name, str) else None
    if callable(name):
        raise ArenaError(f"an arena's own {what} cannot be a function: give that to each call")
    if variant is None:
        raise unknown(what, name, variants)
    for field in changes:
        if field not in vars(variant):
            raise unknown(f"field of the {what}", field, vars(variant))
    return dataclasses.replace(variant, **changes) if changes else variant


def variant_name(variants: Mapping[str, Variant], rules: Variant) -> str:
    """The name of the variant nearest to `rules`, with the differences."""
    differences = {
        name: [f"{key}={mine}" for key, mine in vars(rules).items() if vars(other)[key] != mine]
        for name, other in variants.items()
    }
    name, changes = min(differences.items(), key=lambda item: len(item[1]))
    return f"{name} with {', '.join(changes)}" if changes else name
