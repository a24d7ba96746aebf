"""`arenalos playout`."""

import json

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.compare import ListingCommand, is_folder, picture_format
from arenalos._cli.console import say
from arenalos._cli.output import format_suffix, write_text
from arenalos._cli.scheduler import executor_at, scheduler_option
from arenalos._moves.lengths import MOST_GAMES, TURNS


@click.command("playout", cls=ListingCommand)
@click.argument("arenas", metavar="ARENA...", nargs=-1)
@click.option(
    "--forces",
    multiple=True,
    metavar="FORCE [FORCE]",
    help="The two sides, each a .toml file or one of lance, brawlers, snipers. "
    "A single one plays "
    "against itself.  [default: lance]",
)
@click.option(
    "--rules",
    multiple=True,
    metavar="RULES...",
    help="Variants, rules files and functions, as `compare` takes them. The rest are compared with "
    "the first, and a single one with the arena's own.  [default: the arena's own alone]",
)
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=1000,
    metavar="N",
    help="Games under each variant, on each arena.  [default: 1000]",
)
@click.option("--seed", type=int, default=0, metavar="N", help="It decides the dice.  [default: 0]")
@click.option(
    "--start",
    "starts",
    multiple=True,
    metavar="POSITIONS",
    help="Where a side starts: a label for each unit, with spaces between them. Give it twice, "
    "once for each side.",
)
@click.option(
    "--turns", type=int, default=TURNS, show_default=True, metavar="N", help="The longest game."
)
@click.option("--anticipate", is_flag=True, help="Have both sides weigh the enemies' replies.")
@options.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("-o", "--output", metavar="FILE", help="Write to a .txt, .json or .csv file.")
@click.option("--chart", metavar="FILE", help="Also chart the changes, in a .png or .svg file.")
@click.option(
    "--picture", metavar="FILE", help="Also map where units fired from and fell, in a .png or .svg."
)
@click.option(
    "--log",
    type=int,
    metavar="GAME",
    help="Instead of the report, tell this one game, counted from 0, under each variant.",
)
@options.threads_option
@scheduler_option
@click.option("--interiors", is_flag=True, help="Add positions inside a board's buildings.")
def command(
    arenas: tuple[str, ...],
    forces: tuple[str, ...],
    rules: tuple[str, ...],
    games: int,
    seed: int,
    starts: tuple[str, ...],
    turns: int,
    anticipate: bool,
    as_json: bool,
    as_csv: bool,
    output: str | None,
    chart: str | None,
    picture: str | None,
    log: int | None,
    threads: int | None,
    scheduler: str | None,
    interiors: bool,
) -> None:
    """Play two forces against each other many times, under each variant of the rules.

    \b
      arenalos playout factory --rules two-segment total-warfare
      arenalos playout factory --forces brawlers mine.toml --rules my_rules.py:fog --picture f.png
      arenalos playout boards/ --rules total-warfare diagram --games 200 --chart changes.png
      arenalos playout factory --log 0

    Several arenas, or a folder, give one report on them all. If some of them fail, the rest go on,
    and the exit status is 1.
    """
    from arenalos._playout.formats import sheet  # here, as they import Numba
    from arenalos._playout.playout import playout

    if not arenas:
        raise ArenaError(
            "name at least one ARENA first: --rules and --forces take every later word"
        )
    if len(forces) > 2 or len(starts) not in (0, 2):
        raise ArenaError("a game has two sides: name one or two --forces, and two --start or none")
    if (picture is not None or log is not None) and (arenas[1:] or is_folder(arenas[0])):
        raise ArenaError("--picture and --log are for one arena")
    suffix = format_suffix(as_json, as_csv, output)
    if output is not None:
        options.check_output(output, *arenas, *rules, *forces)
    if log is not None:
        if suffix != ".txt" or chart is not None or picture is not None:
            raise ArenaError("--log tells one game as text: leave out other formats and pictures")
        games = 1
    pictures = {"playout": chart, "fighting": picture}
    formats = {kind: picture_format(path) for kind, path in pictures.items() if path is not None}
    if formats:
        from arenalos._draw.canvas.saving import save  # now, in case matplotlib is missing

    with executor_at(scheduler) as executor, options.long_work("Playing") as progress:
        played = playout(
            arenas,
            (forces * 2)[:2] or None,
            [*map(options.read_choice, rules)] or None,  # type: ignore[list-item]
            games=games,
            seed=seed,
            starts=[each.split() for each in starts] or None,
            turns=turns,
            anticipate=anticipate,
            interiors=interiors,
            threads=threads,
            executor=executor,
            progress=progress,
        )
    for message in played.failures.values():
        say(f"Failed: {message}")
    if log is not None:
        text = "\n\n".join(played.log(log, n) for n in range(len(played.variants))) + "\n"
    elif suffix == ".json":
        text = json.dumps(played.to_dict(), indent=2) + "\n"
    else:
        text = sheet(played.to_dict()) if suffix == ".csv" else f"{played}\n"
    write_text(text, suffix, output)
    for kind, form in formats.items():
        save(getattr(arenalos.plot, kind)(played), str(pictures[kind]), form)
    if played.failures:
        raise click.exceptions.Exit(1)
