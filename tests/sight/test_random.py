"""Seeded random scenes: the reference's answers, and what must not change them."""

import random
import sys

import numpy as np
import pytest

import arenalos
from arenalos import Rules, los_matrix
from arenalos._core.rules.hexes import VARIANTS
from arenalos._jit.decorators import Kernel
from arenalos._jit.notices import on_first_compile
from tests.reference import generate
from tests.reference.scene import Ground, Place, Scene
from tests.reference.sight import Answer
from tests.sight import fuzz
from tests.sight.fuzz import keywords, load, trial

every_kind = pytest.mark.parametrize("kind", generate.KINDS)
SEEDS = range(2 * len(VARIANTS))  # each variant, and as many mixes of fields
COSTLY = {"wide", "long", "large", "long-arena", "large-arena", "skyscraper"}


def some_seeds(kind, purpose, count=3):
    return random.Random(kind + purpose).sample(range(1000), 2 if kind in COSTLY else count)


def layers(matrix):
    return np.stack([getattr(matrix, name) for name in Answer._fields], axis=-1)


@pytest.mark.parametrize("seed", SEEDS)
@every_kind
def test_answers_equal_the_reference(kind, seed):
    case = fuzz.first_difference(kind, seed, pairs=40 if kind in COSTLY else 140)
    assert case is None, str(case.shrunk())


def test_a_difference_is_shrunk_to_its_cause():
    def never_hindered(*ends, **options):
        return fuzz.one_line(*ends, **options)._replace(hindrance=0)

    ground = {(column, row): Ground(woods=int(row == 1)) for column in (0, 1) for row in range(3)}
    ends = Place((0, 0), "", 0), Place((0, 2), "", 0)
    case = fuzz.Case(Scene((2, 3), ground), Rules(), (2, 2), *ends, never_hindered).shrunk()
    assert [hex for hex, here in case.scene.ground.items() if here.woods] == [(0, 1)]


@every_kind
def test_sight_is_mutual(kind):
    for seed in some_seeds(kind, "mutual"):
        _, scene, rules, heights = trial(kind, seed)
        arena = load(scene)
        there = los_matrix(arena, **keywords(rules, heights))
        back = los_matrix(arena, rules=rules, attacker=there.target, target=there.attacker)
        np.testing.assert_array_equal(there.visible, back.visible.T, f"seed {seed}")


@every_kind
def test_shifting_the_map_changes_nothing(kind):
    for seed in some_seeds(kind, "shift"):
        rng, scene, rules, heights = trial(kind, seed)
        moved, move = scene.moved(rng.randint(0, 3), rng.randint(0, 3), rng.randint(-30, 30))
        larger = load(moved)
        kept = [larger.index(moved.label(move(place))) for place in scene.places]
        before = los_matrix(load(scene), **keywords(rules, heights))
        after = los_matrix(larger, **keywords(rules, heights))
        np.testing.assert_array_equal(
            layers(after)[np.ix_(kept, kept)], layers(before), f"seed {seed}"
        )


@every_kind
def test_mirroring_the_map_changes_nothing(kind):
    for seed in range(100) if kind == "dividers" else some_seeds(kind, "mirror"):
        _, scene, rules, heights = trial(kind, seed)
        scene = scene if scene.size[0] % 2 else scene.moved(0, 0, 0)[0]
        mirrored, mirror = scene.mirrored()
        image = load(mirrored)
        kept = [image.index(mirrored.label(mirror(place))) for place in scene.places]
        before = los_matrix(load(scene), **keywords(rules, heights))
        after = los_matrix(image, **keywords(rules, heights))
        np.testing.assert_array_equal(
            layers(after)[np.ix_(kept, kept)], layers(before), f"seed {seed}"
        )


@pytest.fixture(scope="module", params=["board", "storeys"])
def large_arena(request):
    """Large enough that the work is really shared out."""
    rng = random.Random(3)
    if request.param == "board":
        return load(generate.board(rng, (45, 40)))
    return load(generate.arena(rng, (26, 25), storeys=2, walls=12))


