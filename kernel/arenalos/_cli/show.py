"""`arenalos show`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from arenalos._api.games import game_of
from arenalos._api.rulesfile import is_file, variants
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.event_options import EVENT_OPTIONS

_FORMATS = ("html", "png", "svg", "pdf")


@click.command("show")
@options.arena_options
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="An .html, .png, .svg or .pdf file."
)
@click.option("--from", "origin", metavar="POSITION", help="Draw what this position sees.")
@click.option("--to", metavar="POSITION", help="With --from: draw that one line, from the side.")
@click.option(
    "--exposure",
    is_flag=True,
    help="Draw how many positions see each one. --from may name a table's zone.",
)
@click.option(
    "--setup",
    is_flag=True,
    help="Draw a table's set-up sheet: each piece's height and distances from the edges.",
)
@click.option("--versus", metavar="RULES", help="Draw where these rules differ from --rules.")
@click.option(
    "--attacker",
    "attackers",
    multiple=True,
    metavar="UNIT",
    help="A unit, as `los` takes it. Repeat this and the next two to fill a page's menus.",
)
@click.option(
    "--target", "targets", multiple=True, metavar="UNIT", help="The same, for the target."
)
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES",
    help="A variant or a rules file, as `los` takes it.  [default: the arena's own; on the page "
    "of a small arena, every variant]",
)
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
    setup: bool,
    versus: str | None,
    attackers: tuple[str, ...],
    targets: tuple[str, ...],
    rules: tuple[str, ...],
    storeys: tuple[int, ...],
    area: str | None,
    dpi: int | None,
    compact: bool,
    threads: int | None,
) -> None:
    """Draw an arena, what a position sees or one line, or write a map to click on.

    \b
      arenalos show factory -o map.html
      arenalos show factory -o arena.png
      arenalos show factory --from 0610@8 -o view.png
      arenalos show factory --from 0610@8 --to 0512@4 -o line.svg
      arenalos show tournament --exposure --from west -o exposure.png
      arenalos show factory --versus geometric -o difference.png
      arenalos show tournament --setup -o setup.pdf
    """
    form = Path(output).suffix.lower()[1:]
    if form not in _FORMATS:
        raise ArenaError(
            f"{output}: end the name in .png, .svg or .pdf, or in .html for a map to click on"
        )
    if setup:
        others = origin, to, exposure, versus, attackers, targets, rules, storeys, area
        if form == "html" or any(others):
            raise ArenaError(
                "a set-up sheet shows the table alone: write a .pdf, .png or .svg, and leave out "
                "the options for positions, units, rules and storeys"
            )
        return _save_setup(arena, output, form, dpi, compact)
    if to is not None and origin is None:
        raise ArenaError("--to needs --from: a line has two ends")
    shown: dict[str, Any] = {"storeys": storeys or None, "area": area}
    if form == "html":
        from arenalos._draw.page.page import make_page

        if dpi or compact:
            raise ArenaError("--dpi and --compact are for a PNG, not for a page")
        if exposure and versus is not None:
            raise ArenaError("a page opens at --exposure or at --versus: choose one")
        options.check_output(output)
        ends = {"from": origin, "to": to}
        if exposure:
            ends = {"origins": origin, "to": to, "show": "exposure"}
        shown |= _menus(arena, rules, versus, attackers, targets)
        shown["opening"] |= {key: value for key, value in ends.items() if value is not None}
        with options.long_work() as progress:
            page = make_page(arena, threads, progress, source=_arena_words(), **shown)
        return page.save(output)
    kinds = {"--to": to is not None, "--exposure": exposure, "--versus": versus is not None}
    if len(asked := [name for name, given in kinds.items() if given]) > 1:
        raise ArenaError(f"{' and '.join(asked)} ask for different pictures: choose one")
    if to is not None and (storeys or area is not None):
        raise ArenaError("a line chooses its own storeys and area: leave out --storey and --area")
    options.check_output(output)
    lasts = (given[-1] if given else None for given in (attackers, targets, rules))
    keywords = options.read_sight(arena, *lasts)
    other = options.read_rules(arena, versus)

    from arenalos import plot
    from arenalos._draw.canvas.saving import save

    traced = bool(asked) or origin is not None
    with options.long_work() if traced else contextlib.nullcontext() as progress:
        work: dict[str, Any] = shown | {"threads": threads, "progress": progress}
        if origin is not None and to is not None:
            figure = plot.line(arena, origin, to, **keywords)
        elif exposure:
            figure = plot.exposure(arena, origins=origin, **keywords, **work)
        elif versus is not None:
            first = keywords.pop("rules")
            figure = plot.difference(arena, first, other, origin=origin, **keywords, **work)
        elif origin is not None:
            figure = plot.view(arena, origin, **keywords, **shown)
        else:
            figure = plot.arena(arena, **shown)
    if origin is not None and not exposure:
        game = game_of(arena)
        for who, label in (("attacker", origin), ("target", to)):
            if label is not None:
                at = game.positions(arena, f"the {who}", (label,))
                options.warn_of_mid_air(arena, f"the {who}", keywords[who], at)
    save(figure, output, form, dpi=dpi, compact=compact)


def _save_setup(arena: Any, output: str, form: str, dpi: int | None, compact: bool) -> None:
    """Write a set-up sheet: as one picture, or on as many pages of a PDF as it takes."""
    from arenalos._table.model.table import checked_table

    table = checked_table(arena)
    options.check_output(output)

    from arenalos._draw.canvas.saving import save, save_pages
    from arenalos._draw.tables import setup

    if form == "pdf":
        save_pages(setup.pages(table), output)
    else:
        save(setup.whole(table), output, form, dpi=dpi, compact=compact)


def _menus(
    arena: Any,
    rules: tuple[str, ...],
    versus: str | None,
    attackers: tuple[str, ...],
    targets: tuple[str, ...],
) -> dict[str, Any]:
    """The keywords of `make_page` that fill its menus, and that open it against `versus`."""

    def read(*texts: str) -> dict[str, Any]:
        chosen = [text if is_file(text) else options.read_rules(arena, text) for text in texts]
        return dict(variants(arena, chosen))

    named, opening = read(*rules) if rules else None, {}
    if versus is not None:
        named, opening = read(*rules or ["own"], versus), {"versus": next(iter(read(versus)))}
    return {
        "rules": named,
        "attackers": [options.read_unit(game_of(arena), text) for text in attackers],
        "targets": [options.read_unit(game_of(arena), text) for text in targets],
        "opening": opening,
    }


def _arena_words() -> list[str]:
    """The arena and the events as they were typed, for the `los` commands that the page shows.

    A page is made to be shared, so a file goes by its name alone.
    """
    given = click.get_current_context().params
    path = Path(given["arena"])
    is_plain = path.suffix or path.name == given["arena"]  # or it could be taken for a built-in
    words = [path.name if is_plain else f"./{path.name}", *["--interiors"] * given["interiors"]]
    for name in ("grid_step", *EVENT_OPTIONS):
        option = "--" + name.replace("_", "-")
        for value in given[name] if isinstance(given[name], tuple) else [given[name]]:
            if isinstance(value, bool):
                words += [option] * value
            elif value is not None and name != "save":
                words += [option, str(value)]
    return words
