"""The share of pairs on which the kernel and the dense reference differ.

python -m tests.tables.accuracy [TABLES [PAIRS]]
"""

import sys

import numpy as np

from arenalos import Model, TableRules, los_matrix
from arenalos.tabletop import fits
from tests.reference.table import Reference
from tests.tables.generate import categorised, random_table

CASES = {
    "default models": (Model(), Model(), TableRules()),
    "default models, true-sight": (Model(), Model(), TableRules.named("true-sight")),
    "at a 100 mm base, 5 tall": (Model(), Model("100mm", 5), TableRules()),
    "from a 60 mm base at a hull": (
        Model("60mm", 2.5),
        Model(hull=(4.6, 3), height=2, facing=30),
        TableRules(),
    ),
}
EDITIONS = {
    f"{name}, {edition}": (attacker, target, TableRules.named(edition))
    for edition in ("10th", "11th")
    for name, (attacker, target) in {
        "default models": (Model(), Model()),
        "from a Towering oval": (
            Model("120x92mm", 6, kind="monster", towering=True, facing=30),
            Model(),
        ),
        "at a hull": (Model(), Model(hull=(4.6, 3), height=2, facing=30)),
    }.items()
}
SHARES = {
    "cover_share=0.25": (Model(), Model(), TableRules(cover_share=0.25)),
    "the same, 11th, at a hull": (
        Model(),
        Model(hull=(4.6, 3), height=2),
        TableRules.named("11th", cover_share=0.25),
    ),
}


def differences(table, attacker, target, rules, pairs, seed=0, density=None):
    """For random pairs of positions at which the models fit: whether sight differs, or anything."""
    rng = np.random.default_rng(seed)
    spots = table.coordinates
    rows, columns = (
        rng.choice(np.flatnonzero(fits(table, model)), pairs) for model in (attacker, target)
    )
    los = los_matrix(
        table, attacker=attacker, target=target, rules=rules, rows=rows, columns=columns
    )
    ours = np.column_stack([layer.diagonal() for layer in (los.visible, los.cover, los.modifier)])
    reference = Reference(table, rules, density)
    theirs = np.array(
        [
            reference.sight(*ends, attacker, target)
            for ends in zip(spots[rows], spots[columns], strict=True)
        ]
    )
    return ours[:, 0] != theirs[:, 0], (ours != theirs).any(axis=1)


def main(tables=20, pairs=500):
    print(f"{tables} random tables, {pairs} pairs on each. The share that differs:")
    made = [categorised(random_table(seed), seed) for seed in range(tables)]
    for name, case in (CASES | EDITIONS | SHARES).items():
        found = [differences(table, *case, pairs, seed) for seed, table in enumerate(made)]
        sight, anything = np.mean(found, axis=(0, 2))
        print(f"{name:30} in sight {sight:.2%}, in sight, cover or modifier {anything:.2%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
