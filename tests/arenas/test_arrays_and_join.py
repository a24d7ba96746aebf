from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, events, from_arrays, join
from tests.arenas.making import arena, board, geometry, saved_and_read, wall

FLAT = np.zeros((2, 2), int)


def test_arrays_give_the_same_arena_as_a_board():
    made = from_arrays(
        [[1, 0], [0, -1]],
        woods=[[3, 0], [0, 0]],
        water=[[0, 2], [0, 0]],
        smoke=[[1, 0], [0, 0]],
        building=np.array([[0.0, 0.0], [2.0, 1.0]]),
        ice=np.array([[False, True], [False, False]]),
        rules="total-warfare",
    )
    hexes = (1, "woods:3;smoke:1"), "building:0:8;bldg_elev:2", "water:2;ice:1", (-1, "bldg_elev:1")
    assert made == board(*hexes, columns=2)


def test_arrays_are_copied():
    level = np.zeros((2, 2), np.int16)
    made = from_arrays(level)
    level[0, 0] = 5
    assert made == from_arrays(FLAT)


@pytest.mark.parametrize(
    ("level", "options", "message"),
    [
        ([1, 2], {}, "two-dimensional"),
        ([[1], [1, 2]], {}, "rows of one length"),
        ([["a"]], {}, "array of numbers"),
        (np.zeros((0, 3)), {}, "has no hexes"),
        (np.broadcast_to(0, (10**5, 10**5)), {}, "limit of 999"),
        (np.ma.masked_equal([[1, 2]], 2), {}, "none masked"),
        ([[0.5]], {}, r"level\[0, 0\] must be a whole number"),
        ([[np.nan]], {}, "not nan"),
        ([[65536]], {}, "from -999 to 999"),
        (FLAT, {"woods": FLAT + 4}, "from 0 to 3"),
        (FLAT, {"woods": "light"}, "array of numbers, not 'light'"),
        (FLAT, {"wood": FLAT}, "Did you mean 'woods'"),
        (FLAT, {"water": [[1]]}, "has the shape"),
        (FLAT, {"floors": FLAT}, "map each level"),
        (FLAT, {"floors": {-1: FLAT + 1}}, "under the ground in hex 0101"),
        (np.zeros((99, 99)), {"building": np.full((99, 99), 900), "interiors": True}, "limit"),
    ],
)
def test_bad_arrays(level, options, message):
    with pytest.raises(ArenaError, match=message):
        from_arrays(level, **options)


def test_joining_the_quarters_of_a_map_gives_the_map():
    rng = np.random.default_rng(1)
    level, woods, smoke, floor = (rng.integers(0, most, (9, 7)) for most in (4, 4, 3, 2))

    def part(where):
        return from_arrays(
            level[where], woods=woods[where], smoke=smoke[where], floors={5: floor[where]}
        )

    north, south = [np.s_[:4, :3], np.s_[4:, :3]], [np.s_[:6, 3:], np.s_[6:, 3:]]
    assert join([[*map(part, north)], [*map(part, south)]]) == part(np.s_[:, :])


def test_fixtures_and_their_state_move_with_their_arena():
    one = arenalos.load(Path(__file__).with_name("format-1.toml"))
    whole = join([[one, one], [one, one]])
    moved = [f"{int(at[:2]) + 10:02}{int(at[2:4]) + 8:02}{at[4:]}" for at in one.labels]
    assert [at for at in whole.labels if at[:2] > "10" and at[2:4] > "08"] == moved
    facts = whole.describe()
    assert [lift["name"] for lift in facts["lifts"]] == ["hoist", "hoist-2", "hoist-3", "hoist-4"]
    assert facts["destroyed_walls"] == ["0404@0", "1404@0", "0412@0", "1412@0"]
    assert facts["bridges"][3]["damage"] == {"1611": 5}
    assert saved_and_read(whole) == whole
    assert geometry(join([one])) == geometry(one)


def test_a_destroyed_wall_on_a_seam_stays_destroyed():
    part = events.destroy(arena(wall("0301:11 0301:1")), "0301").arena
    whole = join([[part], [part]])
    assert whole._layout.walls == ()
    assert saved_and_read(whole) == whole


@pytest.mark.parametrize("source", ["factory", "format-1.toml", "fixtures/crossing.board"])
def test_a_half_turn_keeps_every_sight_and_step(source):
    one = arenalos.load(source if source == "factory" else Path(__file__).parent / source)
    turned = join([one], turned=[0])
    assert saved_and_read(turned) == turned != one
    assert geometry(join([turned], turned=[0])) == geometry(one)
    x, y, level = one.coordinates.T
    far = np.column_stack([x.max() - x, y.max() - y, level])
    order = (abs(far[:, None] - turned.coordinates).sum(axis=2) < 1e-9).argmax(axis=1)
    assert sorted(order) == list(range(len(order)))
    cells = [arenalos.los_matrix(each).cells for each in (one, turned)]
    assert np.array_equal(cells[0], cells[1][np.ix_(order, order)])
    nodes = (6 * order[:, None] + (np.arange(6) + 3) % 6).ravel()
    graphs = [arenalos.moves.movement_graph(each) for each in (one, turned)]
    assert not (graphs[0] != graphs[1][nodes][:, nodes]).nnz


def test_only_the_arenas_named_are_turned():
    part = from_arrays([[1, 0], [0, 0]])
    whole = join([[part, part], [part, part]], turned=[1, 2])
    assert np.argwhere(whole.layers()["level"]).tolist() == [[0, 0], [1, 3], [2, 2], [3, 1]]
    for turned, message in ([1], "from 0 to 0"), (0, "must list"), ([0], "odd number of columns"):
        with pytest.raises(ArenaError, match=message):
            join([from_arrays([[0]])], turned=turned)


def test_bad_joins():
    def flat(*size, **options):
        return from_arrays(np.zeros(size, int), **options)

    for arenas, message in [
        ([], "a row of arenas"),
        (flat(2, 2), "a row of arenas"),
        (["factory"], "once loaded"),
        ([flat(3, 2), flat(2, 2)], "odd number of columns"),
        ([flat(2, 2), flat(2, 3)], "the same number"),
        ([[flat(2, 2)], [flat(4, 2)]], "row 2 is 4 columns wide"),
        ([flat(600, 1)] * 2, "limit of 999"),
        ([flat(2, 2), flat(2, 2, rules="diagram")], "rules differ"),
        ([[arena()], [arena(wall("0101:12 0301:12"))]], "would split hex 0208"),
    ]:
        with pytest.raises(ArenaError, match=message):
            join(arenas)
    assert join([flat(2, 2), flat(2, 2, rules="diagram")], rules="diagram").rules.name == "diagram"
