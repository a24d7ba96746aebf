"""No derived value outlives its truth, whichever plane or field of an arena changes.

Each test fills an arena with derived values and changes it. Then every value that the new arena has
taken over is built again on an equal arena that has taken over nothing, and the two are compared.
"""

import importlib
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, HexArena, Unit, events
from arenalos._base.derived import WHOLE, Derived, derived
from arenalos._hex.model import sharing
from arenalos._hex.model.arena import changed, layout_of, plan_of
from arenalos._hex.model.layers import LIMITS
from arenalos._hex.model.plan import Plan
from arenalos._hex.moves import ways
from arenalos._hex.moves.kernel.ways import Ways
from arenalos.moves import Enemy
from tests.arenas.making import FIXTURES, from_text, geometry
from tests.events import questions

pytestmark = pytest.mark.filterwarnings("ignore::arenalos.ArenaWarning")

BASES = sharing.POSITIONS, sharing.STRUCTURE, sharing.CLEARED, sharing.GROUND
RECORDS = {"_first_ride", "_known_labels", "_nodes_built", "_shared_accounts", "_warned_of"}
"""Values that depend on what was asked before. The answers that rest on them are compared."""

MORE_TERRAIN = """
[[terrain]]
hexes = "0501-0502"
water = 2
bridge_height = 0
[[terrain]]
hexes = "0503-0504"
water = 1
ice = true
[[terrain]]
hexes = "0505-0507 0606"
road = true
[[terrain]]
hexes = "0701-0703"
jungle = "light"
[[terrain]]
hexes = "0206-0207"
building = 1
exits = []
"""
ORIGINS = [["0501@0", "0302@2", "0701"], ["0302@2", "0506", "0101"], ["0506", "0105@2", "0908"]]


@pytest.fixture(scope="module")
def before():
    """An arena with every field of a plan in use, which has been asked every question."""
    text = (FIXTURES.parent / "format-1.toml").read_text() + MORE_TERRAIN
    arena = from_text('unpriced = ["black_ice"]\n' + text.replace("limit = 50", "limit = 500"))
    for state in arena, events.turn_wind(arena, 4).arena:
        for _ in range(4):  # often enough for rankings to keep matrices
            answers(state)
        questions.sight(state, [0, 20, 50])
        questions.places(state)
        for unit in questions.UNITS:
            questions.graph(state, unit)
        ways.ways_in(state, Unit(), state.rules, 50, (range(8), range(8)))  # as on a large map
    events.place_smoke(arena, 0)
    return arena


def answers(arena):
    units = questions.UNITS
    return [questions.moves(arena, origins, unit) for origins in ORIGINS for unit in units]


def kept(arena):
    """Each value that an arena holds on a narrow basis, after its function and its key."""
    for basis in BASES:
        for function, entries in list(vars(arena).get(basis.attribute, {}).items()):
            for key, entry in entries.items():
                yield function, key, entry[0]


def alike(one, other):
    """Whether two values hold the same, but for lazy attributes that only one has worked out."""
    if type(one) is not type(other):
        return False
    if isinstance(one, HexArena):
        return one == other
    if isinstance(one, Ways):  # its rows are filled in as they are asked for, so `answers` has them
        return alike(one[:-1], other[:-1])
    if hasattr(one, "tocoo"):
        return (one != other).nnz == 0
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(alike(one[key], other[key]) for key in one)
    if hasattr(one, "__dict__"):
        return all(alike(value, getattr(other, name)) for name, value in vars(one).items())
    return one == other


def stale(arena):
    """The names of the values that the arena holds, and that it would build differently."""
    afresh = HexArena(arena.name, plan_of(arena))
    return {
        function.__name__
        for function, key, value in kept(arena)
        if function.__name__ not in RECORDS and not alike(value, function(afresh, *key))
    }


def check(after):
    afresh = HexArena(after.name, plan_of(after))
    assert geometry(after) == geometry(afresh)
    assert not stale(after)
    if sharing.STRUCTURE.attribute in vars(after):
        assert answers(after) == answers(afresh)