@pytest.mark.parametrize("rules", VARIANTS)
def test_the_thread_count_changes_nothing(large_arena, rules):
    alone = los_matrix(large_arena, rules=rules, threads=1).cells
    for threads in (2, 5):
        shared = los_matrix(large_arena, rules=rules, threads=threads).cells
        np.testing.assert_array_equal(shared, alone)


@every_kind
def test_parts_of_a_matrix_equal_the_whole(kind):
    for seed in some_seeds(kind, "parts"):
        rng, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        whole = layers(los_matrix(arena, **options))
        count = len(whole)
        start = rng.randrange(count)
        choices = [
            None,
            [rng.randrange(count)],
            range(start, rng.randint(start + 1, count)),
            rng.sample(range(count), count),
            np.array(rng.choices(range(count), k=min(2 * count, 70))),
        ]
        for rows in choices:
            for columns in (None, rng.choice(choices[1:])):
                part = los_matrix(arena, rows=rows, columns=columns, **options)
                chosen = [range(count) if axis is None else axis for axis in (rows, columns)]
                np.testing.assert_array_equal(layers(part), whole[np.ix_(*chosen)], f"seed {seed}")
                assert list(part.rows) == [arena.labels[i] for i in chosen[0]]
                assert list(part.columns) == [arena.labels[i] for i in chosen[1]]


@every_kind
def test_line_of_sight_equals_the_matrix_at_any_level(kind):
    for seed in some_seeds(kind, "lines"):
        rng, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        places = [generate.hovering(rng, scene) for _ in range(6)] + rng.choices(scene.places, k=6)
        labels = [scene.label(place) for place in places]
        for rows, columns in ((labels, None), (None, labels), (labels, labels)):
            matrix = los_matrix(arena, rows=rows, columns=columns, **options)
            for _ in range(15):
                i, j = rng.randrange(len(matrix.rows)), rng.randrange(len(matrix.columns))
                sight = arenalos.line_of_sight(arena, matrix.rows[i], matrix.columns[j], **options)
                assert fuzz.answer(sight) == fuzz.cell(matrix, i, j), f"seed {seed}: {sight}"


@pytest.mark.parametrize("seed", range(12))
def test_two_segment_is_total_warfare_without_bridges_or_ice(seed):
    rng = random.Random(seed)
    scene = generate.board(rng, span=rng.choice([3, 100]), decks=False, interiors=seed % 3 == 0)
    arena, heights = load(scene), generate.heights(rng)
    np.testing.assert_array_equal(
        layers(los_matrix(arena, **keywords("two-segment", heights))),
        layers(los_matrix(arena, **keywords("total-warfare", heights))),
    )


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("kind", ["board", "halves"])
def test_changing_a_number_in_the_rules_compiles_nothing(kind, variant):
    _, scene, _, _ = trial(kind, 0)
    arena = load(scene)

    def trace(rules):
        los_matrix(arena, rules=rules)
        los_matrix(arena, rules=rules, rows=[0])
        arenalos.line_of_sight(arena, arena.labels[0], arena.labels[-1], rules=rules)

    trace(variant)
    numbers = {
        "blocking_points": (1, 4, 30),
        "cover_modifier": (0, 20),
        "wading_modifier": (0, 20),
        "smoke_height": (0, 20),
        "light_smoke_points": (0, 10),
        "heavy_smoke_points": (0, 10),
        "light_woods_points": (0, 10),
        "sight_range": (0, 4),
    }
    loaded = jitted_versions()
    assert loaded
    with on_first_compile(lambda: pytest.fail("something was compiled")):
        for field, values in numbers.items():
            for value in values:
                trace(Rules.named(variant, **{field: value}))
    assert jitted_versions() == loaded  # nor was anything read from the cache on disk


def jitted_versions():
    return sum(
        len(value.dispatcher.signatures)
        for name, module in list(sys.modules.items())
        if name.startswith("arenalos.")
        for value in vars(module).values()
        if isinstance(value, Kernel)
    )
