"""`arenalos show`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from arenalos import plot
from arenalos._base.errors import ArenaError
from arenalos._cli import options

_FORMATS = ("png", "svg")


@click.command("show")
@options.arena_options
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png or .svg file.")
@click.option("--from", "origin", metavar="POSITION", help="Draw what this position sees.")
@click.option("--to", metavar="POSITION", help="With --from: draw that one line, from the side.")
@click.option(
    "--exposure",
    is_flag=True,
    help="Draw how many positions see each one. --from may name a table's zone.",
)
@click.option("--versus", metavar="RULES", help="Draw where these rules differ from --rules.")
@options.sight_options
@click.option(
    "--storey",
    "storeys",
    type=int,
    multiple=True,
    metavar="N",
    help="Draw only this storey, from 0 for the ground. It may be repeated.",
)
@click.option("--area", metavar="HEX-HEX", help="Draw only this block of hexes: 0101-2020.")
@click.option(
    "--dpi", type=click.IntRange(30, 600), help="A PNG's pixels to the inch.  [default: 130]"
)
@click.option("--compact", is_flag=True, help="Keep a PNG to 256 colours, for a far smaller file.")
@options.threads_option
def command(
    arena: Any,
    output: str,
    origin: str | None,
    to: str | None,
    exposure: bool,
    versus: str | None,
    storeys: tuple[int, ...],
    area: str | None,
    dpi: int | None,
    compact: bool,
    threads: int | None,
    **sight: Any,
) -> None:
    """Draw an arena, what a position sees, or one line.

    \b
      arenalos show factory -o arena.png
      arenalos show factory --from 0610@8 -o view.png
      arenalos show factory --from 0610@8 --to 0512@4 -o line.svg
      arenalos show tournament --exposure --from west -o exposure.png
      arenalos show factory --versus geometric -o difference.png
    """
    form = Path(output).suffix.lower()[1:]
    if form not in _FORMATS:
        raise ArenaError(f"{output}: end the name in .png or .svg")
    if to is not None and origin is None:
        raise ArenaError("--to needs --from: a line has two ends")
    kinds = {"--to": to is not None, "--exposure": exposure, "--versus": versus is not None}
    if len(asked := [name for name, given in kinds.items() if given]) > 1:
        raise ArenaError(f"{' and '.join(asked)} ask for different pictures: choose one")
    if to is not None and (storeys or area is not None):
        raise ArenaError("a line chooses its own storeys and area: leave out --storey and --area")
    options.check_output(output)
    keywords = options.read_sight(arena, **sight)
    other = options.read_rules(arena, versus)
    shown: dict[str, Any] = {"storeys": storeys or None, "area": area}

    from arenalos._canvas.saving import save

    traced = bool(asked) or origin is not None
    with options.long_work() if traced else contextlib.nullcontext() as progress:
        work: dict[str, Any] = shown | {"threads": threads, "progress": progress}
        if origin is not None and to is not None:
            figure = plot.line(arena, origin, to, **keywords)
        elif exposure:
            figure = plot.exposure(arena, origins=origin, **keywords, **work)
        elif versus is not None:
            rules = keywords.pop("rules")
            figure = plot.difference(arena, rules, other, origin=origin, **keywords, **work)
        elif origin is not None:
            figure = plot.view(arena, origin, **keywords, **shown)
        else:
            figure = plot.arena(arena, **shown)
    save(figure, output, form, dpi=dpi, compact=compact)