def test_every_value_with_a_narrow_basis_is_put_to_the_test(before):
    package, declared = Path(arenalos.__file__).parent, set()
    for path in package.rglob("*.py"):
        if "sharing" in path.read_text("utf-8"):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            found = vars(importlib.import_module(name)).values()
            declared |= {f for f in found if isinstance(f, Derived) and f.basis is not WHOLE}
    tested = {(function.__wrapped__, function.basis) for function, _, _ in kept(before)}
    assert declared
    assert not [f.__name__ for f in declared if (f.__wrapped__, f.basis) not in tested]


def test_a_value_that_reads_past_its_basis_is_found():
    @derived(sharing.STRUCTURE)
    def wooded(arena):
        return layout_of(arena).terrain.woods > 0

    arena = arenalos.from_arrays([[0, 0]])
    wooded(arena)
    assert stale(arena.with_terrain(woods=[[0, 1]])) == {"wooded"}


@pytest.mark.parametrize("layer", LIMITS)
def test_a_change_to_any_layer(before, layer):
    plane, (least, most) = before.layers(layer)[layer], LIMITS[layer]
    values = np.random.default_rng(1).integers(max(least, 0), min(most, 3) + 1, plane.shape)
    # Where the fixtures are not, a change to the ground is not refused.
    free = np.isin(np.indices(plane.shape)[0], (0, 1, 4, 6))
    # On the low bridge, a change can leave every floor as it was.
    low_bridge, tried = before.layers("bridge")["bridge"] > 0, 0
    for where, value in (free, values), (free, 1), (low_bridge, 1):
        new = np.where(where, value, plane)
        try:
            after = before.with_terrain(**{layer: new})
        except ArenaError:
            continue
        if after != before:
            tried += 1
            check(after)
    assert tried


@pytest.mark.parametrize("field", [*Plan._field_defaults, "rules"])
def test_a_change_to_any_field_of_the_plan(before, field):
    new = Plan._field_defaults.get(field, arenalos.Rules())
    assert new != getattr(plan_of(before), field)
    check(changed(before, plan_of(before)._replace(**{field: new})))


@pytest.mark.parametrize("kind", ["walls", "lifts", "bridges", "tanks"])
def test_a_change_to_any_state_of_a_wall_or_fixture(before, kind):
    plan = plan_of(before)
    (part,) = getattr(plan, kind)
    for field, default in part._field_defaults.items():
        new = not default if getattr(part, field) is default else default
        check(changed(before, plan._replace(**{kind: (part._replace(**{field: new}),)})))


EVENTS = {
    "burn_woods": lambda a: events.burn_woods(a, "0102 0701"),
    "call_lift": lambda a: events.call_lift(a, "hoist", "0302@0"),
    "collapse_building": lambda a: events.collapse_building(a, "0206"),
    "damage": lambda a: events.damage(a, "0604", 1),
    "destroy": lambda a: events.destroy(a, "wall 0402@2"),
    "end_turn": events.end_turn,
    "fill_tanks": lambda a: events.fill_tanks(a, dice=[]),
    "light_fire": lambda a: events.light_fire(a, "0302@2"),
    "load_lift": lambda a: events.load_lift(a, "hoist", 1000),
    "move_lift": lambda a: events.move_lift(a, "hoist", 0),
    "place_smoke": lambda a: events.place_smoke(a, "0502 0602 0403e@0"),
    "put_out_fire": lambda a: events.put_out_fire(a, "0807"),
    "roll_starts": lambda a: events.roll_starts(a, 1, dice=[1]),
    "turn_wind": lambda a: events.turn_wind(a, 6),
}


@pytest.mark.parametrize("event", [name for name in events.__all__ if name.islower()])
def test_any_event(before, event):
    check(EVENTS[event](before).arena)


def test_ice_under_a_low_bridge_changes_the_depth_that_a_vtol_counts_from():
    def made(**ice):
        return arenalos.from_arrays([[0, 0, 0]], water=[[2, 2, 2]], bridge=[[1, 1, 1]], **ice)

    def ranked(arena):
        vtol = Unit(kind="vtol")
        return questions.moves(arena, ["0101@0", Enemy("0103@-2", unit=vtol)], vtol)

    wet, ice = made(), {"ice": [[1, 1, 1]]}
    assert not isinstance(ranked(wet), str)
    assert ranked(wet.with_terrain(**ice)) == ranked(made(**ice))
