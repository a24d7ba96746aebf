"""The result of `playout`."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from arenalos._api.games import checked_query
from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._base.sheets import sheet_bytes
from arenalos._bulk.inputs import Source
from arenalos._compare.formats import wrapped
from arenalos._core.matrix.provenance import fields_of
from arenalos._moves.lengths import MOST_GAMES
from arenalos._moves.values import FEATURES, checked_weights
from arenalos._playout import formats
from arenalos._playout.forces import Force
from arenalos._playout.log import log_lines
from arenalos._playout.playing import Setup
from arenalos._playout.variant import PlayedVariant

if TYPE_CHECKING:
    from arenalos._hex.model.arena import HexArena


class Replay(NamedTuple):
    """What it takes to play a playout's games again."""

    setup: Setup
    sources: list[Source]


@dataclass(frozen=True, kw_only=True, repr=False)
class Playout:
    """Games between two forces under each variant. Print it for the report.

    `plot.playout` charts it, and `plot.fighting` maps it.

    Attributes:
        arena: Its name, or how many there are.
        forces: The two sides, each with its `name`, `units` and `weights`.
        games: How many were played under each variant on each arena.
        variants: The figures of all the arenas' games together.
        arenas: The playout of each arena alone, by name. These list no arenas in turn.
        failures: For each source that is left out, a message that names it.
    """

    arena: str
    forces: tuple[Force, Force]
    games: int
    seed: int
    variants: tuple[PlayedVariant, ...]
    arenas: tuple[Playout, ...]
    failures: dict[str, str]
    _replay: Replay = field(compare=False)

    @property
    def summary(self) -> tuple[str, ...]:
        """What was found, in plain sentences: a paragraph for each variant but the first."""
        return tuple(formats.findings(self.variants))

    @property
    def title(self) -> str:
        """Who played, where and how often."""
        each = " on each" * (len(self.arenas) > 1)
        failed = f". That leaves out {len(self.failures):,} that failed" * bool(self.failures)
        return (
            f"{self.arena}: {self.forces[0].name} against {self.forces[1].name}, {self.games:,} "
            f"game{'s' * (self.games > 1)} a variant{each}, seed {self.seed}{failed}"
        )

    def log(self, game: int = 0, variant: int | str = 0) -> str:
        """Play one game again, and tell it move by move and shot by shot.

        `game` counts from 0, and may be past the last. `variant` is a name or an index.

        >>> import arenalos
        >>> arenalos.playout("depot", games=2).log(1).splitlines()[0]
        'depot, two-segment, seed 0, game 1: A is lance, and B is lance'
        """
        setup, number = self._replay.setup, variant_number(self, variant)
        game, arena = whole_number("the game", game, 0, MOST_GAMES - 1), arena_of(self)
        match = setup.match(checked_query(arena).under(setup.variants[number].on(arena)[1]))
        head = (
            f"{self.arena}, {self.variants[number].name}, seed {self.seed}, game {game}: "
            f"A is {self.forces[0].name}, and B is {self.forces[1].name}"
        )
        return "\n".join([head, *log_lines(match, match.play(self.seed, game, 1))])

    def to_dict(self) -> dict[str, Any]:
        """The whole playout, ready for JSON. A figure that is not known is None."""
        forces = [
            {
                "name": force.name,
                "units": [dataclasses.asdict(unit) for unit in force.units],
                "weights": dict(
                    zip(FEATURES, checked_weights(force.weights).tolist(), strict=True)
                ),
            }
            for force in self.forces
        ]
        return {
            "format": 1,
            **self._figures(places=False),
            "forces": forces,
            "games": self.games,
            "seed": self.seed,
            "turns": self._replay.setup.turns,
            "anticipate": self._replay.setup.anticipate,
            "arenas": [each._figures(places=True) for each in self.arenas],
            "failures": self.failures,
        }

    def to_csv(self, path: StrPath) -> None:
        """Write one sheet, with a row for each variant and measure: in all, then on each arena."""
        check_name(path, ".csv")
        with write_atomically(path) as file:
            file.write(sheet_bytes(formats.sheet(self.to_dict())))

    def _figures(self, *, places: bool) -> dict[str, Any]:
        variants = []
        for variant in self.variants:
            fields = dataclasses.asdict(variant, dict_factory=_without_nan)
            if not places:
                del fields["fired_from"], fields["fell_at"]
            variants.append(fields | {"rules": fields_of(variant.rules)})
        return {"summary": self.summary, "arena": self.arena, "variants": variants}

    def __str__(self) -> str:
        blocks = [*map(wrapped, self.summary), wrapped(self.title)]
        for n, variant in enumerate(self.variants):
            blocks.append(formats.table(variant))
            if len(self.arenas) > 1:
                blocks.append(formats.by_arena([(at.arena, at.variants) for at in self.arenas], n))
        note = formats.NOTE if len(self.variants) > 1 else "Brackets hold 95% intervals."
        return "\n\n".join([*blocks, wrapped(note)])

    def __repr__(self) -> str:
        return f"<Playout of {', '.join(each.name for each in self.variants)} on {self.arena}>"


def _without_nan(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: None if isinstance(x, float) and not math.isfinite(x) else x for key, x in fields}


def variant_number(played: Playout, variant: object) -> int:
    """The index of a variant that is given by its name or its index."""
    names = [each.name for each in played.variants]
    if not isinstance(variant, str):
        return whole_number("the variant", variant, 0, len(names) - 1)
    if variant not in names:
        raise unknown("variant", variant, names)
    return names.index(variant)


def arena_of(played: Playout) -> HexArena:
    """The arena of a playout that has only one."""
    setup, (source, *others) = played._replay
    if others:
        raise ArenaError(f"this playout is of {played.arena}: choose one from its .arenas")
    return setup.arena(source)
