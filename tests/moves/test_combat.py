"""Weapons, expected damage, paths to the enemy and replies, against their plain readings."""

import dataclasses
import itertools
import pickle
import random

import numba
import numpy as np
import pytest
from scipy.sparse import csgraph

import arenalos
from arenalos import ArenaError, Model, Rules, Unit, events
from arenalos._hex.model.arena import layout_of
from arenalos._table.moves.routes import pathfinder
from arenalos.moves import (
    FEATURES,
    SIDES,
    WEAPONS,
    Enemy,
    Weapon,
    firing_arc,
    movement_graph,
    rank_batch,
    rank_moves,
    side_hit,
    tracer,
)
from tests.moves import combat, naive
from tests.moves.combat import Fighter
from tests.moves.test_random import random_arena, random_state

FACTORY, FLAT = arenalos.load("factory"), arenalos.from_arrays(np.zeros((12, 25), int))
PPC = Weapon(damage=10, ranges=(6, 12, 18), minimum=3)
WOODED = arenalos.from_arrays(
    np.random.default_rng(1).choice([0] * 8 + [1], (11, 11)),
    woods=np.random.default_rng(2).choice([0, 0, 0, 1], (11, 11)),
)


def random_weapons(rng):
    def one():
        ranges = sorted(rng.choices(range(12), k=3))
        minimum, arc = (
            rng.choice([0, rng.randint(0, ranges[2])]),
            rng.choice(["front", "rear", "all"]),
        )
        return Weapon(rng.choice([2, 6.3, 20]), ranges, minimum, rng.choice(["front", arc]))

    return [one() for _ in range(rng.choice([0, 2, 3, 4]))]


def random_enemy(arena, at, rng):
    unit = Unit(kind=rng.choice(["mech", *naive.KINDS]))
    numbers = rng.randint(0, 6), rng.randint(0, 3), rng.randint(-4, 4)
    prone = unit.kind == "mech" and rng.random() < 0.3
    facing = rng.choice([None, *range(1, 7)])
    return Fighter(arena.labels[at], unit, random_weapons(rng), facing, *numbers, prone)


def as_enemy(fighter, **more):
    return Enemy(**vars(fighter), **more)


def after(moves, n, unit, weapons, gunnery=4):
    """The fighter that move `n` makes of a unit."""
    modifiers = moves.attacker_modifiers[n], moves.target_modifiers[n]
    return Fighter(
        moves[n].label, unit, weapons, moves[n].facing, gunnery, *modifiers, moves.prone[n]
    )


def test_a_shot_worked_by_hand():
    enemy = Enemy("0110", facing=4, weapons=[PPC], attacker_modifier=1, target_modifier=2)
    moves = rank_moves(FLAT, "0103", 4, walk=0, enemies=[enemy], weapons=[PPC], gunnery=3)
    # Gunnery 3, its move 2 and medium range 2 need a 7, in its back. It cannot fire behind it.
    assert moves.feature("damage_dealt")[0] == pytest.approx(10 * 21 / 36 * 1.5)
    assert (moves.feature("damage_taken")[0], moves.feature("path_range")[0]) == (0, 7)
    assert (moves.outgoing.to_hit.item(), SIDES[moves.outgoing.side.item()]) == (5, "rear")
    assert SIDES[moves.incoming.arc.item()] == "rear"
    visible, _, _ = moves.outgoing
    assert visible.item()


