"""The reasons that are found in bulk, against those of single shots."""

import re

import numpy as np
import pytest

import arenalos
from arenalos import Model, Rules, Unit, events
from arenalos._api.games import checked_query
from arenalos._draw.games import map_of

FACTORY = events.place_smoke(arenalos.load("factory"), "0713@0").arena
_DICE = np.random.default_rng(5)


def wilds(side):
    return arenalos.from_arrays(
        _DICE.choice([0, 0, 0, 1, 3], (side, side)),
        woods=_DICE.choice([0, 0, 1, 2], (side, side)),
        water=_DICE.choice([0] * 9 + [2], (side, side)),
    )


def sampled(arena, each, area=None, **keywords):
    """Some shots of each kind of reason: the bulk's reasons for it, and its single `Sight`."""
    query, arena_map = checked_query(arena, **keywords), map_of(arena, area)
    indices = np.flatnonzero(arena_map.inside)
    ((numbers, lists, reasons),) = arena_map.reasons(
        query, indices, query.matrix(indices, indices).cells
    )
    kinds = [re.sub(r"\d+|'.*'", "", " ".join(reasons[n].words for n in one)) for one in lists]
    kind_of, dice = np.unique(kinds, return_inverse=True)[1][numbers], np.random.default_rng(6)
    for kind in np.unique(kind_of):
        for a, b in dice.choice(np.argwhere(kind_of == kind), each):
            yield [reasons[n] for n in lists[numbers[a, b]]], query.sight(indices[a], indices[b])


@pytest.mark.parametrize(
    ("arena", "area", "rules", "attacker"),
    [
        (FACTORY, None, "two-segment", Unit()),
        (FACTORY, None, "geometric", Unit(height=1)),
        (FACTORY, None, "solid-floors", Unit(height=1)),
        (wilds(12), None, "dead-zones", Unit(height=1)),
        (wilds(12), None, Rules(divided="attacker", sight_range=9), Unit()),
        (wilds(140), "101101-110110", "diagram", Unit()),
    ],
)
def test_on_hexes_they_are_those_of_the_single_shot(arena, area, rules, attacker):
    for reasons, sight in sampled(arena, 12, area, rules=rules, attacker=attacker):
        said, ours = " ".join(sight.reasons), " ".join(reason.words for reason in reasons)
        for reason in reasons:
            if reason.where is not None and "off the map" not in reason.words:
                column, row = (
                    f"{n + 1:0{len(sight.target.split('@')[0]) // 2}}" for n in reason.where
                )
                assert column + row in reason.words
        first = next(each for each in sight.reasons if "nothing to stand on" not in each)
        points = re.findall(r"(\d{4,6}) \+(\d)", said)
        found = re.findall(r"geyser in (\d+): \+(\d)", ours)
        if sight.visible:
            cuts = re.findall(r"cut [^.]* in (\d+), where it passes levels? ([^.]+)", said)
            expected = [(at, level) for at, levels in cuts for level in levels.split(" and ")]
            assert sorted(re.findall(r"cut in (\d+), [^.]* (\d+)", ours)) == sorted(expected)
            assert re.findall("Partial cover[^.]*", ours) == re.findall("Partial cover[^.]*", said)
            assert found == points
        elif "all that the line" in ours:
            assert "it takes" in said and found == points[: len(found)]
            assert sum(int(n) for _, n in found) >= 3
        elif named := re.match(r"Blocked by a wall[^.]* (at \d+)|.*(dead zone of \d+)", ours):
            assert (named[1] or named[2]) in first
            assert ("lift's shaft" in ours) >= ("of lift" in first and "edge" not in said)
        elif floor := re.match(r"Blocked by (the floor at level \d+) in (\d+)", ours):
            assert floor[1] in first and floor[2] in first
        else:
            assert first.startswith(reasons[0].words[:-1])
        assert ("keeps the line from rising" in ours) == ("keeps the line from rising" in said)


@pytest.mark.parametrize("rules", ["house", "true-sight", "11th"])
@pytest.mark.parametrize("target", [Model(), Model(base=1, height=1.2)])
def test_on_a_table_the_piece_that_is_named_is_enough(rules, target):
    table = arenalos.load("tournament", grid_step=3)
    for reasons, sight in sampled(table, 4, rules=rules, target=target):
        said = " ".join(sight.reasons)
        assert bool(reasons) == (sight.cover or not sight.visible)
        for words, role, piece in reasons:
            assert (role == "block") == (not sight.visible)
            if piece is None:
                assert len(sight.blockers) > 1 or "across a forest" in said
                continue
            assert repr(table.pieces[piece].name) in words
            if "hidden in" in words or "in or on" in words:
                assert re.search(
                    f"is (hidden in|in|on) the \\w+ {table.pieces[piece].name!r}", said
                )
            else:
                assert ("every line is blocked" if role == "block" else "cover") in said
                assert len(sight.blockers) > 0 or "across a forest" in said
                if rules == "true-sight":
                    alone = arenalos.Table(size=table.size, pieces=[table.pieces[piece]])
                    ends = sight.attacker, sight.target
                    shot = arenalos.line_of_sight(alone, *ends, rules=rules, target=target)
                    assert (shot.visible, shot.cover) == (sight.visible, sight.cover)
