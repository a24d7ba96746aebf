"""CSV that a spreadsheet reads as it was meant."""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet converts: a formula, a truth value, or digits that may spell a number, a date
# or a time.
_MISREAD = re.compile(
    rf"\s*[=+\-@].*|true|false|(?=.*\d)(?:[^a-z@]|[etz]|[ap]m|(?<![a-z]){_MONTH}(?![a-z]))*",
    re.IGNORECASE | re.DOTALL,
)


def as_text(name: str) -> str:
    """`name`, after an apostrophe if a spreadsheet would take it for anything but text.

    >>> [as_text(name) for name in ("0105", "=A1", "3-Mar", "0512@4", "16x17-seaport")]
    ["'0105", "'=A1", "'3-Mar", '0512@4', '16x17-seaport']
    """
    return f"'{name}" if _MISREAD.fullmatch(name[:300]) else name


def sheet_bytes(text: str) -> bytes:
    """CSV text as bytes. Beyond ASCII it gets a byte order mark, or Excel would not read UTF-8."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")