@pytest.mark.parametrize("kind", ["board", "halves", "wooded", "factory"])
@pytest.mark.parametrize("own", [*naive.KINDS, "vtol"])
def test_damage_matches_the_plain_reading(kind, own):
    rng, unit = random.Random(f"{kind} {own}"), Unit(kind=own)
    arena = {"wooded": WOODED, "factory": FACTORY}.get(kind) or random_arena(kind, rng)
    arena = pickle.loads(pickle.dumps(arena))  # the first call traces, and the second has matrices
    rules = rng.choice([arena.rules, Rules(divided="attacker"), Rules.named("master-rules")])
    for _ in range(2):
        state = random_state(arena, rng, unit=Unit(kind="tracked") if own == "vtol" else unit)
        state |= {"walk": 4, "jump": 3 * (own == "mech"), "friends": [], "go_prone": own == "mech"}
        enemies = [random_enemy(arena, at, rng) for at in state.pop("enemies")]
        arms = {"weapons": random_weapons(rng), "gunnery": rng.randint(0, 6)}
        try:
            moves = rank_moves(
                arena, **state, enemies=map(as_enemy, enemies), unit=unit, rules=rules, **arms
            )
        except ArenaError as error:
            assert "a VTOL cannot stand" in str(error)
            continue
        out, back = moves.outgoing, moves.incoming
        assert moves.feature("damage_dealt") == pytest.approx(out.damage.max(1, initial=0))
        assert moves.feature("damage_taken") == pytest.approx(back.damage.sum(1), abs=1e-4)
        for n in rng.sample(range(len(moves)), min(len(moves), 8)):
            if moves[n].lifts:
                continue
            mover = after(moves, n, unit, **arms)
            for slot, enemy in enumerate(enemies):
                for shots, ends in (out, (mover, enemy)), (back, (enemy, mover)):
                    sight, arc, side, needs = combat.shot(arena, *ends, rules)
                    expected = combat.thirty_sixths(ends[0].weapons, side, needs) / 36
                    assert shots.damage[n, slot] == pytest.approx(expected)
                    assert SIDES[shots.arc[n, slot]] == arc
                    assert SIDES[shots.side[n, slot]] == side or not sight.visible


@pytest.mark.parametrize("target", [Unit(), Unit(kind="tracked")])
@pytest.mark.parametrize("rules", [Rules(), Rules(divided="attacker")])
def test_the_side_hit_on_a_boundary_is_the_one_that_hinders_more(target, rules):
    everywhere, units = np.arange(len(WOODED.labels)), {"target": target, "rules": rules}
    sides = side_hit(WOODED, everywhere[:, None], "0606", np.arange(1, 7), **units)
    to, leant = WOODED.labels[WOODED.index("0606")], 0
    for (at, label), facing in itertools.product(enumerate(WOODED.labels), range(1, 7)):
        side = combat.side_hit(WOODED, label, to, facing, Unit(), target, rules)
        assert SIDES[sides[at, facing - 1]] == side
        leant += side == "rear" and abs(combat.degrees_right(WOODED, to, facing, label)) == 150
    assert leant
    enemy = Enemy("0606", target, facing=2)
    moves = rank_moves(WOODED, "0202", walk=20, enemies=[enemy], rules=rules)
    seen = moves.outgoing.visible[:, 0]
    assert (moves.outgoing.side[seen, 0] == sides[moves.positions[seen], 1]).all()
    back = side_hit(WOODED, "0606", moves.positions, moves.facings, attacker=target, rules=rules)
    assert (moves.incoming.side[seen, 0] == back[seen]).all()


@numba.njit
def arcs_and_sides(sight, to, facing, count):
    return [
        (firing_arc(sight, to, facing, n), side_hit(sight, n, to, facing)) for n in range(count)
    ]


def test_jitted_code_finds_the_same_arcs_and_sides():
    tank, count = Unit(kind="tracked"), len(WOODED.labels)
    sight, everywhere = tracer(WOODED, target=tank), np.arange(count)
    expected = (
        firing_arc(WOODED, 60, 2, everywhere),
        side_hit(WOODED, everywhere, 60, 2, target=tank),
    )
    assert np.array_equal(np.transpose(arcs_and_sides(sight, 60, 2, count)), expected)
    assert np.array_equal(np.transpose(arcs_and_sides.py_func(sight, 60, 2, count)), expected)
    for wrong in (count, 2, 1), (60, 7, 1), (60, 2, count + 1):
        with pytest.raises(ArenaError):
            arcs_and_sides(sight, *wrong)


