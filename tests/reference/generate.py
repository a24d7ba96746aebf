"""Seeded random scenes and rules. Each function takes a `random.Random`."""

import dataclasses

from arenalos import Rules
from tests.reference import plane
from tests.reference.scene import Floor, Ground, Place, Scene, Smoke, Wall, centres_on


def hexes_of(size):
    return [(column, row) for column in range(size[0]) for row in range(size[1])]


def random_ground(rng, level, clutter, tall):
    def sometimes(weight, *choices):
        return rng.choice(choices) if rng.random() < weight * clutter else None

    features = {
        "woods": sometimes(0.3, 1, 1, 1, 2, 3),
        "building": sometimes(0.15, 1, 1, 2, 3, tall),
        "tank": sometimes(0.03, 1, 2, 4),
        "industry": sometimes(0.15, 1, 2, 4, tall),
        "fields": sometimes(0.3, True),
        "geyser": sometimes(0.05, 1, 2),
        "screen": sometimes(0.01, True),
        "smoke": sometimes(0.2, 1, 2, 3),
    }
    if features["woods"]:
        features["jungle"] = rng.random() < 0.2
        features["foliage"] = rng.choice([None, None, 1, 2, 3])
    if features["building"]:
        features["tank"] = None
    return Ground(level, **{name: value for name, value in features.items() if value})


def patch(rng, size, most):
    """A block of hexes with sides of up to `most`."""
    column, row = rng.randrange(size[0]), rng.randrange(size[1])
    across, down = rng.randint(1, most) / 2, rng.randint(1, most) / 2
    return [(c, r) for c, r in hexes_of(size) if abs(c - column) < across and abs(r - row) < down]


