"""A question about sight, with every argument checked once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, thread_count
from arenalos._core.rules.custom import CustomRules, RuleFunction, function_name, is_function

if TYPE_CHECKING:
    from arenalos._core.arena import Arena, Game
    from arenalos._core.function import FunctionSight
    from arenalos._core.matrix.matrix import Matrix
    from arenalos._core.matrix.sight import Sight
    from arenalos._core.positions import Positions
    from arenalos._core.rules.either import AnyRules, AnyUnit


class Query(NamedTuple):
    """Who looks at whom, where, and under which rules. `checked` makes one.

    With a `function`, that decides sight, and `rules` are the arena's own, for all the rest. Only
    `under` sets one, so a caller that reads sight from anywhere but `matrix` and `sight` must not
    use `under`, and then refuses a function.
    """

    game: Game
    arena: Arena
    rules: AnyRules
    attacker: AnyUnit
    target: AnyUnit
    threads: int
    progress: Progress | None
    function: FunctionSight | None = None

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

    def under(self, rules: object) -> Query:
        """The same query under other `rules`, which may be a function."""
        if not is_function(rules):
            found = checked_rules(self.game, self.arena, rules)
            is_same = found is self.rules and self.function is None
            return self if is_same else self._replace(rules=found, function=None)
        from arenalos._core.function import FunctionSight

        return self._replace(rules=self.arena.rules, function=FunctionSight(rules))

    @property
    def variant(self) -> AnyRules | CustomRules:
        """The rules that decide sight, as results name them."""
        return self.rules if self.function is None else self.function.rules

    def positions(self, what: str, given: object) -> Positions:
        """The places that a `Selection` names. None is all the arena's positions."""
        return self.game.positions(self.arena, what, given)

    def position(self, what: str, given: object) -> Positions:
        """The one place that a label, an index or a point names."""
        return self.positions(what, (given,))

    def matrix(self, rows: object = None, columns: object = None) -> Matrix:
        """Who sees whom, between two selections."""
        game, arena = self.game, self.arena
        if rows is None and columns is None:
            game.require_matrix(arena)
        here = game.positions(arena, "rows", rows)
        there = here if columns is rows else game.positions(arena, "columns", columns)
        if self.function is None:
            return game.matrix(self, here, there)
        labels = game.labels(arena, here), game.labels(arena, there)
        found = self.function.part(arena, self.attacker, self.target, *labels)
        if self.progress is not None:
            self.progress(1, 1)
        return found

    def sight(self, origin: object, to: object) -> Sight:
        """One shot between two positions, with its reasons."""
        ends = self.position("the attacker", origin), self.position("the target", to)
        usual = self.game.sight(self, *ends)
        if self.function is None:
            return usual
        return self.function.sight(self.arena, self.attacker, self.target, usual)


def checked_unit(game: Game, what: str, unit: object) -> Any:
    """`unit`, or the game's default one for None."""
    if unit is None:
        return game.traits.default_unit
    if not isinstance(unit, game.traits.unit_type):
        wanted = f"a {game.traits.unit_type.__name__}"
        raise ArenaError(f"{game.traits.where}, {what} must be {wanted}, not {unit!r}")
    return unit


def checked_rules(game: Game, arena: Arena, rules: object) -> Any:
    """`rules` as a value: from a name, or the arena's own for None. A function is refused."""
    return arena.rules if rules is None else named_rules(game, rules)


def named_rules(game: Game, rules: object) -> Any:
    """`checked_rules`, for rules that are given and so need no arena."""
    if isinstance(rules, str):
        return game.traits.rules_type.named(rules)
    if not isinstance(rules, game.traits.rules_type):
        if is_function(rules):
            raise no_function(rules)
        wanted = f"a name or {game.traits.rules_type.__name__}"
        raise ArenaError(f"{game.traits.where}, rules must be {wanted}, not {rules!r}")
    return rules


def no_function(rules: RuleFunction) -> ArenaError:
    """The error for a function that is given as the rules of a call that cannot follow one."""
    return ArenaError(
        f"the function {function_name(rules)} cannot be the rules here: this needs a built-in "
        "variant, with any fields changed. los_matrix, compare and rank_moves take a function"
    )


def checked_progress(progress: object) -> Progress | None:
    """`progress`, once it is known to be a function or None."""
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r:.80}")
    return progress