@pytest.mark.parametrize("kind", ["board", "interiors", "floors", "halves"])
@pytest.mark.parametrize("own", naive.KINDS)
def test_paths_match_the_plain_reading(kind, own):
    rng, unit = random.Random(f"{kind} {own}"), Unit(kind=own)
    world = naive.World(random_arena(kind, rng), unit)
    for arena in (
        world.arena,
        world.arena,
        events.turn_wind(pickle.loads(pickle.dumps(world.arena)), 2).arena,
    ):
        state = random_state(arena, rng, unit=unit) | {"friends": []}
        enemies = state["enemies"] = rng.sample(
            [n for n in range(len(arena.labels)) if n != state["at"]], rng.randint(1, 3)
        )
        moves, ways = (
            rank_moves(arena, **state, unit=unit),
            combat.ways_to(world, enemies, state["tons"]),
        )
        expected = []
        for at, facing in zip(moves.positions.tolist(), moves.facings.tolist(), strict=True):
            cost, facings = ways.get(at) or (arena.ranges([at], enemies).min(), ())
            turns = (min((way - facing) % 6, (facing - way) % 6) for way in facings)
            expected.append((at not in ways, cost, min(turns, default=0) * (own != "infantry")))
        found = zip(moves.feature("path_range"), moves.feature("turning"), strict=True)
        assert list(found) == [each[1:] for each in expected]
        standing = (moves.modes == 0) & (
            moves.facings == (1 if own == "infantry" else state["facing"])
        )
        stand, idle = standing.argmax(), moves.feature("damage_dealt") == 0
        no_nearer = np.array([each >= expected[stand] for each in expected])
        assert (moves.feature("stalled") == (idle & idle[stand] & no_nearer)).all()


