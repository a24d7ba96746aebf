"""`arenalos moves`."""

from __future__ import annotations

import dataclasses
import inspect
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import arenalos
from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError
from arenalos._base.toml import located
from arenalos._cli import options
from arenalos._cli.destination import print_way
from arenalos._core.moves import Enemy
from arenalos._core.weapons import GUNNERY, WEAPONS, Weapon, checked_weapons
from arenalos._moves.values import FEATURES, checked_weights

if TYPE_CHECKING:
    from arenalos._core.arena import Game
    from arenalos._moves.results import Moves

_SHOWN_ON_A_TABLE = ("seen", "seen_by", "range", "height")
_SHOWN_ON_HEXES = ("damage_dealt", "damage_taken", "path_range", "seen")
_OF_AN_ENEMY = [field.name for field in dataclasses.fields(Enemy) if field.kw_only]
_WEAPON = re.compile(r"([^@]+)@(-?\d+)/(-?\d+)/(-?\d+)(?:/(-?\d+))?(?:/([a-z]+))?")


@click.command("moves")
@options.arena_options
@click.argument("at")
@click.option("--to", metavar="PLACE", help="Say only how the unit can get there, or why not.")
@click.option("--facing", type=int, default=1, metavar="1-6", help="Clockwise from 1, north.")
@click.option("--walk", type=int, metavar="MP", help="Walking movement points.  [default: 4]")
@click.option("--jump", type=int, default=0, metavar="MP", help="Jumping movement points.")
@click.option("--tons", type=int, metavar="N", help="The unit's weight.  [default: 50; infantry 3]")
@click.option("--move", metavar="INCHES", help="On a table, the model's move.  [default: 6]")
@click.option("--unit", metavar="UNIT", help="The unit that moves, as for `los --attacker`.")
@click.option(
    "--weapon",
    "weapons",
    multiple=True,
    metavar="WEAPON",
    help="One of its weapons. Repeat it, or join several with +. Each is one of "
    f"{', '.join(WEAPONS)}; "
    "or DAMAGE@SHORT/MEDIUM/LONG[/MINIMUM][/ARC], such as 10@6/12/18/3 or 5@3/6/9/rear. "
    "Or give none.  [default: a medium Mech's]",
)
@click.option("--gunnery", type=int, default=GUNNERY, metavar="N", help="Its skill.  [default: 4]")
@click.option("--prone", is_flag=True, help="The Mech starts prone.")
@click.option("--go-prone", is_flag=True, help="List the moves that end by dropping prone too.")
@click.option(
    "--longer-paths",
    is_flag=True,
    help="List dearer paths too, where they earn a better modifier or avoid a hazard.",
)
@click.option(
    "--enemy",
    "enemies",
    multiple=True,
    metavar="POSITION[:UNIT]",
    help=f"An enemy. Repeat it for each. UNIT may hold its {', '.join(_OF_AN_ENEMY)}: "
    "0801:tracked,facing=4,weapons=ppc+srm-6. A VTOL may be at any level: 0505@6:vtol.",
)
@click.option(
    "--friend",
    "friends",
    multiple=True,
    metavar="POSITION[:UNIT]",
    help="A unit of its own side. UNIT may hold its tons.",
)
@click.option(
    "--anticipate", is_flag=True, help="Let enemies that have not moved answer each move."
)
@click.option(
    "--weights",
    metavar="FEATURE=N,...",
    help=f"Change the weights of any of: {', '.join(FEATURES)}.",
)
@options.rules_option
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    metavar="N",
    show_default=True,
    help="How many positions to list.",
)
@click.option("--all", "every", is_flag=True, help="List every move, not each position's best.")
@click.option("-o", "--output", metavar="FILE", help="Draw the scores, to a .png or .svg file.")
@options.json_option
def command(
    arena: Any,
    at: str,
    to: str | None,
    unit: str | None,
    enemies: tuple[str, ...],
    friends: tuple[str, ...],
    weapons: tuple[str, ...],
    weights: str | None,
    rules: str | None,
    top: int,
    every: bool,
    output: str | None,
    as_json: bool,
    **movement: Any,
) -> None:
    """Rank the moves open to a unit.

    It lists the best positions to end on, each with its best move, and explains the first.

    \b
      arenalos moves factory 0713 --facing 6 --jump 4 --enemy 0412@4 -o moves.png
      arenalos moves factory 0107 --weapon ppc+ppc --enemy 0110:facing=1,weapons=ac-20
      arenalos moves tournament 19,26 --move 6 --enemy 32,40 --enemy 50,22:height=4
    """
    form = Path(output or ".").suffix.lower()[1:]
    if output is not None:
        if form not in ("png", "svg"):
            raise ArenaError(f"{output}: end the name in .png or .svg")
        options.check_output(output)
        from arenalos._draw.canvas.saving import save  # before the work, if matplotlib is missing

    word, changes = options.read_fields(weights or "")
    if word:
        raise ArenaError(f"write --weights as range=1,seen_by=-5, not {weights!r}")
    game = game_of(arena)
    keywords: dict[str, Any] = {
        "unit": options.read_unit(game, unit),
        "enemies": [_read_other(game, "--enemy", text) for text in enemies],
        "friends": [_read_other(game, "--friend", text) for text in friends],
        "rules": options.read_rules(arena, rules),
        "weights": checked_weights(changes),
        "weapons": _read_weapons("+".join(weapons)) if weapons else None,
    }
    if to is not None:
        if output is not None or every:
            raise ArenaError("--to answers for one place: leave out -o and --all")
        return print_way(arena, at, to, keywords | movement, as_json)
    with options.long_work():
        moves = arenalos.rank_moves(arena, at, **keywords, **movement)
    if output is not None:
        save(arenalos.moves.picture(moves), output, form)

    ends = np.stack([moves.positions, moves.altitudes])
    bests = np.sort(np.unique(ends, axis=1, return_index=True)[1])
    listed = moves if every else moves[bests[:top].tolist()]
    from arenalos._cli.tactics import explained  # these import Numba
    from arenalos._moves.results import count_in_words

    arms = keywords["unit"], keywords["weapons"], keywords["enemies"]
    told, on_hexes = explained(moves[:1], *arms, movement["anticipate"]), bool(moves.facings.any())
    if as_json:
        options.print_json({"count": len(moves), "moves": _records(listed), "explanation": told})
    else:
        shown: tuple[str, ...] = _SHOWN_ON_HEXES if on_hexes else _SHOWN_ON_A_TABLE
        shown = shown + ("threats",) * movement["anticipate"] if enemies else ()
        shown += ("hexes", "target_modifier") * movement["longer_paths"]
        shown += tuple(name for name in ("hazard", "prone") if listed.feature(name).any())
        table = _table(_records(listed), shown, faces=on_hexes)
        click.echo("\n".join([count_in_words(moves), table, "", *told]))