def board(rng, size=None, span=None, decks=True, interiors=False):
    """All the terrain of a board, on levels up to `span` apart. `decks` are bridges and ice."""
    size = size or (rng.randint(2, 12), rng.randint(2, 12))
    span = span or rng.choice([1, 2, 3, 6])
    # Long lines need a clear board, or they all end in their first few hexes.
    clutter = rng.choice([0.3, 1, 2]) * min(1, 6 / max(size))
    base = rng.choice([0, 0, -3, 5, -span // 2, 100])
    ground = {}
    for hex in hexes_of(size):
        rise = rng.choice([1, span, rng.randint(0, span)]) if rng.random() < 0.3 * clutter else 0
        ground[hex] = random_ground(rng, base + rise, clutter, min(span + 2, 30))

    def change(hexes, **values):
        for hex in hexes:
            chosen = {name: rng.choice(choices) for name, choices in values.items()}
            ground[hex] = dataclasses.replace(ground[hex], **chosen)

    def some_patch(most=10):
        return patch(rng, size, most)

    if span > 6:
        for _ in range(rng.randint(1, 3)):
            plateau = base + rng.choice([span, rng.randint(0, span)]) - 1
            change(some_patch(), level=[plateau] * 5 + [plateau + 1])
    if rng.random() < 0.3:
        change(some_patch(24), fields=[True, True, False], level=[base])
    if rng.random() < 0.6:
        lake = some_patch(16)
        change(lake, level=[base] * 9 + [base - 1], depth=[1, 2, 2, 2, 3, 3, 5])
        if decks and rng.random() < 0.5:
            change(lake, ice=[True, False])
    for _ in range(rng.randint(1, 3) if decks else 0):
        change(some_patch(5), bridge=[rng.choice([0, 1, 1, 2, 3])] * 4 + [None])
    for _ in range(rng.randint(2, 4) if interiors else 0):
        height = rng.randint(1, 4)
        change(some_patch(6), building=[height] * 4 + [height + 1], tank=[0])
    for hex, here in ground.items():
        if here.building or here.tank:
            change([hex], bridge=[None], ice=[False])
        if interiors and here.building:
            change([hex], depth=[0])
    for hex in ground:
        for direction, other in enumerate(plane.neighbours(hex)[:3]):
            both = other in ground and ground[hex].building and ground[other].building
            if both and rng.random() < 0.7:
                change([hex], exits=[ground[hex].exits | 1 << direction])
                change([other], exits=[ground[other].exits | 8 << direction])
    return Scene(size, ground, interiors=interiors)


def random_path(rng, size, halves):
    hex = column, row = rng.randrange(size[0]), rng.randrange(size[1])

    def near(columns, rows):
        return min(size[0] - 1, column + columns), min(size[1] - 1, row + rows)

    kind = rng.choice(["sides"] * 3 + ["any"] * 3 + ["down", "across"] + ["halving"] * 3 * halves)
    if kind == "sides":
        first = rng.randrange(1, 12, 2)
        return [(hex, (first + 2 * i) % 12) for i in range(rng.randint(2, 4))]
    if kind == "down":
        hour = rng.choice([1, 2, 10, 11])
        return [(hex, hour), (near(0, rng.randint(0, 4)), (6 - hour) % 12)]
    if kind == "across":
        hour = rng.choice([2, 4])
        return [(hex, 12 - hour), (near(2 * rng.randint(0, 2), 0), hour)]
    if kind == "any":
        ends = [
            hex,
            *(near(rng.randint(0, 3), rng.randint(0, 3)) for _ in range(rng.randint(1, 2))),
        ]
        return [(end, rng.randint(1, 12)) for end in ends]
    if rng.random() < 0.5:
        return [(hex, 12), (near(0, rng.randint(0, 4)), 6)]
    return [(hex, 9), (near(2 * rng.randint(0, 2), 0), 3)]


def allowed(wall, splits, halves):
    """Whether the wall may be built; if so, `splits` learns the hexes that it cuts in half."""
    cuts = dict(splits)
    for start, end in wall.legs():
        if start == end:
            return False
        for hex in centres_on(start, end):
            way = "down" if start[0] == end[0] else "across" if start[1] == end[1] else None
            if not halves or way is None or cuts.setdefault(hex, way) != way:
                return False
    splits.update(cuts)
    return True


def random_walls(rng, size, count, storeys, halves):
    """Walls and windows, near the levels `storeys`. Some overlap, continue or stand on others."""
    walls, windows, splits = [], [], {}
    for _ in range(count):
        bottom = rng.choice(storeys) + rng.choice([0, 0, 0, 0, 1, 2])
        levels = bottom, bottom + rng.choice([1, 1, 2, 3, 4, 4, 8])
        thickness = rng.choice([0.1, 0.1, 0.1, 0.02, 0.3, 0.5, 0.7])
        path = random_path(rng, size, halves)
        if walls and rng.random() < 0.2:
            path, _, thickness = rng.choice(walls)
        wall = Wall(tuple(path[:: rng.choice([1, -1])]), levels, thickness)
        if not allowed(wall, splits, halves):
            continue
        stops = points_on(size, *wall.legs()[0])
        if len(stops) > 2 and rng.random() < 0.4:
            joint = rng.choice(stops[1:-1])
            walls.append(wall._replace(path=(wall.path[0], joint)))
            higher = bottom, levels[1] + rng.choice([0, 0, 1])
            walls.append(wall._replace(path=(joint, *wall.path[1:]), levels=higher))
        else:
            walls.append(wall)
        if rng.random() < 0.35:
            sill = rng.randrange(*levels)
            windows.append(
                Wall(tuple(rng.sample(stops, 2)), (sill, rng.randint(sill + 1, levels[1])))
            )
    return walls, windows


def points_on(size, start, end):
    """One (hex, hour) for each point of a leg of wall that a path can name, in order."""
    p, q = plane.real(start), plane.real(end)
    found = {}
    for hex in plane.hexes_round(p, q):
        for hour in range(1, 13) if 0 <= hex[0] < size[0] and 0 <= hex[1] < size[1] else ():
            gap, t = plane.nearest(plane.real(plane.whole_point(hex, hour)), p, q)
            if gap <= plane.TOUCH:
                found[round(t, 6)] = hex, hour
    return [found[t] for t in sorted(found)]


def arena(rng, size=None, storeys=None, walls=None, halves=True, on_board=False):
    """Floors with holes, walls, windows and smoke, on simple ground or on a whole random board."""
    size = size or (rng.randint(2, 9), rng.randint(2, 9))
    if on_board:
        ground = board(rng, size).ground
    else:
        base, clutter = rng.choice([0, 0, -6, 20]), rng.choice([0.1, 0.3]) * min(1, 8 / max(size))
        ground = {
            hex: Ground(
                level=base + (rng.choice([-1, 1, 1, 2, 3, 5]) if rng.random() < clutter else 0),
                woods=rng.choice([1, 1, 2, 3]) if rng.random() < clutter else 0,
            )
            for hex in hexes_of(size)
        }
        for hex in patch(rng, size, 10) if rng.random() < 0.3 else ():
            ground[hex] = Ground(base, rng.choice([1, 2, 2, 3]))
    levels = [min(here.level for here in ground.values())]
    for _ in range(rng.randint(1, 4) if storeys is None else storeys):
        levels.append(levels[-1] + rng.choice([1, 2, 2, 3, 4, 4]))
    if walls is None:
        walls = round(rng.choice([0.03, 0.1, 0.3]) * len(ground) * min(1, 10 / max(size))) + 1
    beds = [levels[0] - 2] * any(here.depth for here in ground.values())
    built, windows = random_walls(rng, size, walls, levels + beds, halves)
    scene = Scene(size, ground, [], built, windows)

    floors = []
    for level in levels[1:]:
        holes = rng.choice([0.1, 0.3, 0.6]) if len(levels) < 10 else 0.8
        parts = [
            (hex, half)
            for hex in patch(rng, size, 3 * max(size))
            for half in rng.choice([[""], scene.halves(hex)])
            if level > ground[hex].level + max(ground[hex].building, ground[hex].tank)
            and level not in ground[hex].decks
            and rng.random() > holes
        ]
        if parts:
            floors.append(Floor(level, tuple(parts), rng.random() < 0.85))
    scene = dataclasses.replace(scene, floors=floors)
    free = [
        place
        for place in scene.places
        if place.level > ground[place.hex].level
        or not (ground[place.hex].smoke or ground[place.hex].decks)  # one smoke to a surface
    ]
    count = int(len(free) * rng.choice([0.03, 0.2]) * min(1, 8 / max(size)))
    smokes = [Smoke(place, rng.random() < 0.4) for place in rng.sample(free, count)]
    return dataclasses.replace(scene, smokes=smokes)


def dividers(rng):
    """A low wall splits the middle of a long column or row, with floors over some of its halves.

    So lines between the two ends run along the dividing line, and rise among those floors.
    """
    if rng.random() < 0.5:
        size, split, path = (1, 7), [(0, 2), (0, 3), (0, 4)], (((0, 2), 12), ((0, 4), 6))
    else:
        size, split, path = (9, 1), [(2, 0), (4, 0), (6, 0)], (((2, 0), 9), ((6, 0), 3))
    scene = Scene(size, dict.fromkeys(hexes_of(size), Ground()), [], [Wall(path, (0, 1))])
    parts = [(hex, half) for hex in scene.ground for half in scene.halves(hex)]
    floors = [
        Floor(
            level,
            tuple(part for part in parts if rng.random() < (0.4 if part[0] in split else 0.6)),
        )
        for level in (2, 3, 5, 7)
    ]
    return dataclasses.replace(scene, floors=[floor for floor in floors if floor.parts])


KINDS = {
    "board": board,
    "span-100": lambda rng: board(rng, span=100),
    "span-400": lambda rng: board(rng, (rng.randint(2, 7), rng.randint(2, 7)), span=400),
    "wide": lambda rng: board(rng, (rng.choice([33, 40, 65, 70, 101]), rng.randint(2, 4))),
    "long": lambda rng: board(rng, (rng.randint(2, 4), rng.choice([33, 40, 65, 70, 101]))),
    "large": lambda rng: board(rng, (rng.randint(17, 36), rng.randint(17, 36))),
    "one-wide": lambda rng: board(rng, rng.choice([(1, 40), (40, 1), (1, 7), (7, 1), (1, 2)])),
    "interiors": lambda rng: board(rng, interiors=True),
    "floors": lambda rng: arena(rng, walls=0),
    "walls": lambda rng: arena(rng, halves=False),
    "halves": arena,
    "dividers": dividers,
    "on-board": lambda rng: arena(rng, on_board=True),
    "long-arena": lambda rng: arena(rng, rng.choice([(3, 35), (35, 3), (2, 67), (67, 2), (1, 9)])),
    "large-arena": lambda rng: arena(rng, (rng.randint(10, 20), rng.randint(10, 20)), 2),
    "tower": lambda rng: arena(
        rng, (rng.randint(2, 4), rng.randint(3, 5)), rng.choice([7, 14, 28])
    ),
    "skyscraper": lambda rng: arena(rng, (3, 4), storeys=rng.randint(75, 95), walls=12),
}
"""Every kind of scene, by name."""


def mixed_rules(rng):
    intervening = rng.choice(["adjacent", "adjacent", "diagram", "geometric"])
    floors = ["solid", "ignored"] + ["plates"] * 2 * (intervening != "diagram")
    return Rules(
        intervening=intervening,
        floors=rng.choice(floors),
        dead_zones=rng.random() < 0.3,
        blocking_points=rng.choice([1, 2, 3, 3, 4, 6, 13, 30]),
        cover_modifier=rng.choice([0, 1, 1, 2, 3, 20]),
        wading_modifier=rng.choice([0, 1, 2, 20]),
        divided=rng.choice(["defender", "attacker"]),
        smoke=rng.choice(["adds", "replaces"]),
        smoke_height=rng.choice([0, 1, 2, 2, 3, 5, 20]),
        light_smoke_points=rng.choice([0, 1, 1, 2, 3]),
        heavy_smoke_points=rng.choice([0, 2, 2, 3, 10]),
        one_cut=rng.random() < 0.25,
        woods_height=rng.choice([1, 2, 2, 2, 3, 20]),
        light_woods_points=rng.choice([0, 1, 1, 1, 2, 10]),
        heavy_woods_points=rng.choice([0, 1, 2, 2, 2, 3]),
        ultra_woods_points=rng.choice([0, 2, 3, 3, 3, 10]),
        sight_range=rng.choice([None] * 8 + [0, 1, 3, 5, 9, 20]),
    )


def heights(rng):
    """An attacker's and a target's."""
    return rng.choice([1, 1, 2, 2, 2, 3, 20]), rng.choice([1, 1, 2, 2, 2, 2, 3, 5])


def hovering(rng, scene):
    """A place at any level from a hex's bed up: in the air, the water or a building."""
    hex, half, level = rng.choice(scene.places)
    bed = scene.ground[hex].level - scene.ground[hex].depth
    return Place(
        hex, half, rng.choice([level + 1, level + rng.randint(1, 12), rng.randint(bed, level)])
    )
