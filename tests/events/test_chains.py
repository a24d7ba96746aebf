"""An arena after any chain of events and questions answers as one saved and loaded afresh."""

import collections
import pickle
import random

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import arenalos
from arenalos import ArenaError, events
from arenalos._hex.model.arena import plan_of
from arenalos._hex.model.layers import LIMITS
from tests.arenas.making import FIXTURES, geometry, saved_and_read
from tests.events import questions

pytestmark = pytest.mark.filterwarnings("ignore::arenalos.ArenaWarning")

SOURCES = {
    "factory": lambda: arenalos.load("factory"),
    "every key": lambda: arenalos.load(FIXTURES.parent / "format-1.toml"),
    "board": lambda: arenalos.load(FIXTURES / "crossing.board"),
    "interiors": lambda: arenalos.load(FIXTURES / "crossing.board", interiors=True),
}
SHAPING = ("level", "water", "building", "tank", "ice", "bridge", "bridge_height", "woods")
TARGETS = {
    "factory": ["0613@0", "0613@4", "0710", "0809", "east", "south"],
    "every key": ["wall 0402@0", "wall 0402@2", "0603", "0604", "oil"],
}
picks = st.integers(0, 9999)  # Each is taken modulo the number of things to choose from.
edits = st.lists(st.tuples(picks, picks), min_size=1, max_size=3)  # where, and which value


def one_of(things, pick):
    return things[pick % len(things)]


class Game(RuleBasedStateMachine):
    """A game that may go back to an earlier state, so that states share values both ways."""

    def __init__(self, source, tally):
        super().__init__()
        self.states, self.tally = [SOURCES[source]()], tally
        # A copy of each state, which shares nothing with the others.
        self.afresh = {self.arena: SOURCES[source]()}

    @property
    def arena(self):
        return self.states[-1]

    def somewhere(self, pick, layer=None):
        """A position: one in a hex with that layer, if there is any."""
        arena = self.arena
        found = arena.layers(layer)[layer][arena.columns, arena.rows] if layer else []
        return one_of(np.flatnonzero(found).tolist() or range(len(arena.labels)), pick)

    def happen(self, event, *arguments, **options):
        try:
            after = event(self.arena, *arguments, **options)
        except ArenaError:  # It is impossible in this state.
            return
        after = getattr(after, "arena", after)
        if after is self.arena:
            return
        self.afresh[after] = afresh = saved_and_read(after)
        assert afresh == after == pickle.loads(pickle.dumps(after))
        assert geometry(afresh) == geometry(after)
        assert afresh.describe() == after.describe()
        assert after.with_terrain(**after.layers()) is after
        self.tally["changes"] += after != self.arena
        self.states.append(after)

    def compare(self, question, *arguments, times=1):
        expected = question(self.afresh[self.arena], *arguments)
        for _ in range(times):
            assert question(self.arena, *arguments) == expected
        self.tally["answers"] += len(self.afresh) > 1 and not isinstance(expected, str)

    @rule(pick=picks)
    def go_back(self, pick):
        self.states.append(one_of(self.states, pick))

    @rule(
        changes=st.fixed_dictionaries({}, optional=dict.fromkeys(SHAPING, edits)),
        layer=st.sampled_from(list(LIMITS)),
        edit=edits,
        reshape=st.booleans(),
    )
    def change_terrain(self, changes, layer, edit, reshape):
        changes = (changes if reshape else {}) | {layer: edit}
        layers, plan = self.arena.layers(*changes), plan_of(self.arena)
        # Where something lies or starts, a change has the most to keep in order.
        busy = sorted({*plan.smoke, *plan.fires, *plan.rubble, *plan.starts, *plan.floors})
        for name, plane in layers.items():
            values = range(max(LIMITS[name][0], -1), min(LIMITS[name][1], 3) + 1)
            for where, value in changes[name]:
                hexes = busy if busy and where % 2 else list(np.ndindex(plane.shape))
                plane[one_of(hexes, where // 2)[:2]] = one_of(values, value)
        self.happen(arenalos.HexArena.with_terrain, **layers)

    @rule(to=picks, away=picks, density=st.integers(1, 2))
    def move_smoke(self, to, away, density):
        at = [self.somewhere(to), self.somewhere(away, "smoke")]
        self.happen(events.place_smoke, at, density=[density, 0])

    @rule(pick=picks, wind=st.integers(0, 6))
    def burn(self, pick, wind):
        if wind:
            self.happen(events.light_fire, self.somewhere(pick))
            self.happen(events.turn_wind, wind)
        else:
            self.happen(events.put_out_fire, self.somewhere(pick, "fire"))

    @rule(pick=picks, what=st.sampled_from(["woods", "hex", "building"]))
    def raze(self, pick, what):
        if what == "woods":
            self.happen(events.burn_woods, self.somewhere(pick, "woods"))
        else:
            at = self.somewhere(pick, "building")
            self.happen(events.collapse_building, at, whole=what == "building")

    @rule(pick=picks, points=st.sampled_from([5, 1000]))
    def shoot(self, pick, points):
        target = one_of(TARGETS.get(self.arena.name, ["nothing"]), pick)
        self.happen(events.damage, target, points, rng=random.Random(pick))

    @rule(pick=picks, tons=st.sampled_from([0, 0, 500]), called=st.booleans())
    def use_a_lift(self, pick, tons, called):
        for lift in plan_of(self.arena).lifts[:1]:
            stop = one_of(lift.stops, pick)
            self.happen(events.load_lift, lift.name, tons)
            if called:
                door = "0510" if self.arena.name == "factory" else "0302"
                self.happen(events.call_lift, lift.name, f"{door}@{stop}")
                self.happen(events.end_turn)
            else:
                self.happen(events.move_lift, lift.name, stop)

    @rule(at=st.tuples(picks, picks, picks))
    def ask_about_sight(self, at):
        self.compare(questions.sight, [self.somewhere(pick) for pick in at])
        self.compare(questions.places)

    @rule(at=st.tuples(picks, picks, picks), unit=st.sampled_from(questions.UNITS))
    def ask_about_moves(self, at, unit):
        # A first ranking traces its shots, and later ones may read them from a kept matrix.
        self.compare(questions.moves, [self.somewhere(pick) for pick in at], unit, times=4)
        self.compare(questions.graph, unit)

    @rule(first=picks)
    def rank_the_moves_of_every_kind_of_unit(self, first):
        for unit in questions.UNITS:
            self.compare(questions.moves, [self.somewhere(first + 7 * n) for n in range(3)], unit)


@pytest.mark.parametrize("source", SOURCES)
def test_a_changed_arena_answers_as_one_loaded_afresh(source):
    tally = collections.Counter()
    seeded = settings(
        max_examples=3 if source == "factory" else 8,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Game(source, tally), settings=seeded)
    assert tally["changes"] > 10 and tally["answers"] > 10, tally