def _read_weapons(text: str) -> list[Weapon]:
    """The weapons in WEAPON+WEAPON..., or in `none`."""
    parts = [] if text.strip().lower() == "none" else text.lower().split("+")
    return [_read_weapon(part.strip()) for part in parts]


def _read_weapon(text: str) -> Weapon:
    if "@" not in text:
        return checked_weapons(text)[0]
    if not (found := _WEAPON.fullmatch(text)) or not re.fullmatch(r"-?\d*\.?\d+", found[1]):
        raise ArenaError(
            f"write a weapon as DAMAGE@SHORT/MEDIUM/LONG[/MINIMUM][/ARC], such as 10@6/12/18/3, "
            f"not {text!r}"
        )
    short, medium, long, minimum = (int(number or 0) for number in found.groups()[1:5])
    arc: Any = found[6] or "front"
    return Weapon(float(found[1]), (short, medium, long), minimum, arc, name=text)


def _read_other(game: Game, option: str, text: str) -> Enemy:
    """An enemy or a friend, from POSITION[:UNIT]."""
    at, _, described = text.partition(":")
    with located(f"{option} {text}"):
        fields = options.read_fields(described)[1]
        of_unit = inspect.signature(game.traits.unit_type).parameters  # such as a hull's facing
        movement = {name: fields[name] for name in _OF_AN_ENEMY if name in fields.keys() - of_unit}
        if "weapons" in movement:
            movement["weapons"] = _read_weapons(str(movement["weapons"]))
        own = [part for part in described.split(",") if _field(part) not in movement]
        return Enemy(at, options.read_unit(game, ",".join(own)), **movement)


def _field(part: str) -> str:
    return part.partition("=")[0].strip().lower().replace("-", "_")


def _records(moves: Moves) -> list[dict[str, Any]]:
    return [
        dataclasses.asdict(move)
        | {"score": round(move.score, 4), "path": move.path, "orders": move.orders}
        | {"lifts": dict(move.lifts), "features": dict(zip(FEATURES, features, strict=True))}
        for move, features in zip(
            moves, moves.features.astype(float).round(4).tolist(), strict=True
        )
    ]


def _table(records: list[dict[str, Any]], features: tuple[str, ...], faces: bool) -> str:
    rows = [["to", *["facing"] * faces, "mode", "cost", "score", *features, "path"]]
    for move in records:
        numbers = move["cost"], move["score"], *(move["features"][name] for name in features)
        head = [move["label"], *[str(move["facing"])] * faces, move["mode"]]
        rows.append(
            [*head, *(f"{round(number, 2):g}" for number in numbers), " ".join(move["path"])]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
