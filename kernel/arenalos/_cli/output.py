"""A command's result as text, JSON or CSV."""

from pathlib import Path

import click

from arenalos._base.errors import ArenaError
from arenalos._base.files import check_name, write_atomically
from arenalos._base.sheets import sheet_bytes


def format_suffix(as_json: bool, as_csv: bool, output: str | None) -> str:
    """The suffix of the format that is asked for, by a flag or by the output's name."""
    if as_json and as_csv:
        raise ArenaError("choose one format, not --csv and --json")
    asked = ".json" if as_json else ".csv" if as_csv else None
    if output is None:
        return asked or ".txt"
    if asked:
        check_name(output, asked)
    elif (asked := Path(output).suffix.lower()) not in (".txt", ".json", ".csv"):
        raise ArenaError(f"{output}: end the name in .txt, .json or .csv")
    return asked


def write_text(text: str, suffix: str, output: str | None) -> None:
    """Write a result to the file `output`, or to standard output if that is None."""
    if output is None:
        click.echo(text, nl=False)
        return
    data = sheet_bytes(text) if suffix == ".csv" else text.encode(errors="backslashreplace")
    with write_atomically(output) as file:
        file.write(data)
