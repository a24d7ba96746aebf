"""The package's error and warning, and the errors for an unknown name and a bad number."""

import difflib
import numbers
from collections.abc import Collection


class ArenaError(ValueError):
    """Bad input. The message names the file, line or key, and the fix."""


class ArenaWarning(UserWarning):
    """Input that was read, but perhaps not as its author meant."""


def unknown(what: str, given: object, known: Collection[str]) -> ArenaError:
    """The error for a name that is not among `known`, with the nearest that is."""
    nearest = difflib.get_close_matches(str(given).lower(), list(known), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ArenaError(f"unknown {what} {given!r}.{hint} Known: {', '.join(known) or 'none'}")


def whole_number(what: str, value: object, least: int, most: int) -> int:
    """`value` as a plain int from `least` to `most`. Booleans and floats are refused."""
    if isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool):
        number = int(value)
        if least <= number <= most:
            return number
    raise ArenaError(f"{what} must be a whole number from {least} to {most}, not {value!r}")
