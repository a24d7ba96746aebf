"""The arenas that are timed: the caller's own, or seeded ones of the same sizes and kinds."""

import numpy as np
from scipy import ndimage

from tests.reference.scene import Floor, Ground, Place, Scene, Smoke, Wall


def _smooth(rng, size, scale):
    """Blobs about `scale` hexes across, with values spread evenly from 0 to 1."""
    noise = ndimage.gaussian_filter(rng.standard_normal(size), scale / 2)
    return noise.argsort(axis=None).argsort().reshape(size) / noise.size


def landscape(size, *, hills, hilly, wooded, built, seed=1):
    """A board. Hills up to `hills` levels, woods and buildings each cover the given share of it."""
    rng = np.random.default_rng(seed)
    relief = _smooth(rng, size, 3 + hills)
    level = np.ceil(np.clip((relief - 1 + hilly) / hilly, 0, 1) ** 1.5 * hills).astype(int)
    forest, town, chance = _smooth(rng, size, 2), _smooth(rng, size, 4), rng.random(size)
    ground = {}
    for hex in np.ndindex(size):
        if relief[hex] < 0.05:
            features = {
                "depth": 1 + (relief[hex] < 0.02),
                "bridge": 1 if town[hex] < built else None,
            }
        elif town[hex] < 2 * built:
            features = {"building": rng.integers(1, 5)} if chance[hex] < 0.5 else {}
        elif town[hex] < 4 * built:
            features = {"fields": True}
        else:
            features = {"woods": 1 + (chance[hex] < 0.15)} if forest[hex] < wooded else {}
        ground[hex] = Ground(int(level[hex]), **features)
    return Scene(size, ground)


def mill(size=(32, 34), seed=1, walled=0.11):
    """Two buildings of three storeys on rough ground, with holes, smoke and scattered walls."""
    rng = np.random.default_rng(seed)
    hexes = list(np.ndindex(size))
    ground = {
        hex: Ground(int(rng.choice([0] * 24 + [1, 2])), woods=int(rng.choice([0] * 24 + [1, 2])))
        for hex in hexes
    }
    margins = {0, size[0] // 2 - 1, size[0] // 2, size[0] - 1}
    indoors = [(c, r) for c, r in hexes if c not in margins and 0 < r < size[1] - 2]
    floors = [Floor(z, tuple((h, "") for h in indoors if rng.random() > 0.09)) for z in (4, 8)]
    smokes = [
        Smoke(Place(*part, floor.level), False)
        for floor in floors
        for part in floor.parts
        if rng.random() < 0.008
    ]
    walls = []
    for hex in hexes:
        if rng.random() < walled:
            hour, bottom = int(rng.choice([1, 3, 5, 7, 9])), int(rng.choice([0, 4, 8]))
            levels = bottom, bottom + int(rng.choice([1, 2, 4, 4]))
            walls.append(Wall(((hex, hour), (hex, hour + 2)), levels, 0.02))
    return Scene(size, ground, floors, walls, smokes=smokes)


def height_map(size, levels, seed=1):
    """Smooth hills, as [column, row]. Maps of one size have one shape, whatever their levels."""
    return (_smooth(np.random.default_rng(seed), size, 12) * levels).astype(int)


STAND_INS = {
    "16x17-battletech": lambda: landscape((16, 17), hills=3, hilly=0.08, wooded=0.11, built=0),
    "32x34-desert-town": lambda: landscape((32, 34), hills=3, hilly=0.3, wooded=0.05, built=0.04),
    "35x35-endo-steel-city": lambda: landscape(
        (35, 35), hills=2, hilly=0.1, wooded=0.05, built=0.3
    ),
    "64x68-dam-valley": lambda: landscape((64, 68), hills=10, hilly=0.9, wooded=0.4, built=0.025),
    "160x170-largest": lambda: landscape((160, 170), hills=3, hilly=0.26, wooded=0.1, built=0.01),
}


def board_path(name, boards, folder):
    """The real board `name` if `boards` holds it, or else a stand-in, written into `folder`."""
    if boards is not None and (boards / f"{name}.board").is_file():
        return boards / f"{name}.board"
    path = folder / f"{name.partition('-')[0]}-generated.board"
    if not path.exists():
        path.write_text(STAND_INS[name]().board_text())
    return path


def storeys_path(given, folder):
    """The arena file `given`, or else a generated one, written into `folder`."""
    if given is not None:
        return given
    path = folder / "storeys-generated.toml"
    path.write_text(mill().arena_text())
    return path
