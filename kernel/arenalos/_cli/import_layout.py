"""`arenalos import-layout`."""

import dataclasses

import click

import arenalos
from arenalos._base.errors import ArenaError
from arenalos._cli import options
from arenalos._cli.facts import print_arena_facts

_HEIGHTS = {
    "tall": "The height of open scenery with an upper floor.  [default: 5]",
    "low": "The height of other scenery.  [default: 2]",
    "storey": "The height of each storey, and of a tower.  [default: 3]",
}


@click.command("import-layout")
@click.argument("name", required=False)
@click.option("-o", "--output", metavar="FILE", help="The table file to write, ending in .toml.")
@click.option("--list", "listing", is_flag=True, help="Print the names of the layouts.")
@options.stack(*(click.option(f"--{key}", metavar="INCHES", help=t) for key, t in _HEIGHTS.items()))
@click.option(
    "--rules",
    metavar="VARIANT",
    help="The rules to write, as 10th or house,inside=touching.  [default: the layout's edition]",
)
@options.json_option
def command(
    name: str | None,
    output: str | None,
    listing: bool,
    rules: str | None,
    as_json: bool,
    **heights: str | None,
) -> None:
    """Turn a public table layout into a table file. It needs the wh40kdc extra.

    The heights apply where a layout gives none, as most do not.
    """
    if listing:
        names = arenalos.tabletop.layout_names()
        options.print_json(names) if as_json else click.echo("\n".join(names))
        return
    if name is None or output is None:
        raise ArenaError("give a layout's NAME and -o FILE.toml; --list prints the names")
    if not output.lower().endswith(".toml"):
        raise ArenaError(f"{output}: a table file's name must end in .toml, or it will not load")
    path = options.check_output(output)
    given = {key: height for key, height in heights.items() if height is not None}
    table = arenalos.tabletop.import_layout(name, **given)
    edition = table.rules.name
    table = dataclasses.replace(table, rules=options.read_rules(table, rules))
    table.save(path)
    facts = {**table.describe(), "edition": edition, "saved": str(path)}
    if as_json:
        options.print_json(facts)
    else:
        print_arena_facts(facts)
        if rules is None:
            click.echo(
                f'The layout is for the {edition} edition, so the file says rules = "{edition}". '
                "--rules chooses others."
            )
