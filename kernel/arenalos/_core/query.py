"""A question about sight, with every argument checked once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, thread_count

if TYPE_CHECKING:
    from arenalos._core.arena import Arena, Game
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.positions import Positions
    from arenalos._core.rules.either import AnyRules, AnyUnit


class Query(NamedTuple):
    """Who looks at whom, where, and under which rules. `checked` makes one."""

    game: Game
    arena: Arena
    rules: AnyRules
    attacker: AnyUnit
    target: AnyUnit
    threads: int
    progress: Progress | None

    @classmethod
    def checked(
        cls,
        game: Game,
        arena: Arena,
        *,
        attacker: object = None,
        target: object = None,
        rules: object = None,
        threads: int | None = None,
        progress: object = None,
    ) -> Query:
        """The query for the keywords of `los_matrix`, with the defaults filled in."""
        return cls(
            game,
            arena,
            checked_rules(game, arena, rules),
            checked_unit(game, "the attacker", attacker),
            checked_unit(game, "the target", target),
            thread_count(threads),
            checked_progress(progress),
        )

    def positions(self, what: str, given: object) -> Positions:
        """The places that a `Selection` names. None is all the arena's positions."""
        return self.game.positions(self.arena, what, given)

    def position(self, what: str, given: object) -> Positions:
        """The one place that a label, an index or a point names."""
        return self.positions(what, (given,))

    def matrix(self, rows: object = None, columns: object = None) -> Matrix:
        """Who sees whom, between two selections."""
        if rows is None and columns is None:
            self.game.require_matrix(self.arena)
        here = self.positions("rows", rows)
        there = here if columns is rows else self.positions("columns", columns)
        return self.game.matrix(self, here, there)

    def sight(self, origin: object, to: object) -> Sight:
        """One shot between two positions, with its reasons."""
        ends = self.position("the attacker", origin), self.position("the target", to)
        return self.game.sight(self, *ends)


def checked_unit(game: Game, what: str, unit: object) -> Any:
    """`unit`, or the game's default one for None."""
    if unit is None:
        return game.traits.default_unit
    if not isinstance(unit, game.traits.unit_type):
        wanted = f"a {game.traits.unit_type.__name__}"
        raise ArenaError(f"{game.traits.where}, {what} must be {wanted}, not {unit!r}")
    return unit


def checked_rules(game: Game, arena: Arena, rules: object) -> Any:
    """`rules` as a value: from a name, or the arena's own for None."""
    if rules is None:
        return arena.rules
    if isinstance(rules, str):
        return game.traits.rules_type.named(rules)
    if not isinstance(rules, game.traits.rules_type):
        wanted = f"a name or {game.traits.rules_type.__name__}"
        raise ArenaError(f"{game.traits.where}, rules must be {wanted}, not {rules!r}")
    return rules


def checked_progress(progress: object) -> Progress | None:
    """`progress`, once it is known to be a function or None."""
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r:.80}")
    return progress
