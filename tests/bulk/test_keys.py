"""A library's keys are stored data. These were made by the first release: never rewrite them."""

import dataclasses

import pytest

import arenalos
from arenalos import Model, Rules, TableRules, Unit
from arenalos._api.games import checked_query
from arenalos._bulk import keys, library
from arenalos._bulk.blocks import checked_form
from tests.matrix.test_format1 import HERE

TANK = Model(hull=(4.6, 3), height=2, facing=90)
FLYER = Model(base="40mm", wounds=3, aircraft=True)
RELEASED = {
    "9d8de7e542f3cfce68e4": ("yard", Rules(), Unit(), Unit(), False, None),
    "e5d15f940e23fe92125f": ("yard", Rules(), Unit(), Unit(), True, 2),
    "501a751e75faeddea137": ("table", TableRules(), Model(), Model(), False, None),
    "583a298629ec28eb5020": (
        "yard",
        Rules.named("diagram", blocking_points=4),
        Unit(1),
        Unit(3),
        False,
        None,
    ),
    "74efcb4471f4ef2ab369": ("yard", Rules.named("master-rules"), Unit(), Unit(), True, 7.5),
    "0b0a3754b04fa322405f": (
        "table",
        TableRules(inside="touching", forest_slows=3),
        TANK,
        FLYER,
        False,
        None,
    ),
}


def key_of(name, rules, attacker, target, *form):
    arena = arenalos.load(HERE / f"{name}.toml")
    query = checked_query(arena, rules=rules, attacker=attacker, target=target)
    return keys.key_of(query, checked_form(*form), 1)


def with_new_field(value, **given):
    """The same rules or unit in a later release, whose new default follows from other fields."""

    @dataclasses.dataclass(frozen=True, init=False)
    class Later(type(value)):
        added: str = ""
        name = getattr(value, "name", None)

        def __init__(self, added=None, **fields):
            super().__init__(**fields)
            vars(self)["added"] = added or ("boxy" if fields.get("hull") else "usual")

    return Later(**dataclasses.asdict(value), **given)


@pytest.mark.parametrize("key", RELEASED)
def test_a_key_changes_only_if_a_new_field_is_set(key):
    name, *values, visibility_only, max_range = RELEASED[key]
    assert key_of(*RELEASED[key]) == key
    later = [with_new_field(value) for value in values]
    assert key_of(name, *later, visibility_only, max_range) == key
    for n, value in enumerate(values):
        changed = [*later[:n], with_new_field(value, added="other"), *later[n + 1 :]]
        assert key_of(name, *changed, visibility_only, max_range) != key


@pytest.mark.parametrize(("name", "unit"), [("yard", Unit()), ("table", Model())])
def test_a_released_library_is_found_after_fields_are_added(name, unit):
    arena, unit = arenalos.load(HERE / f"{name}.toml"), with_new_field(unit)
    rules = with_new_field(arena.rules)
    query = checked_query(arena, rules=rules, attacker=unit, target=unit)
    key = keys.key_of(query, checked_form(False, None), 1)
    assert key in [entry.key for entry in library.Library(HERE).entries()]


def test_a_usual_value_that_the_other_fields_do_not_imply_changes_the_key():
    hulls = Model(hull=(4, 3)), Model(hull=(4, 3), kind="infantry")
    assert len({key_of("table", TableRules(), hull, hull, False, None) for hull in hulls}) == 2
