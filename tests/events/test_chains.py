"""An arena after any chain of changes answers as the same arena saved and loaded afresh."""

import contextlib
import pickle
import random

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, events
from arenalos._hex.model.arena import plan_of
from arenalos._hex.model.layers import LIMITS
from tests.arenas.making import FIXTURES, geometry, saved_and_read

pytestmark = pytest.mark.filterwarnings("ignore:.*black_ice")
SHAPING = ("level", "water", "building", "tank", "ice", "bridge", "bridge_height", "woods")


def edit(arena, rng):
    names = {rng.choice(list(LIMITS)), rng.choice(SHAPING)} if rng.random() < 0.6 else {"smoke"}
    layers = arena.layers(*sorted(names))
    # Where something lies or starts, a change has the most to keep in order.
    plan = plan_of(arena)
    busy = sorted({*plan.smoke, *plan.fires, *plan.rubble, *plan.starts, *plan.floors})
    for name, plane in layers.items():
        for _ in range(3):
            anywhere = tuple(rng.randrange(side) for side in arena.size)
            spot = rng.choice(busy)[:2] if busy and rng.random() < 0.5 else anywhere
            plane[spot] = rng.randint(max(LIMITS[name][0], -1), min(LIMITS[name][1], 3))
    return arena.with_terrain(**layers)


def change(arena, rng):
    def somewhere(layer=None):
        mask = arena.layers(layer)[layer][arena.columns, arena.rows] if layer else arena.rows >= 0
        return arena.labels[rng.choice(np.flatnonzero(mask).tolist() or [0])]

    targets = ["0613@0", "0613@4", "0710", "0809", "east", "south"]
    event = rng.choice(
        [
            lambda: events.place_smoke(arena, [somewhere(), somewhere("smoke")], density=[1, 0]),
            lambda: events.light_fire(arena, somewhere()),
            lambda: events.put_out_fire(arena, somewhere("fire")),
            lambda: events.turn_wind(arena, rng.randint(1, 6)),
            lambda: events.burn_woods(arena, somewhere("woods")),
            lambda: events.collapse_building(
                arena, somewhere("building"), whole=rng.random() < 0.5
            ),
            lambda: events.destroy(arena, rng.choice(targets), rng=rng),
            lambda: events.damage(arena, rng.choice(targets), 5, rng=rng),
            lambda: events.move_lift(arena, "small", rng.choice([0, 4, 8])),
            lambda: events.load_lift(arena, "small", rng.choice([0, 500])),
            *[lambda: (edit(arena, rng), None)] * 5,
        ]
    )
    with contextlib.suppress(ArenaError):  # It may be impossible here.
        return event()[0]
    return arena


def moves_of(arena, origins, unit):
    try:
        moves = arenalos.rank_moves(arena, origins[0], jump=2, enemies=origins[1:], unit=unit)
    except ArenaError as error:
        return str(error)
    return moves.positions.tolist(), moves.features.tolist(), moves[-1].path


def answers(arena, origins, unit):
    matrix = arenalos.los_matrix(arena, rows=origins)
    graph = arenalos.moves.movement_graph(arena, unit=unit).tocoo()
    arrays = matrix.visible, matrix.modifier, graph.row, graph.col, graph.data, arena.storeys
    # The first ranking traces its shots. On an arena just loaded, the second reads a matrix.
    ranked = [moves_of(arena, origins, unit) for _ in range(2)]
    return [array.tolist() for array in (*arrays, arena.coordinates)], arena.labels, ranked


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", ["factory", "board", "interiors"])
def test_a_changed_arena_answers_as_one_loaded_afresh(source, seed, monkeypatch):
    # So that the states soon share a baseline, and some get their own.
    monkeypatch.setattr(
        "arenalos._hex.moves.sight.CELLS_A_SHOT", 1000 if source == "factory" else 1
    )
    unit = arenalos.Unit(kind=("mech", "mech", "wheeled", "infantry")[seed])
    rng = random.Random(seed)
    path = source if source == "factory" else FIXTURES / "crossing.board"
    states = [arenalos.load(path, interiors=source == "interiors")]
    for _ in range(20):
        before = rng.choice(
            states[-3:]
        )  # Games diverge, and each fills the caches that they share.
        arena = change(before, rng)
        if arena is before:
            continue
        states.append(arena)
        afresh = saved_and_read(arena)
        assert afresh == arena == pickle.loads(pickle.dumps(arena))
        assert geometry(afresh) == geometry(arena)
        assert afresh.describe() == arena.describe()
        origins = rng.sample(range(len(arena.labels)), 3)
        assert answers(afresh, origins, unit) == answers(arena, origins, unit)
        assert arena.with_terrain(**arena.layers()) is arena
    assert len(set(states)) > 5
