"""The arrays that a rule of one's own is made from, against the reference."""

import numpy as np
import pytest

import arenalos
from arenalos.variants import heights_of, hexes_between, voxels_of
from tests.reference import plane
from tests.reference.sight import Reference
from tests.sight.fuzz import load, trial


@pytest.mark.parametrize("seed", range(3))
def test_the_hexes_between_are_those_of_the_reference(seed):
    rng, scene, _, _ = trial("board", seed)
    origins = rng.sample(range(len(scene.places)), 3)
    between = hexes_between(load(scene), origins)
    for origin, lines in zip(origins, between, strict=True):
        for place, sides in zip(scene.places, lines, strict=True):
            start = scene.places[origin].hex
            versions = plane.versions(start, place.hex) if start != place.hex else [[]]
            expected = {
                tuple(step.hex for step in steps[1:-1] if step.hex in scene.ground)
                for steps in versions
            }
            rows = scene.size[1]
            assert {tuple(divmod(n, rows) for n in side if n >= 0) for side in sides} == expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["halves", "on-board"])
def test_heights_and_voxels_are_those_of_the_reference(kind, seed):
    _, scene, rules, _ = trial(kind, seed)
    arena, reference = load(scene), Reference(scene, rules)
    heights, voxels = heights_of(arena, rules=rules), voxels_of(arena, rules=rules)
    assert heights.eye.tolist() == [reference.stance(place, 2).eye for place in scene.places]
    assert [divmod(n, scene.size[1]) for n in heights.hex] == [place.hex for place in scene.places]
    levels = range(voxels.lowest, voxels.lowest + voxels.solid.shape[1])
    for number, (hex, ground) in enumerate(sorted(scene.ground.items())):
        top = ground.level + max(ground.building, ground.tank)
        assert heights.ground[number] == top
        assert voxels.solid[number].tolist() == [z < top - ground.depth for z in levels]
        for n, half in enumerate((scene.halves(hex) * 2)[:2]):
            floors = reference.floors(hex, [half])
            assert voxels.floors[number, n].tolist() == [z in floors for z in levels]
            points = [
                reference.foliage(hex, half, z) + 3 * reference.in_plume(hex, z) for z in levels
            ]
            assert voxels.points[number, n, top - levels[0] :].tolist() == points[top - levels[0] :]
    assert not any(each[-1].any() for each in voxels[1:5])
    assert voxels.wall_levels.any() and len(voxels.walls) == len(voxels.wall_levels)


def test_the_standard_rule_for_hills_can_be_written_from_the_arrays():
    arena = arenalos.from_arrays(np.random.default_rng(1).integers(0, 9, (8, 7)) // 3)
    between, heights = hexes_between(arena), heights_of(arena)
    tops, (near, far) = heights.ground[between], np.ix_(heights.eye, heights.eye)
    last = np.maximum(((between >= 0) * np.arange(1, tops.shape[3] + 1)).max(axis=3) - 1, 0)
    beside_far = np.take_along_axis(tops, last[..., None], 3)[..., 0].max(axis=2)
    blocked = tops.max(axis=(2, 3)) > np.maximum(near, far)
    blocked |= (tops[..., 0].max(axis=2) > near) | (beside_far > far)
    np.testing.assert_array_equal(~blocked, arenalos.los_matrix(arena).visible)
