"""The package against the reference, on as many random scenes as you like.

    python -m tests.sight.fuzz                      # every kind, seeds 0 to 19
    python -m tests.sight.fuzz halves walls --seeds 100 600 --pairs 500

A difference is printed with the smallest scene found that still shows it.
"""

import argparse
import dataclasses
import random
import sys
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

from hypothesis import find, settings, strategies
from hypothesis.errors import NoSuchExample

import arenalos
from arenalos import Rules, Unit
from arenalos._core.rules.hexes import KINDS, VARIANTS
from tests.reference import generate
from tests.reference.scene import Ground, Place, Scene
from tests.reference.sight import Answer, Reference

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=500)


def load(scene):
    """A random scene is full of what would be an author's slips, so their warnings are dropped."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", arenalos.ArenaWarning)
        return arenalos.load(scene.write(Path(folder)), interiors=scene.interiors)


def keywords(rules, heights):
    """`heights` is the attacker's and the target's, and then their kinds unless both are Mechs."""
    return {"rules": rules, "attacker": Unit(*heights[::2]), "target": Unit(*heights[1::2])}


def cell(matrix, row, column):
    return Answer(*(getattr(matrix, name)[row, column].item() for name in Answer._fields))


def answer(sight):
    return Answer(*(getattr(sight, name) for name in Answer._fields))


def whole_matrix(arena, origin, to, **options):
    matrix = arenalos.los_matrix(arena, **options)
    return cell(matrix, arena.index(origin), arena.index(to))


def one_cell(arena, origin, to, **options):
    return cell(arenalos.los_matrix(arena, rows=[origin], columns=[to], **options), 0, 0)


def one_line(arena, origin, to, **options):
    return answer(arenalos.line_of_sight(arena, origin, to, **options))


class Case(NamedTuple):
    scene: Scene
    rules: Rules
    heights: tuple
    origin: Place
    to: Place
    ask: object  # whole_matrix, one_cell or one_line

    def answers(self):
        """The package's and the reference's."""
        labels = map(self.scene.label, (self.origin, self.to))
        given = self.ask(load(self.scene), *labels, **keywords(self.rules, self.heights))
        return given, Reference(self.scene, self.rules).sight(self.origin, self.to, *self.heights)

    def differs(self):
        try:
            given, expected = self.answers()
        except arenalos.ArenaError:  # the simpler scene has lost something that the case needs
            return False
        return given != expected

    def shrunk(self):
        """The case in the smallest part of its scene in which Hypothesis still finds it."""
        cases = parts_of(self.scene).map(lambda scene: self._replace(scene=scene))
        try:
            return find(cases, Case.differs, settings=SEEDED)
        except NoSuchExample:
            return self

    def __str__(self):
        scene, (given, expected) = self.scene, self.answers()
        bare = Ground(min(ground.level for ground in scene.ground.values()))
        hexes = [
            f'hex {scene.name(hex)} {ground.level} "{ground.terrains()}"'
            for hex, ground in scene.ground.items()
            if ground != bare
        ]
        built = " ".join(scene.arena_text("base.board").split("\n")[3:]).replace(" [[", "\n[[")
        return "\n".join(
            [
                f"{scene.label(self.origin)} -> {scene.label(self.to)}, heights {self.heights}, "
                f"{self.rules.name}, interiors={scene.interiors}",
                f"{self.ask.__name__}: {given}",
                f"reference: {expected}",
                f"size {scene.size}, clear at level {bare.level} but for:",
                *hexes,
                built.strip(),
            ]
        )


@strategies.composite
def parts_of(draw, scene):
    """Scenes with some of this one's hexes, floors, walls and smoke. They shrink to a bare map."""

    def some(items):
        return [item for item in items if draw(strategies.booleans())]

    bare = Ground(min(ground.level for ground in scene.ground.values()))
    busy = some(item for item in scene.ground.items() if item[1] != bare)
    floors = [floor._replace(parts=tuple(some(floor.parts))) for floor in scene.floors]
    return dataclasses.replace(
        scene,
        ground=dict.fromkeys(scene.ground, bare) | dict(busy),
        floors=[floor for floor in floors if floor.parts],
        **{name: some(getattr(scene, name)) for name in ("walls", "windows", "smokes")},
    )


def some_pairs(rng, places, count):
    """Indices of pairs. A third share a column or are close, where the special cases are."""
    if len(places) ** 2 <= count:
        return [(i, j) for i in range(len(places)) for j in range(len(places))]
    pairs = []
    for _ in range(count):
        i, j = rng.randrange(len(places)), rng.randrange(len(places))
        if rng.random() < 1 / 3:
            j = (i + rng.randint(-12, 12)) % len(places)
        pairs.append((i, j))
    return pairs


def trial(kind, seed):
    """A generator, a scene, rules and heights. Even seeds take the variants in turn."""
    rng = random.Random(f"{kind} {seed}")
    scene = generate.KINDS[kind](rng)
    if seed % 2:
        rules, heights = generate.mixed_rules(rng), generate.heights(rng)
        kinds = rng.choices(KINDS, k=2) if seed % 4 == 1 else ()
        return rng, scene, rules, (*heights, *kinds)
    variant = list(VARIANTS.values())[seed // 2 % len(VARIANTS)]
    return rng, scene, variant, (rng.randint(1, 2), rng.choice([1, 2, 2]))


def first_difference(kind, seed, pairs=200):
    """A Case in which the package departs from the reference, or None."""
    rng, scene, rules, heights = trial(kind, seed)
    arena, reference, places = load(scene), Reference(scene, rules), scene.places
    assert arena.labels == tuple(map(scene.label, places))
    options = keywords(rules, heights)
    matrix = arenalos.los_matrix(arena, **options)
    for i, j in some_pairs(rng, places, pairs):
        if cell(matrix, i, j) != reference.sight(places[i], places[j], *heights):
            return Case(scene, rules, heights, places[i], places[j], whole_matrix)
    for ask in [one_cell, one_line] * (pairs // 20):
        ends = [rng.choice([generate.hovering(rng, scene), rng.choice(places)]) for _ in range(2)]
        if ask(arena, *map(scene.label, ends), **options) != reference.sight(*ends, *heights):
            return Case(scene, rules, heights, *ends, ask)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", help=", ".join(generate.KINDS))
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 20), metavar=("FROM", "BELOW"))
    parser.add_argument("--pairs", type=int, default=300, help="pairs checked in each scene")
    parser.add_argument("--show", type=int, default=2, help="differences shown for each kind")
    given = parser.parse_args()
    total = 0
    for kind in given.kinds or generate.KINDS:
        seeds = []
        for seed in range(*given.seeds):
            if case := first_difference(kind, seed, given.pairs):
                seeds.append(seed)
                if len(seeds) <= given.show:
                    print(f"--- {kind}, seed {seed}\n{case.shrunk()}\n")
        print(f"{kind}: " + (f"DIFFERS at seeds {seeds}" if seeds else "equal"), flush=True)
        total += len(seeds)
    return bool(total)


if __name__ == "__main__":
    sys.exit(main())
