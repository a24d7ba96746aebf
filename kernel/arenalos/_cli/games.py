"""The one place where the command chooses between hexes and tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

from arenalos._api.load import load
from arenalos._base.errors import ArenaError, unknown
from arenalos._base.toml import located
from arenalos._core.arena import Arena
from arenalos._core.rules.hexes import KINDS


class Syntax(NamedTuple):
    """What the command reads differently in one game.

    Attributes:
        split_labels: Gives the labels in one typed word.
        unit_keywords: Gives the keywords that make a unit, from the name or number that was typed
            ("" for none) and the fields that were.
        move_unit: What a move's cost is counted in.
    """

    split_labels: Callable[[str], list[str]]
    unit_keywords: Callable[[object, dict[str, Any]], dict[str, Any]]
    move_unit: str


class Destination(NamedTuple):
    """A place that a unit is to go to.

    Attributes:
        number: Its index, with a VTOL's altitude times the number of positions added.
        obstacle: Why the unit cannot be there however it comes, or "" if nothing is known.
        on_hexes: Whether the unit has a weight, and may run.
    """

    label: str
    number: int
    obstacle: str
    on_hexes: bool


def _unit_keywords(word: object, fields: dict[str, Any]) -> dict[str, Any]:
    if word == "":
        return fields
    if word in (*KINDS, "vehicle"):
        return {"kind": "tracked" if word == "vehicle" else word} | fields
    if isinstance(word, str):
        raise unknown("unit", word, [*KINDS, "vehicle", "or a height in levels"])
    return {"height": word} | fields


def _model_keywords(word: object, fields: dict[str, Any]) -> dict[str, Any]:
    if word != "":
        example = "base=32mm,height=1.5,wounds=2"
        raise ArenaError(f"a model is given by its fields, as {example}, not {word!r}")
    if isinstance(fields.get("hull"), str):
        return fields | {"hull": tuple(fields["hull"].split("x"))}
    return fields


SYNTAX = {
    "hex": Syntax(lambda word: word.strip(",").split(","), _unit_keywords, "MP"),
    "table": Syntax(lambda word: [word], _model_keywords, "inches"),  # a label has its own comma
}


def load_table(source: str) -> Arena:
    """Load an arena for a command that is only for tables."""
    arena = load(source)
    if arena.grid != "table":
        raise ArenaError(f"{source} is a hex arena, and this needs a table")
    return arena


def destination(arena: Any, text: str, unit: Any, rules: Any, tons: int | None) -> Destination:
    """The place that typed text names, for a unit of that weight."""
    if arena.grid == "hex":
        from arenalos._hex.moves.units import number_of, obstacle, position_label

        with located("--to"):
            at = number_of(arena, unit, text)
        why = obstacle(arena, at, unit, rules, tons)
        return Destination(position_label(arena, at), at, why, on_hexes=True)
    with located("--to"):
        at = arena.index(text)
    return Destination(arena.labels[at], at, "", on_hexes=False)


def mid_air(arena: Any, who: str, unit: Any, place: Any) -> str:
    """A sentence if `unit` has nothing to stand on at one row of `Positions.places`, or else ""."""
    if arena.grid == "hex":
        from arenalos._hex.sight.mid_air import mid_air as on_hexes

        return on_hexes(arena, who, unit, tuple(place.tolist()))
    from arenalos._table.sight.mid_air import mid_air as on_table  # it imports Shapely

    return on_table(arena, who, unit, place)
