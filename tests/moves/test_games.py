"""The jitted game loop against a plain one, and what the default weights achieve in it."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Rules, Unit
from arenalos._api.games import checked_query
from arenalos._moves.combatant import Combatant
from arenalos._moves.match import Match
from arenalos.moves import FEATURES, Enemy, Weapon, rank_moves
from tests.moves import combat, naive
from tests.moves.test_combat import FACTORY, WOODED
from tests.moves.test_random import random_arena

MECH, LIGHT = Combatant(armour=40), Combatant(walk=5, jump=4, tons=30, armour=25, weapons="ppc")
TURRET = Weapon(9, (3, 6, 9), arc="all")
TANK = Combatant(unit=Unit(kind="tracked"), armour=30, weapons=[TURRET, "srm-4"], gunnery=3)
TROOPS = Combatant(unit=Unit(kind="infantry"), walk=1, armour=12, weapons=["machine-gun"] * 2)
VTOL = Combatant(unit=Unit(kind="vtol"), walk=4, tons=20, armour=20, weapons=["medium-laser"])
LARGE = arenalos.from_arrays(np.random.default_rng(1).choice([0] * 9 + [2], (92, 92)))


def match_of(arena, forces, rules=None, **options):
    return Match(checked_query(arena).under(rules), forces, **options)


@pytest.mark.parametrize(
    ("arena", "forces", "options"),
    [
        (FACTORY, [[MECH, LIGHT], [MECH, TANK, LIGHT]], {"rules": Rules.named("diagram")}),
        (FACTORY, [[MECH, LIGHT], [MECH, MECH]], {"anticipate": (True, False)}),
        (WOODED, [[MECH, TROOPS], [TANK, LIGHT]], {"weights": ({"damage_taken": -2}, None)}),
        (WOODED, [[VTOL, MECH], [TANK, VTOL]], {"anticipate": (False, True)}),
        (LARGE, [[MECH, LIGHT], [TANK]], {"starts": [["4040", "4140"], ["4450"]]}),
    ],
    ids=["factory", "anticipating", "kinds", "flying", "too large for a matrix"],
)
def test_a_plain_loop_plays_the_same_games(arena, forces, options):
    options = {"weights": (None, None), "anticipate": (False, False)} | options
    match, rules = match_of(arena, forces, turns=9, **options), options.get("rules", arena.rules)
    games = match.play(seed=3, first=4, count=2)
    assert len(games.shots) and len(games.falls)
    for n, number in enumerate([4, 5]):
        starts, moves, shots, falls = (each[each["game"] == number] for each in games[3:])
        placed = starts[["unit", "position", "altitude", "facing"]].tolist()
        given = placed, match.dice(3, number), options["weights"], options["anticipate"]
        their_moves, their_shots, armour = combat.play(match, arena, rules, *given)
        fields = ["turn", "unit", "position", "altitude", "facing", "mode", "cost"]
        found = [
            (t, u, match.label(at, up), *rest) for t, u, at, up, *rest in moves[fields].tolist()
        ]
        assert found == their_moves
        fields = ["turn", "unit", "target", "weapon", "range", "hindrance", "cover", "modifier"]
        assert shots[[*fields, "side", "needs", "damage"]].tolist() == their_shots
        assert games.armour[n].tolist() == armour and games.turns[n] == their_moves[-1][0]
        assert sorted(falls["unit"]) == [unit for unit, left in enumerate(armour) if not left]
        shares = [
            sum(games.armour[n, match.sides == side]) / sum(unit.armour for unit in forces[side])
            for side in (0, 1)
        ]
        assert games.results[n] == (np.sign(shares[0] - shares[1]) + 1) / 2


def test_a_game_depends_only_on_its_seed_and_its_number():
    match = match_of(arenalos.load("factory"), [[MECH, LIGHT], [MECH, LIGHT]])
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(lambda first: match.play(1, first, 5), range(0, 30, 5)))
    for whole, own in zip(match.play(1, 0, 30), zip(*parts, strict=True), strict=True):
        assert np.array_equal(whole, np.concatenate(own))
    assert not np.array_equal(match.play(2, 0, 5).armour, parts[0].armour)


@pytest.mark.parametrize(
    ("arena", "starts"), [(FACTORY, None), (WOODED, None), (WOODED, [["0101", "0303"], [110, 120]])]
)
def test_a_pair_of_games_exchanges_the_starts(arena, starts):
    games = match_of(arena, [[MECH] * 2] * 2, starts=starts, turns=1).play(1, 0, 20)
    placed = np.array(games.starts[["position", "facing"]].tolist()).reshape(10, 2, 2, 2, 2)
    assert (placed[:, 0] == placed[:, 1, ::-1]).all()
    if starts:
        assert placed[0, 0, :, :, 0].tolist() == [[0, arena.index("0303")], [110, 120]]
    elif arena is WOODED:
        assert (np.ptp(arena.rows[placed[..., 0]].mean(axis=3), axis=2) >= 8).all()
    else:
        own = {arena.index(label) for label in arena.describe()["starts"]}
        assert set(placed[:, :, :, 0, 0].ravel()) == own


def test_a_function_gives_the_sight_of_a_game_even_one_way():
    def usual(arena, attacker, target):
        return arenalos.los_matrix(arena, attacker=attacker, target=target)

    def eastwards(arena, attacker, target):
        los = usual(arena, attacker, target)
        return los.replace(visible=los.visible & (arena.columns[:, None] < arena.columns))

    forces = [[MECH, TANK], [LIGHT, MECH]]
    plain, same, one_way = (
        match_of(WOODED, forces, r).play(1, 0, 6) for r in (None, usual, eastwards)
    )
    assert all(map(np.array_equal, plain, same)) and len(one_way.shots)
    assert (WOODED.columns[one_way.shots["origin"]] < WOODED.columns[one_way.shots["to"]]).all()
    with pytest.raises(ArenaError, match="VTOL"):
        match_of(WOODED, [[VTOL], [MECH]], usual)


def test_the_default_weights_beat_counting_sight_and_anticipating_beats_them():
    by_sight = dict.fromkeys(FEATURES, 0) | {"ahead": 3, "behind": -2, "range": -0.25, "run": -0.25}
    forces = [[Combatant(walk=5)] * 4] * 2
    assert match_of(FACTORY, forces, weights=(None, by_sight)).play(1, 0, 60).results.mean() > 0.8
    assert match_of(FACTORY, forces, anticipate=(True, False)).play(1, 0, 60).results.mean() > 0.6


@pytest.mark.parametrize("kind", ["board", "large", "walls", "on-board"])
@pytest.mark.parametrize("own", naive.KINDS)
def test_the_default_weights_reach_sight_wherever_there_is_a_way(kind, own):
    rng, unit = random.Random(f"{kind} {own}"), Unit(kind=own)
    world = naive.World(random_arena(kind, rng), unit)
    arena, goal = world.arena, rng.randrange(len(world.places))
    seen = arenalos.los_matrix(arena, attacker=unit, columns=[goal]).visible[:, 0]
    ways = combat.ways_to(world, [goal], 20)
    hidden = [at for at in ways if not seen[at] and world.can_stand(world.places[at])]
    for at in rng.sample(hidden, min(len(hidden), 4)):
        facing, walk, jump = (
            rng.randint(1, 6),
            rng.randint(1, 7),
            rng.choice([0, 4]) * (own == "mech"),
        )
        for _ in range(4 * ways[at][0]):
            best = rank_moves(arena, at, facing, walk, jump, [Enemy(goal)], unit=unit, tons=20)[:1]
            at, facing = best.positions.item(), best.facings.item()
            if seen[at] or ways[at][0] <= 1 or arena.ranges([at], [goal]).item() <= 1:
                break
        else:
            pytest.fail(f"stuck at {arena.labels[at]}, seeking {arena.labels[goal]}")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Combatant(armour=0), "armour must be"),
        (lambda: Combatant(weapons=["pcc"]), "unknown weapon"),
        (lambda: Combatant(unit=Unit(kind="vtol"), jump=1), "cannot jump"),
        (lambda: match_of(WOODED, [[MECH]]), "two lists"),
        (lambda: match_of(WOODED, [[MECH], []]), "side 2 must have"),
        (lambda: match_of(WOODED, [[MECH], [Unit()]]), "unit 1 of side 2 must be a Combatant"),
        (lambda: match_of(WOODED, [[MECH]] * 2, starts=[[0, 1], [2]]), "for each unit, 1 and 1"),
        (lambda: match_of(WOODED, [[MECH]] * 2, starts=[[0], [0]]), "another unit starts"),
        (lambda: match_of(FACTORY, [[MECH]] * 2, starts=[[0], ["0509@4"]]), "car is not at"),
        (lambda: match_of(arenalos.from_arrays([[0]]), [[MECH]] * 2), "too little open ground"),
        (lambda: match_of(arenalos.load("tournament", grid_step=4), [[MECH]] * 2), "hex arenas"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ArenaError, match=message):
        call()