def test_paths_in_the_factory_take_lifts_and_ramps_by_weight():
    rng, arena = random.Random(1), events.load_lift(FACTORY, "small", 40).arena
    states = [random_state(arena, rng) for _ in range(40)]
    at, tons = ([state[name] for state in states] for name in ("at", "tons"))
    goals = [rng.choice([n for n in range(len(arena.labels)) if n != own]) for own in at]
    batch = rank_batch(arena, at, enemies=np.c_[goals], tons=tons, top=None)
    for goal, weight, own in zip(goals, tons, itertools.pairwise(batch.first), strict=True):
        graph = movement_graph(arena, mode="run", tons=weight).tocoo()  # a run has no backward step
        graph.data[graph.row // 6 == graph.col // 6] = 0
        costs = csgraph.dijkstra(graph.T.tocsr(), indices=6 * goal)[::6][
            batch.positions[slice(*own)]
        ]
        plain = arena.ranges(batch.positions[slice(*own)], [goal])[:, 0]
        found = batch.features[slice(*own), FEATURES.index("path_range")]
        assert (found == np.where(np.isfinite(costs), costs, plain)).all()


def test_a_path_on_a_table_is_near_the_exact_walk():
    table, rng = arenalos.load("tournament"), np.random.default_rng(1)
    walks, longer = pathfinder(table, Model(), table.rules), 0
    for enemies in [(32, 40)], [(50, 22), (30, 18)], [(3.3, 2.7)]:
        moves = rank_moves(table, (19, 26), enemies=enemies)
        some = rng.choice(len(moves), 12, replace=False)
        starts = np.array([(*at, 0.0) for at in enemies])
        walked = walks.reach(starts, table.coordinates[moves.positions[some]], slowed=True)
        exact = walked.inches - table.rules.forest_slows * walked.slowed
        found = moves.feature("path_range")[some]
        assert (exact - 1e-3 <= found).all() and (found <= 1.06 * exact + 1).all()
        longer += (found > moves.feature("range")[some] + 1).sum()
    assert longer
    flier = rank_moves(table, (19, 26), enemies=[(32, 40)], unit=Model(fly=True))
    assert (flier.feature("path_range") >= flier.feature("range") - 1e-3).all()


@pytest.mark.parametrize("seed", range(3))
def test_an_enemy_answers_with_the_best_of_its_good_moves(seed):
    rng, arena, unit = random.Random(seed), WOODED, Unit()
    at, friend, *there = (arena.labels[n] for n in rng.sample(range(len(arena.labels)), 4))
    fighters = [
        Fighter(there[0], Unit(), [PPC, WEAPONS["srm-6"]], rng.choice([None, 2])),
        Fighter(there[1], Unit(kind="tracked"), combat.TYPICAL, 5, target_modifier=1),
    ]
    enemies = [as_enemy(fighters[0], walk=3, jump=2), as_enemy(fighters[1])]
    moves = rank_moves(arena, at, 3, enemies=enemies, friends=[friend], anticipate=True)
    plain = rank_moves(arena, at, 3, enemies=enemies, friends=[friend])
    assert sorted(map(bytes, moves.incoming.damage)) == sorted(map(bytes, plain.incoming.damage))

    if fighters[0].facing is None:  # it may set out any way, which no single ranking shows
        assert moves.feature("damage_taken").sum() != plain.feature("damage_taken").sum()
        return
    asked = {"friends": enemies[1:], "weapons": fighters[0].weapons}
    theirs = rank_moves(arena, there[0], 2, 3, 2, [Enemy(at, facing=3), friend], **asked)
    good = np.sort(np.unique(theirs.positions, return_index=True)[1])[:16]
    replies = [after(theirs, n, unit, fighters[0].weapons) for n in good]
    for n in rng.sample(range(len(moves)), 6):
        mover = after(moves, n, unit, combat.TYPICAL)
        *answers, stays = (
            (
                combat.damage(arena, mover, one, arena.rules),
                combat.damage(arena, one, mover, arena.rules),
            )
            for one in [*replies, fighters[1]]
        )
        dealt, taken = max(answers, key=lambda both: both[1] - both[0])
        assert moves.feature("damage_dealt")[n] == pytest.approx(max(dealt, stays[0]))
        assert moves.feature("damage_taken")[n] == pytest.approx(taken + stays[1])


def test_an_enemy_that_has_moved_is_not_anticipated():
    plain = rank_moves(WOODED, "0202", enemies=[Enemy("0707", facing=1)])
    moved = Enemy("0707", facing=1, moved=True)
    moves = rank_moves(
        WOODED, "0202", enemies=[moved], anticipate=True, weights={"threats": 0, "exposure": 0}
    )
    assert moves == plain and (moves.feature("threats") == moves.feature("seen_by")).all()


@pytest.mark.parametrize("anticipate", [False, True])
def test_an_armed_batch_gives_what_single_calls_do(anticipate):
    rng, count = np.random.default_rng(1), 40
    units = np.array(
        [rng.choice(len(layout_of(FACTORY).positions), 3, False) for _ in range(count)]
    )
    units[::5, 2], arms = -1, [["ppc", "lrm-10"], []]
    limits = {"gunnery": 6, "facing": 7, "attacker_modifier": 2, "target_modifier": 2, "walk": 5}
    known = {name: rng.integers(0, most, (count, 2)) for name, most in limits.items()}
    known |= {"moved": rng.random((count, 2)) < 0.3, "jump": np.tile([2, 0], (count, 1))}
    shared, skill = {"weapons": "ac-20", "anticipate": anticipate}, rng.integers(0, 6, count)
    batch = rank_batch(
        FACTORY, units[:, 0], enemies=units[:, 1:], gunnery=skill, enemy_weapons=arms, top=3,
        **shared, **{f"enemy_{name}": each for name, each in known.items()},
    )  # fmt: skip
    for n, (at, *there) in enumerate(units.tolist()):
        each = [{name: own[n, slot].item() for name, own in known.items()} for slot in range(2)]
        enemies = [
            Enemy(to, weapons=weapons, **own | {"facing": own["facing"] or None})
            for to, weapons, own in zip(there, arms, each, strict=True)
            if to >= 0
        ]
        alone = rank_moves(FACTORY, at, enemies=enemies, gunnery=int(skill[n]), **shared)[:3]
        assert batch.features[slice(*batch.first[n : n + 2])].tolist() == alone.features.tolist()


def test_weapons_by_name_by_default_and_none():
    def dealt(**arms):
        return rank_moves(FLAT, "0103", 4, 0, enemies=["0108"], **arms).feature("damage_dealt")[0]

    assert dealt() == dealt(weapons=combat.TYPICAL) > 0 == dealt(weapons=[])
    assert dealt(weapons="AC/20") == dealt(weapons=[Weapon(20, (3, 6, 9))])
    assert dealt(weapons=["Medium Laser", "lrm20"]) == dealt(weapons=("medium-laser", "lrm-20"))
    assert dataclasses.replace(WEAPONS["ppc"], arc="all").arc == "all"


def test_a_list_of_weights_may_end_before_the_damage():
    weights = list(np.linspace(-1, 1, FEATURES.index("damage_dealt")))
    moves = rank_moves(FACTORY, "0713", enemies=["0814"], weights=weights)
    assert moves.scores == pytest.approx(moves.features[:, : len(weights)] @ weights, abs=1e-4)


TABLE = arenalos.load("tournament", grid_step=4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Weapon(5, (6, 3, 9)), r"ranges are out of order: \(6, 3, 9\)"),
        (lambda: Weapon(-1, (3, 6, 9), name="gun"), "gun: damage must be .* not -1"),
        (lambda: Weapon(float("nan"), (3, 6, 9)), "damage must be"),
        (lambda: Weapon(5, (3, 6)), "ranges must be"),
        (lambda: Weapon(5, (3, 6, 9), minimum=10), "minimum range must be"),
        (lambda: Weapon(5, (3, 6, 9), arc="side"), "unknown arc"),
        (lambda: Enemy(0, weapons=["pcc"]), "unknown weapon 'pcc'. Did you mean 'ppc'"),
        (lambda: rank_moves(FLAT, 0, weapons=[5]), "a Weapon or a name"),
        (lambda: rank_moves(FLAT, 0, weapons=itertools.repeat("ppc")), "limit of 100"),
        (lambda: rank_moves(FLAT, 0, gunnery=-1), "gunnery must be"),
        (lambda: rank_moves(FLAT, 0, enemies=Enemy(1, target_modifier=99)), "enemy 1: target_mod"),
        (
            lambda: rank_moves(FLAT, 0, enemies=Enemy(1, Unit(kind="hover"), prone=True)),
            "only a Mech",
        ),
        (lambda: rank_batch(FLAT, [0], enemies=[[1]], enemy_weapons=[["pcc"]]), "enemy 1: unknown"),
        (lambda: rank_batch(FLAT, [0], enemies=[[1]], enemy_weapons=[]), "enemy_weapons needs"),
        (lambda: rank_batch(FLAT, [0], enemies=[[1]], enemy_facing=[1, 2]), "enemy_facing must be"),
        (lambda: rank_batch(FLAT, [0], enemies=[[1]], enemy_facing=7), "state 0: enemy_facing"),
        (lambda: rank_batch(FLAT, [0], enemies=[[1]], enemy_moved=2), "true or false"),
        (lambda: rank_moves(TABLE, 0, weapons=["ppc"]), "weapons is for hexes"),
        (
            lambda: rank_moves(TABLE, 0, enemies=Enemy(5, gunnery=3)),
            "enemy 1: gunnery is for hexes",
        ),
        (
            lambda: rank_batch(TABLE, [0], enemies=[[5]], enemy_facing=1),
            "enemy_facing is for hexes",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ArenaError, match=message):
        call()
